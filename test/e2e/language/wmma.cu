// flags: -arch=sm_80
// Warp matrix functions in each type, shape and layout agree with a plain loop. The values are small, so exact.
#include <mma.h>

#include "Inputs/expect.h"

using namespace nvcuda::wmma;

constexpr int kStride = 32;

__device__ int a_at(int row, int column) { return (3 * row + column) % 7; }
__device__ int b_at(int row, int column) { return (row + 5 * column) % 4; }

template <class Layout>
__device__ int place(int row, int column) {
  return std::is_same<Layout, row_major>::value ? row * kStride + column : column * kStride + row;
}

template <int m, int n, int k, class Element, class Sum, class LayoutA, class LayoutB, class Stored = Element>
__device__ void check_product() {
  __shared__ alignas(32) double memory[3][kStride * kStride];
  auto *a = reinterpret_cast<Stored*>(memory[0]), *b = reinterpret_cast<Stored*>(memory[1]);
  auto* c = reinterpret_cast<Sum*>(memory[2]);
  for (int row = 0, column = threadIdx.x; row < kStride; row++) {
    a[place<LayoutA>(row, column)] = Stored(float(a_at(row, column)));
    b[place<LayoutB>(row, column)] = Stored(float(b_at(row, column)));
    c[place<row_major>(row, column)] = Sum(float(row - column));
  }
  __syncwarp();

  fragment<matrix_a, m, n, k, Element, LayoutA> left;
  fragment<matrix_b, m, n, k, Element, LayoutB> right;
  fragment<accumulator, m, n, k, Sum> product, addend;
  load_matrix_sync(left, a, kStride);
  load_matrix_sync(right, b, kStride);
  load_matrix_sync(addend, c, kStride, mem_row_major);
  fill_fragment(product, Sum(1.0F));
  mma_sync(product, left, right, product);
  for (int i = 0; i < product.num_elements; i++) product.x[i] += addend.x[i];
  __syncwarp();
  store_matrix_sync(c, product, kStride, mem_col_major);
  __syncwarp();

  for (int cell = threadIdx.x; cell < m * n; cell += 32) {
    int row = cell / n, column = cell % n, expected = 1 + row - column;
    for (int i = 0; i < k; i++) expected += a_at(row, i) * b_at(i, column);
    EXPECT(float(c[place<col_major>(row, column)]) == expected);
  }
  __syncwarp();
}

__global__ void halves() { check_product<16, 16, 16, half, float, row_major, col_major>(); }
__global__ void half_sums() { check_product<32, 8, 16, half, half, col_major, row_major>(); }
__global__ void bfloats() { check_product<8, 32, 16, __nv_bfloat16, float, row_major, row_major>(); }
__global__ void tensor_floats() { check_product<16, 16, 8, precision::tf32, float, col_major, col_major, float>(); }
__global__ void bytes() { check_product<16, 16, 16, signed char, int, row_major, col_major>(); }
__global__ void doubles() { check_product<8, 8, 4, double, double, row_major, col_major>(); }

int main() {
  RUN(halves, 1, 32);
  RUN(half_sums, 1, 32);
  RUN(bfloats, 1, 32);
  RUN(tensor_floats, 1, 32);
  RUN(bytes, 1, 32);
  RUN(doubles, 1, 32);
}
