// A process for each of three ranks. With an argument, the last makes a mistake.
#include <nccl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <string>

#include "../../e2e/libraries/Inputs/arrays.h"

constexpr int RANKS = 3;

struct Shared {
  ncclUniqueId id;
  std::atomic<bool> has_id;
};

int run(int rank, Shared* shared, const std::string& mistake) {
  if (rank == 0) {
    MUST(ncclGetUniqueId(&shared->id));
    shared->has_id = true;
  }
  while (!shared->has_id) usleep(1000);
  ncclComm_t comm;
  MUST(ncclCommInitRank(&comm, RANKS, shared->id, rank));
  bool errs = rank == RANKS - 1;
  if (errs && mistake == "ends") return 0;
  DeviceArray<double> values(std::vector<double>(100000, rank + 2));
  MUST(ncclAllReduce(values, values, errs && mistake == "count" ? 10 : 100000, ncclDouble, ncclProd, comm, nullptr));
  cudaError_t error = cudaDeviceSynchronize();
  if (rank == 0) printf("%s %g\n", cudaGetErrorName(error), error ? 0 : values.get().back());
  return ncclCommDestroy(comm);
}

int main(int argc, char** argv) {
  auto* shared = (Shared*)mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (int rank = 0; rank < RANKS; ++rank)
    if (fork() == 0) return run(rank, shared, argc > 1 ? argv[1] : "");
  int failures = 0;
  for (int status; wait(&status) > 0;) failures += status != 0;
  return failures;
}
