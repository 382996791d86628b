// A thread's copy of a row that it walks many times must not outlive a store that a function makes to the row.
#include <cstdio>

constexpr int kThreads = 64, kColumns = 40;

__device__ __noinline__ void bump(int* row, int first, int count) {
  if (count == 1) return (void)row[first]++;
  bump(row, first, count / 2);
  bump(row, first + count / 2, count - count / 2);
}

__global__ void weigh(int* rows, int columns, int rounds, int* totals) {
  int* row = rows + threadIdx.x * columns;
  int total = 0;
  for (int round = 0; round < rounds; round++) {
    for (int weight = 1; weight <= rounds; weight++)
      for (int k = 0; k < columns; k++) total += row[k] ^ weight;
    bump(row, 0, columns);
  }
  totals[threadIdx.x] = total;
}

int main() {
  constexpr int kRounds = 5;
  int *rows, *totals, wrong = 0;
  cudaMallocManaged(&rows, kThreads * kColumns * sizeof(int));
  cudaMallocManaged(&totals, kThreads * sizeof(int));
  for (int i = 0; i < kThreads * kColumns; i++) rows[i] = i;
  weigh<<<1, kThreads>>>(rows, kColumns, kRounds, totals);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  for (int thread = 0; thread < kThreads; thread++) {
    int total = 0;
    for (int round = 0; round < kRounds; round++)
      for (int weight = 1; weight <= kRounds; weight++)
        for (int k = 0; k < kColumns; k++) total += (thread * kColumns + k + round) ^ weight;
    wrong += totals[thread] != total;
  }
  printf("%d wrong\n", wrong);
}
