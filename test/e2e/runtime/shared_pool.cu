// A child process takes its parent's pool through a file descriptor, and works on an allocation from it.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "Inputs/show.h"

constexpr auto kFile = cudaMemHandleTypePosixFileDescriptor;

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }

/// Sends or receives the pointer's data, along with a descriptor.
void pass(int socket, cudaMemPoolPtrExportData& data, int& file, bool sends) {
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof file)] = {};
  iovec bytes{&data, sizeof data};
  msghdr message{nullptr, 0, &bytes, 1, control, sizeof control};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof file), header->cmsg_level = SOL_SOCKET, header->cmsg_type = SCM_RIGHTS;
  memcpy(CMSG_DATA(header), &file, sizeof file);
  if ((sends ? sendmsg(socket, &message, 0) : recvmsg(socket, &message, 0)) != sizeof data) exit(1);
  memcpy(&file, CMSG_DATA(header), sizeof file);
}

int child(int socket) {
  cudaMemPoolPtrExportData data;
  cudaMemPool_t pool;
  int file = -1, *log, *own;
  pass(socket, data, file, false);
  SHOW(cudaMemPoolImportFromShareableHandle(&pool, (void*)(intptr_t)socket, kFile, 0));
  MUST(cudaMemPoolImportFromShareableHandle(&pool, (void*)(intptr_t)file, kFile, 0));
  SHOW(cudaMallocFromPoolAsync(&own, sizeof(int), pool, 0));
  MUST(cudaMemPoolImportPointer((void**)&log, pool, &data));
  append<<<1, 1>>>(log, 2);
  MUST(cudaFreeAsync(log, 0));
  MUST(cudaDeviceSynchronize());
  return cudaMemPoolDestroy(pool);
}

int main() {
  int ends[2], status = 1, file, kinds, *log, *unshared;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return 1;
  if (fork() == 0) return close(ends[0]), child(ends[1]);
  MUST(cudaDeviceGetAttribute(&kinds, cudaDevAttrMemoryPoolSupportedHandleTypes, 0));
  kinds &= kFile;
  cudaMemPoolProps properties{cudaMemAllocationTypePinned, kFile, {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool;
  cudaMemPoolPtrExportData data;
  MUST(cudaMemPoolCreate(&pool, &properties));
  MUST(cudaMallocFromPoolAsync(&log, sizeof(int), pool, 0));
  MUST(cudaMemsetAsync(log, 0, sizeof(int)));
  append<<<1, 1>>>(log, 1);
  MUST(cudaDeviceSynchronize());
  MUST(cudaMemPoolExportToShareableHandle(&file, pool, kFile, 0));
  MUST(cudaMemPoolExportPointer(&data, log));
  pass(ends[0], data, file, true);
  wait(&status);
  printf("kinds %d, log %d, child's status %d\n", kinds, read_back(log), status);
  MUST(cudaFreeAsync(log, 0));
  MUST(cudaMallocAsync(&unshared, sizeof(int), 0));
  SHOW(cudaMemPoolExportPointer(&data, unshared));
}
