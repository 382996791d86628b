// flags: -lcublas
// Every cuBLAS routine, in both precisions and with every option. The checksums are those of NVIDIA's library.
#include <cublas_v2.h>

#include "Inputs/arrays.h"

constexpr int M = 5, N = 4, K = 3, LD = 7, ONE = LD * LD, COUNT = 3, ALL = COUNT * ONE;
constexpr cublasOperation_t PLAIN = CUBLAS_OP_N;
cublasHandle_t h;

/// A case sees all combinations of four options, and fresh operands for each.
template <class T>
struct Case {
  cublasOperation_t op, op2;
  cublasFillMode_t part;
  cublasSideMode_t side;
  cublasDiagType_t diagonal;
  int step;
  T alpha = 2, beta = -1;
  DeviceArray<T> a{ALL, 1}, b{ALL, 2}, c{ALL, 3}, scalars{8, 4};
  DeviceArray<int> integers{32, 5};
  DeviceArray<T*> as{{a + ONE, a, a + 2 * ONE}}, bs{{b, b + 2 * ONE, b + ONE}}, cs{{c + 2 * ONE, c, c + ONE}};

  /// Ones and minus ones wherever a triangle in any layout has its diagonal, so that solutions are whole.
  T* invertible() {
    std::vector<T> signs = noise<T>(ALL, 6);
    for (T& value : signs) value = value < 0 ? -1 : 1;
    a.set(signs);
    return a;
  }

  /// Rows of triangular matrices, out of order, so that factoring them pivots and is exact.
  T** shuffled() {
    std::vector<T> values = noise<T>(ALL, 7);
    for (int i = 0; i < ALL; ++i) {
      int row = (i % LD + i / ONE + 1) % N, column = i % ONE / LD;
      if (row >= column) values[i] = row == column ? (column % 2 ? -1 : 1) : 0;
    }
    a.set(values);
    return as;
  }
};

template <class T, class Body>
unsigned run(Body body) {
  static Case<T>& state = *new Case<T>;
  unsigned sum = 0;
  for (int bits = 0; bits < 16; ++bits) {
    state.op = cublasOperation_t(bits & 1), state.op2 = cublasOperation_t(bits & 2);
    state.part = cublasFillMode_t(bits >> 1 & 1), state.side = cublasSideMode_t(bits >> 2 & 1);
    state.diagonal = cublasDiagType_t(bits >> 3), state.step = bits & 4 ? -2 : 1 + bits / 8;
    state.a.set(noise<T>(ALL, bits)), state.b.set(noise<T>(ALL, bits + 16)), state.c.set(noise<T>(ALL, bits + 32));
    state.scalars.set(noise<T>(8, bits)), state.integers.set(noise<int>(32, 5));
    MUST(body(state));
    sum = sum * 31 + state.a.checksum() + 3 * state.b.checksum() + 5 * state.c.checksum();
    sum += 7 * state.scalars.checksum() + 11 * state.integers.checksum();
  }
  return sum;
}

#define BOTH(single, twin, ...)                                                                  \
  printf("%s: %08x %08x\n", #single, run<float>([](auto& s) { return single(h, __VA_ARGS__); }), \
         run<double>([](auto& s) { return twin(h, __VA_ARGS__); }))
#define CASE(name, ...) BOTH(cublasS##name, cublasD##name, __VA_ARGS__)

