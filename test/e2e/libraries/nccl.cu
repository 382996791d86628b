// flags: -lnccl
// NCCL over all devices, from one thread and then from a thread for each. The output does not depend on their number.
#include <nccl.h>

#include <thread>

#include "Inputs/arrays.h"

constexpr int COUNT = 20000;  // More than a ring holds.
int ranks;

struct Rank {
  void start(int number) {
    MUST(cudaSetDevice(rank = number));
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMalloc(&in, 2 * ranks * COUNT * sizeof(int)));
    out = in + ranks * COUNT;
    std::vector<int> values(ranks * COUNT);
    for (int i = 0; i < ranks * COUNT; ++i) values[i] = i + rank;
    MUST(cudaMemcpy(in, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice));
    MUST(cudaDeviceSynchronize());
  }

  template <class Expected>
  int mistakes(int count, Expected expected) {
    std::vector<int> values(count);
    MUST(cudaSetDevice(rank));
    MUST(cudaStreamSynchronize(stream));
    MUST(cudaMemcpy(values.data(), out, count * sizeof(int), cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (int i = 0; i < count; ++i) wrong += values[i] != expected(rank, i);
    return wrong;
  }

  int rank, *in, *out;
  ncclComm_t comm;
  cudaStream_t stream;
};
std::vector<Rank> members;

/// Checks the first `receivers` ranks.
template <class Call, class Expected>
void in_a_group(const char* name, int receivers, int count, Call call, Expected expected) {
  MUST(ncclGroupStart());
  for (Rank& r : members) MUST(call(r));
  MUST(ncclGroupEnd());
  int wrong = 0;
  for (Rank& r : members) wrong += r.mistakes(r.rank < receivers ? count : 0, expected);
  printf("%s: %d wrong\n", name, wrong);
}

#define CASE(name, receivers, count, expected, ...)                                                               \
  in_a_group(                                                                                                     \
      #name, receivers, count, [&](Rank& r) { return name(r.in, r.out, COUNT, ncclInt, __VA_ARGS__, r.stream); }, \
      [&](int rank, int i) { return expected; })

int main() {
  MUST(cudaGetDeviceCount(&ranks));
  members.resize(ranks);
  ncclUniqueId id;
  MUST(ncclGetUniqueId(&id));
  for (int rank = 0; rank < ranks; ++rank) members[rank].start(rank);
  MUST(ncclGroupStart());
  for (Rank& r : members) {
    MUST(cudaSetDevice(r.rank));
    MUST(ncclCommInitRank(&r.comm, ranks, id, r.rank));
  }
  MUST(ncclGroupEnd());

  int last = ranks - 1, whole = ranks * COUNT;
  CASE(ncclAllReduce, ranks, COUNT, ranks * i + ranks * last / 2, ncclSum, r.comm);
  CASE(ncclReduce, 1, COUNT, i + last, ncclMax, 0, r.comm);
  CASE(ncclReduceScatter, ranks, COUNT, rank * COUNT + i, ncclMin, r.comm);
  CASE(ncclAllGather, ranks, whole, i % COUNT + i / COUNT, r.comm);
  CASE(ncclBroadcast, ranks, COUNT, i + last, last, r.comm);
  CASE(ncclAlltoAll, ranks, whole, rank * COUNT + i % COUNT + i / COUNT, r.comm);
  CASE(ncclGather, 1, whole, i % COUNT + i / COUNT, 0, r.comm);
  CASE(ncclScatter, ranks, COUNT, rank * COUNT + i + last, last, r.comm);
  auto pass_on = [&](Rank& r) {
    MUST(ncclSend(r.in, COUNT, ncclInt, (r.rank + 1) % ranks, r.comm, r.stream));
    return ncclRecv(r.out, COUNT, ncclInt, (r.rank + last) % ranks, r.comm, r.stream);
  };
  in_a_group("ring", ranks, COUNT, pass_on, [&](int rank, int i) { return i + (rank + last) % ranks; });
  SHOW(ncclBcast(members[0].in, 1, ncclInt, ranks, members[0].comm, members[0].stream));

  // The even ranks average halves among themselves, and so do the odd ones.
  std::vector<std::thread> threads;
  for (Rank& r : members)
    threads.emplace_back([&r] {
      ncclComm_t part;
      int size = 0, place = 0;
      MUST(cudaSetDevice(r.rank));
      MUST(ncclCommSplit(r.comm, r.rank % 2, -r.rank, &part, nullptr));
      MUST(ncclCommCount(part, &size));
      MUST(ncclCommUserRank(part, &place));
      DeviceArray<__half> value({__half(float(place))});
      MUST(ncclAllReduce(value, value, 1, ncclHalf, ncclAvg, part, r.stream));
      MUST(cudaStreamSynchronize(r.stream));
      MUST(place != size - 1 - r.rank / 2 || 2 * float(value.get()[0]) != size - 1);
      MUST(ncclCommDestroy(part));
      MUST(ncclCommDestroy(r.comm));
    });
  for (std::thread& thread : threads) thread.join();
  puts("split");
}
