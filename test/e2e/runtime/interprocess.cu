// A child process works on its parent's memory, and an event orders the two.
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

#include "Inputs/show.h"

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

__global__ void append_slowly(int* log, int digit) {
  for (int i = 0; i < 50; ++i) __nanosleep(1000000);
  *log = *log * 10 + digit;
}

template <class T>
void pass(int end, T& message, bool sends) {
  if ((sends ? write(end, &message, sizeof message) : read(end, &message, sizeof message)) != sizeof message) exit(1);
}

int child(int from_parent, int to_parent) {
  Handles handles;
  int* log;
  cudaEvent_t event;
  pass(from_parent, handles, false);
  MUST(cudaIpcOpenMemHandle((void**)&log, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  MUST(cudaIpcOpenEventHandle(&event, handles.event));
  MUST(cudaStreamWaitEvent(0, event));
  append_slowly<<<1, 1>>>(log, 3);
  MUST(cudaEventRecord(event));
  pass(to_parent, handles, true);
  pass(from_parent, handles, false);
  MUST(cudaIpcCloseMemHandle(log));
  SHOW(cudaIpcCloseMemHandle(log));
  return 0;
}

int main() {
  int down[2], up[2], status = 1;
  if (pipe(down) || pipe(up)) return 1;
  if (fork() == 0) return close(down[1]), child(down[0], up[1]);
  close(up[1]);
  int *neighbour, *log, *managed, one = 1;
  void* opened;
  Handles handles, unused = {};
  cudaEvent_t event, plain;
  MUST(cudaMalloc(&neighbour, sizeof(int)));
  MUST(cudaMalloc(&log, sizeof(int)));
  MUST(cudaMallocManaged(&managed, sizeof(int)));
  for (int* target : {neighbour, log}) MUST(cudaMemcpy(target, &one, sizeof one, cudaMemcpyHostToDevice));
  MUST(cudaEventCreate(&plain));
  MUST(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventInterprocess));
  MUST(cudaIpcGetMemHandle(&handles.memory, log));
  MUST(cudaIpcGetEventHandle(&handles.event, event));
  append_slowly<<<1, 1>>>(log, 2);
  MUST(cudaEventRecord(event));
  pass(down[1], handles, true);
  pass(up[0], handles, false);
  MUST(cudaEventSynchronize(event));
  int seen = read_back(log);
  pass(down[1], handles, true);
  wait(&status);
  printf("log %d, neighbour %d, child's status %d\n", seen, read_back(neighbour), status);
  SHOW(cudaIpcOpenMemHandle(&opened, unused.memory, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcOpenMemHandle(&opened, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcGetMemHandle(&unused.memory, managed));
  SHOW(cudaIpcGetEventHandle(&unused.event, plain));
  MUST(cudaFree(log));
}