void level1() {
  CASE(axpy, 9, &s.alpha, s.a, s.step, s.c, 3);
  CASE(copy, 9, s.a, s.step, s.c, 3);
  CASE(swap, 9, s.a, s.step, s.c, 3);
  CASE(scal, 9, &s.alpha, s.c, abs(s.step));
  CASE(rot, 9, s.a, s.step, s.c, 3, &s.alpha, &s.beta);
  MUST(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
  CASE(dot, 9, s.a, s.step, s.b, 3, s.scalars);
  CASE(asum, 9, s.a, s.step, s.scalars);
  CASE(nrm2, 9, s.a, s.step, s.scalars);
  BOTH(cublasIsamax, cublasIdamax, 9, s.a, s.step, s.integers);
  BOTH(cublasIsamin, cublasIdamin, 9, s.a, s.step, s.integers);
  CASE(rotm, 9, s.a, s.step, s.c, 3, (s.scalars.set({s.beta + s.op + s.part, 2, 3, 4, 5, 0, 0, 0}), s.scalars));
  CASE(rotg, (s.scalars.set({3, 4, 0, 0, 0, 0, 0, 0}), s.scalars + s.op), s.scalars + !s.op, s.c, s.c + 1);
  CASE(rotmg, (s.scalars.set({4, 1, 2, 1, 0, 0, 0, 0}), s.scalars), s.scalars + 1, s.scalars + 2, s.scalars + 3, s.c);
  CASE(axpy, 9, s.scalars + 1, s.a, s.step, s.c, 3);
  MUST(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
}

void level2() {
  CASE(gemv, s.op, M, N, &s.alpha, s.a, LD, s.b, s.step, &s.beta, s.c, 2);
  CASE(gemvBatched, s.op, M, N, &s.alpha, s.as, LD, s.bs, 3, &s.beta, s.cs, 2, COUNT);
  CASE(gemvStridedBatched, s.op, M, N, &s.alpha, s.a, LD, ONE, s.b, 3, 0, &s.beta, s.c, 2, ONE, COUNT);
  CASE(gbmv, s.op, M, N, 2, 1, &s.alpha, s.a, LD, s.b, s.step, &s.beta, s.c, 2);
  CASE(symv, s.part, M, &s.alpha, s.a, LD, s.b, s.step, &s.beta, s.c, 2);
  CASE(sbmv, s.part, M, 2, &s.alpha, s.a, LD, s.b, s.step, &s.beta, s.c, 2);
  CASE(spmv, s.part, M, &s.alpha, s.a, s.b, s.step, &s.beta, s.c, 2);
  CASE(ger, M, N, &s.alpha, s.a, s.step, s.b, 2, s.c, LD);
  CASE(syr, s.part, M, &s.alpha, s.a, s.step, s.c, LD);
  CASE(spr, s.part, M, &s.alpha, s.a, s.step, s.c);
  CASE(syr2, s.part, M, &s.alpha, s.a, s.step, s.b, 2, s.c, LD);
  CASE(spr2, s.part, M, &s.alpha, s.a, s.step, s.b, 2, s.c);
  CASE(trmv, s.part, s.op, s.diagonal, M, s.a, LD, s.c, s.step);
  CASE(tbmv, s.part, s.op, s.diagonal, M, 2, s.a, LD, s.c, s.step);
  CASE(tpmv, s.part, s.op, s.diagonal, M, s.a, s.c, s.step);
  CASE(trsv, s.part, s.op, s.diagonal, M, s.invertible(), LD, s.c, s.step);
  CASE(tbsv, s.part, s.op, s.diagonal, M, 2, s.invertible(), LD, s.c, s.step);
  CASE(tpsv, s.part, s.op, s.diagonal, M, s.invertible(), s.c, s.step);
}

void level3() {
  CASE(gemm, s.op, s.op2, M, N, K, &s.alpha, s.a, LD, s.b, LD, &s.beta, s.c, LD);
  CASE(gemm, s.op, s.op2, M, N, 0, &s.alpha, s.a, LD, s.b, LD, &s.beta, s.c, LD);
  CASE(gemmBatched, s.op, s.op2, M, N, K, &s.alpha, s.as, LD, s.bs, LD, &s.beta, s.cs, LD, COUNT);
  CASE(gemmStridedBatched, s.op, s.op2, M, N, K, &s.alpha, s.a, LD, ONE, s.b, LD, 0, &s.beta, s.c, LD, ONE, COUNT);
  CASE(symm, s.side, s.part, M, N, &s.alpha, s.a, LD, s.b, LD, &s.beta, s.c, LD);
  CASE(syrk, s.part, s.op, M, K, &s.alpha, s.a, LD, &s.beta, s.c, LD);
  CASE(syr2k, s.part, s.op, M, K, &s.alpha, s.a, LD, s.b, LD, &s.beta, s.c, LD);
  CASE(syrkx, s.part, s.op, M, K, &s.alpha, s.a, LD, s.b, LD, &s.beta, s.c, LD);
  CASE(trmm, s.side, s.part, s.op, s.diagonal, M, N, &s.alpha, s.a, LD, s.b, LD, s.c, LD);
  CASE(trsm, s.side, s.part, s.op, s.diagonal, M, N, &s.alpha, s.invertible(), LD, s.c, LD);
  CASE(trsmBatched, s.side, s.part, s.op, s.diagonal, M, N, &s.alpha, (s.invertible(), s.as), LD, s.cs, LD, COUNT);
  CASE(geam, s.op, s.op2, M, N, &s.alpha, s.a, LD, &s.beta, s.b, LD, s.c, LD);
  CASE(dgmm, cublasSideMode_t(s.op), M, N, s.a, LD, s.b, s.step, s.c, LD);
}

template <class T, class Factor, class Solve, class Invert>
unsigned factor_and_solve(Factor factor, Solve solve, Invert invert) {
  return run<T>([&](Case<T>& s) {
    int info = 1;
    MUST(factor(h, N, s.shuffled(), LD, s.integers, s.integers + 16, COUNT));
    MUST(solve(h, s.op, N, K, s.as, LD, s.integers, s.bs, LD, &info, COUNT) | info);
    return invert(h, N, s.as, LD, s.integers, s.cs, LD, s.integers + 20, COUNT);
  });
}

template <class In, class Out, class Scale>
void mixed(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  constexpr int SIDE = 8, EACH = SIDE * SIDE;
  DeviceArray<In> a(2 * EACH, 1), b(2 * EACH, 2);
  DeviceArray<Out> c(2 * EACH, 3);
  DeviceArray<void*> as({a, a + EACH}), bs({b + EACH, b}), cs({c, c + EACH});
  Scale alpha = 1, beta = -1;
  MUST(cublasGemmEx(h, CUBLAS_OP_T, PLAIN, 8, 4, 4, &alpha, a, in, SIDE, b, in, SIDE, &beta, c, out, SIDE, compute,
                    CUBLAS_GEMM_DEFAULT));
  MUST(cublasGemmStridedBatchedEx(h, CUBLAS_OP_T, PLAIN, 4, 8, 4, &alpha, a, in, SIDE, EACH, b, in, SIDE, 0, &beta, c,
                                  out, SIDE, EACH, 2, compute, CUBLAS_GEMM_DEFAULT));
  MUST(cublasGemmBatchedEx(h, CUBLAS_OP_T, PLAIN, 4, 4, 8, &alpha, as, in, SIDE, bs, in, SIDE, &beta, cs, out, SIDE, 2,
                           compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
  printf("types %d to %d, computed as %d: %08x\n", in, out, compute, c.checksum());
}

void complex_numbers() {
  DeviceArray<float> a(2 * ONE, 1), b(2 * ONE, 2), c(2 * ONE, 3);
  auto *x = (cuComplex*)a.data(), *y = (cuComplex*)b.data(), *z = (cuComplex*)c.data();
  cuComplex alpha{1, 2}, beta{0, -1};
  int largest = 0;
  MUST(cublasCgemm(h, CUBLAS_OP_C, CUBLAS_OP_T, M, N, K, &alpha, x, LD, y, LD, &beta, z, LD));
  MUST(cublasCgemv(h, CUBLAS_OP_C, M, N, &alpha, x, LD, y, 2, &beta, z, 1));
  MUST(cublasCaxpy(h, 9, &alpha, x, 1, z, 2));
  MUST(cublasCscal(h, 9, &beta, z, 3));
  MUST(cublasIcamax(h, ONE, z, 1, &largest));
  printf("complex: %08x, largest at %d\n", c.checksum(), largest);
}

__global__ void double_each(float* values) { values[threadIdx.x] *= 2; }

void in_a_graph() {
  DeviceArray<float> x(32, 1), y(32, 2);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  MUST(cudaStreamCreate(&stream));
  MUST(cublasSetStream(h, stream));
  float alpha = 3;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  MUST(cublasSaxpy(h, 32, &alpha, x, 1, y, 1));
  double_each<<<1, 32, 0, stream>>>(y);
  MUST(cudaStreamEndCapture(stream, &graph));
  alpha = 100;
  MUST(cudaGraphInstantiate(&executable, graph));
  printf("captured: %08x\n", y.checksum());
  for (int i = 0; i < 3; ++i) MUST(cudaGraphLaunch(executable, stream));
  float sum = 0;
  MUST(cublasSasum(h, 32, y, 1, &sum));
  printf("launched three times: %g\n", sum);
  MUST(cublasSetStream(h, nullptr));
}

void copies_and_mistakes() {
  DeviceArray<float> a(ALL, 1), c(ALL, 2);
  std::vector<float> host = noise<float>(ALL, 3);
  MUST(cublasSetMatrix(M, N, sizeof(float), host.data(), M, c, LD));
  MUST(cublasGetVector(M, sizeof(float), a, 3, host.data(), 2));
  MUST(cublasSetVector(9, sizeof(float), host.data(), 1, c + ONE, 1));
  printf("copies: %08x\n", c.checksum());
  float one = 1, result = 1;
  SHOW(cublasSgemm(h, PLAIN, PLAIN, 0, N, K, &one, a, LD, a, LD, &one, c, LD));
  SHOW(cublasSgemm(h, PLAIN, PLAIN, M, N, K, nullptr, a, LD, a, LD, &one, c, LD));
  SHOW(cublasSgeam(h, CUBLAS_OP_T, PLAIN, N, N, &one, c, LD, &one, a, LD, c, LD));
  SHOW(cublasSgemmEx(h, PLAIN, PLAIN, M, N, K, &one, a, CUDA_R_32F, LD, a, CUDA_R_16F, LD, &one, c, CUDA_R_32F, LD));
  SHOW(cublasSdot(h, -1, a, 1, a, 1, &result) + int(result));
  SHOW(cublasSscal(nullptr, 1, &one, c, 1));
  SHOW(cublasSetVector(4, sizeof(float), host.data(), 0, c, 1));
  SHOW(cudaGetLastError());
  float two = 2;
  SHOW(cublasSscal(h, 4, &two, (float*)4096, 1));
  SHOW(cudaDeviceSynchronize());
}

int main() {
  MUST(cublasCreate(&h));
  level1();
  level2();
  level3();
  printf("LU: %08x %08x\n", factor_and_solve<float>(cublasSgetrfBatched, cublasSgetrsBatched, cublasSgetriBatched),
         factor_and_solve<double>(cublasDgetrfBatched, cublasDgetrsBatched, cublasDgetriBatched));
  mixed<__half, __half, __half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  mixed<__half, __half, float>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
  mixed<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  mixed<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  mixed<int8_t, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  mixed<double, double, double>(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
  complex_numbers();
  in_a_graph();
  copies_and_mistakes();
}
