// Heat diffusion on a plate, cut into a band of rows for each MPI rank. Ranks trade their edge rows after every step.
//
//   heddle-nvcc -ccbin mpicxx examples/mpi_stencil.cu -o mpi_stencil
//   mpirun -n 4 ./mpi_stencil
//
// What it prints does not depend on the number of ranks.
#include <mpi.h>

#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

constexpr int kRows = 250, kColumns = 300, kSteps = 100;
constexpr size_t kRowBytes = kColumns * sizeof(float);

// A band holds `rows` rows of its own, between two halo rows. Its first own row is row `first` of the plate.
__global__ void heat_spots(float* band, int first, int rows) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= kColumns || row >= rows) return;
  band[(row + 1) * kColumns + column] = (first + row) % 31 == 0 && column % 17 == 0 ? 1000 : 0;
}

__global__ void diffuse(const float* band, float* next, int rows) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= kColumns || row >= rows) return;
  int at = (row + 1) * kColumns + column;
  float left = column > 0 ? band[at - 1] : 0, right = column < kColumns - 1 ? band[at + 1] : 0;
  next[at] = 0.2f * (band[at] + left + right + band[at - kColumns] + band[at + kColumns]);
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "mpi_stencil: %s\n", cudaGetErrorString(error));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Sends the device row `edge` to rank `to`, and fills the device row `halo` from rank `from`, through host memory.
void shift_row(const float* edge, int to, float* halo, int from) {
  float outgoing[kColumns], incoming[kColumns] = {};  // Beyond the plate it is cold.
  check(cudaMemcpy(outgoing, edge, kRowBytes, cudaMemcpyDeviceToHost));
  MPI_Sendrecv(outgoing, kColumns, MPI_FLOAT, to, 0, incoming, kColumns, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  check(cudaMemcpy(halo, incoming, kRowBytes, cudaMemcpyHostToDevice));
}

void print_summary(const std::vector<float>& plate) {
  double heat = 0;
  unsigned checksum = 0;
  for (float cell : plate) {
    unsigned bits;
    memcpy(&bits, &cell, sizeof bits);
    checksum = checksum * 31 + bits;
    heat += cell;
  }
  printf("%d x %d cells after %d steps: heat %.1f, checksum %08x\n", kRows, kColumns, kSteps, heat, checksum);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks, devices;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank % devices));

  auto first_row_of = [&](int owner) { return kRows * owner / ranks; };
  int first = first_row_of(rank), rows = first_row_of(rank + 1) - first;
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  float *band, *next;
  check(cudaMalloc(&band, (rows + 2) * kRowBytes));
  check(cudaMalloc(&next, (rows + 2) * kRowBytes));

  dim3 block(32, 8), grid((kColumns + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  heat_spots<<<grid, block>>>(band, first, rows);
  for (int step = 0; step < kSteps; ++step) {
    shift_row(band + kColumns, above, band + (rows + 1) * kColumns, below);
    shift_row(band + rows * kColumns, below, band, above);
    diffuse<<<grid, block>>>(band, next, rows);
    check(cudaGetLastError());
    std::swap(band, next);
  }

  std::vector<float> own(rows * kColumns), plate(kRows * kColumns);
  check(cudaMemcpy(own.data(), band + kColumns, rows * kRowBytes, cudaMemcpyDeviceToHost));
  std::vector<int> starts, counts;
  for (int owner = 0; owner < ranks; ++owner) {
    starts.push_back(first_row_of(owner) * kColumns);
    counts.push_back(first_row_of(owner + 1) * kColumns - starts.back());
  }
  MPI_Gatherv(own.data(), rows * kColumns, MPI_FLOAT, plate.data(), counts.data(), starts.data(), MPI_FLOAT, 0,
              MPI_COMM_WORLD);
  if (rank == 0) print_summary(plate);
  MPI_Finalize();
}
