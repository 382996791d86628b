// flags: -lcublas -lcublasLt
// cuBLAS's complex, 64-bit, typed and grouped forms, its corners, and cuBLASLt's scales and masks.
#include <cublasLt.h>
#include <cublasXt.h>
#include <cuda_fp8.h>

#include "Inputs/matrices.h"

constexpr int N = 4, K = 3;
constexpr auto PLAIN = CUBLAS_OP_N, ADJOINT = CUBLAS_OP_C;
constexpr auto LOWER = CUBLAS_FILL_MODE_LOWER;
constexpr auto R32 = CUDA_R_32F, R16 = CUDA_R_16F;
const Complex alpha(2, 1), beta(0, -1);
const cuDoubleComplex za{2, 1}, zb{0, -1};
const double two = 2;
cublasHandle_t h;

#define DONE(...)                  \
  do {                             \
    MUST(__VA_ARGS__);             \
    MUST(cudaDeviceSynchronize()); \
  } while (0)

void complex_numbers() {
  Matrix x = random(N, 1, 1), y = random(N, 1, 2), a = random(N, K, 3), b = random(N, K, 4), s = positive(N, 5), c = s,
         z = y;
  cuDoubleComplex sum;
  DONE(cublasZdotc_64(h, N, x, 1, y, 1, &sum));
  CHECK((~x * y)(0, 0) == Complex(sum.x, sum.y));
  DONE(cublasZdscal(h, N, &two, z, 1));
  DONE(cublasZhemv(h, LOWER, N, &za, s, N, x, 1, &zb, z, 1));
  CHECK(z == s * x * alpha + y * (2.0 * beta));
  Matrix packed(N * N, 1);
  DONE(cublasZtrttp(h, LOWER, N, s, N, packed));
  DONE(cublasZhpr2(h, LOWER, N, &za, x, 1, y, 1, packed));
  DONE(cublasZtpttr(h, LOWER, N, packed, c, N));
  CHECK(c.lower() == (s + x * ~y * alpha + y * ~x * conj(alpha)).lower());
  DONE(cublasZsyr2(h, LOWER, N, &za, x, 1, y, 1, c = s, N));
  CHECK(c.lower() == (s + (x * y.transposed() + y * x.transposed()) * alpha).lower());
  DONE(cublasZgerc(h, N, N, &za, x, 1, y, 1, c = s, N));
  CHECK(c == s + x * ~y * alpha);
  DONE(cublasZher2k_64(h, LOWER, PLAIN, N, K, &za, a, N, b, N, &two, c = s, N));
  CHECK(c.lower() == (s * 2.0 + a * ~b * alpha + b * ~a * conj(alpha)).lower());
  cuDoubleComplex one{1, 0};
  DONE(cublasZherkx(h, LOWER, ADJOINT, N, K, &one, ~a, K, ~a * 3.0, K, &two, c = s, N));
  CHECK(c.lower() == (s * 2.0 + a * ~a * 3.0).lower());
  DONE(cublasZgeam(h, ADJOINT, PLAIN, N, K, &za, ~a, K, &zb, b, N, c = b, N));
  CHECK(c == a * alpha + b * beta);

  Matrix inverse(N, N), factors = a, sides = a * random(K, 1, 6);
  Managed<cuDoubleComplex*> members{s, inverse, factors, sides};
  Managed<int> info{7};
  int verdict = 7;
  DONE(cublasZmatinvBatched(h, N, members, N, members + 1, N, info, 1));
  DONE(cublasZgelsBatched(h, PLAIN, N, K, 1, members + 2, N, members + 3, N, &verdict, nullptr, 1));
  CHECK(s * inverse == identity(N) && sides.corner(K, 1) == random(K, 1, 6) && !info[0] && !verdict);
}

void types_and_groups() {
  Managed<__half> x{1.F, -2.F, 3.F, 4.F}, y{1.F, 1.F, 1.F, 1.F};
  Managed<float> out(8), a{1, 2, 3, 4};
  float three = 3, zero = 0, scales[] = {1, 2}, zeros[2] = {};
  int64_t largest = 0;
  __half norm;
  DONE(cublasAxpyEx(h, 4, &three, R32, x, R16, -1, y, R16, 1, R32));
  DONE(cublasSwapEx(h, 2, x, R16, 2, y, R16, 1));
  DONE(cublasIamaxEx_64(h, 4, y, R16, 1, &largest));
  DONE(cublasNrm2Ex(h, 2, y + 2, R16, 1, &norm, R16, R32));
  DONE(cublasHSSgemvStridedBatched(h, PLAIN, 2, 2, &three, x, 2, 0, y, 1, 2, &zero, out, 1, 2, 2));
  printf("halves: %d %.2f %g %g %g %g\n", int(largest), float(norm), out[0], out[1], out[2], out[3]);
  SHOW(cublasAxpyEx(h, 2, &three, R32, x, R16, 1, out, R32, 1, R32));

  cublasOperation_t ops[] = {PLAIN, CUBLAS_OP_T};
  int sizes[] = {1, 2}, members[] = {2, 1};
  Managed<float*> ins{a, a + 3, a}, outs{out, out + 1, out + 2};
  DONE(cublasSgemmGroupedBatched(h, ops, ops, sizes, sizes, sizes, scales, ins, sizes, ins, sizes, zeros, outs, sizes,
                                 2, members));
  printf("groups: %g %g %g %g %g %g\n", out[0], out[1], out[2], out[3], out[4], out[5]);

  Managed<float> odd{2, NAN, 5, 1};
  int most = 0, least = 0;
  DONE(cublasIsamax(h, 4, odd, 1, &most));
  DONE(cublasIsamin(h, 4, odd, 1, &least));
  DONE(cublasSscal(h, 4, &zero, odd, 1));
  DONE(cublasSgeam(h, CUBLAS_OP_T, PLAIN, 2, 2, &three, a, 2, nullptr, nullptr, 2, out, 2));
  printf("corners: %d %d %d %g\n", most, least, int(std::isnan(odd[1])), out[1]);
}

void scales_and_masks() {
  constexpr int SIDE = 16, ALL = SIDE * SIDE;
  cublasLtHandle_t lt;
  cublasLtMatmulDescOpaque_t how;
  cublasLtMatrixLayoutOpaque_t narrow, wide;
  DeviceArray<__nv_fp8_e4m3> a(ALL, 1), b(ALL, 2);
  DeviceArray<float> d(ALL, 3), e(ALL, 4), f(ALL, 5), scale({0.5F}), workspace(1 << 20, 0);
  DeviceArray<unsigned char> mask(std::vector<unsigned char>(ALL, 0));
  float one = 1, zero = 0;
  auto set = [&](cublasLtMatmulDescAttributes_t name, auto value) {
    MUST(cublasLtMatmulDescSetAttribute(&how, name, &value, sizeof value));
  };
  auto multiply = [&](const void* left, const void* right, cublasLtMatrixLayout_t layout) {
    DONE(cublasLtMatmul(lt, &how, &one, left, layout, right, layout, &zero, d, &wide, d, &wide, nullptr, workspace,
                        4 << 20, nullptr));
    return d.checksum();
  };
  MUST(cublasLtCreate(&lt));
  MUST(cublasLtMatrixLayoutInit(&narrow, CUDA_R_8F_E4M3, SIDE, SIDE, SIDE));
  MUST(cublasLtMatrixLayoutInit(&wide, R32, SIDE, SIDE, SIDE));
  MUST(cublasLtMatmulDescInit(&how, CUBLAS_COMPUTE_32F, R32));
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_RELU_AUX);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, mask.data());
  set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{128});
  printf("ReLU: %08x\n", multiply(e, f, &wide));
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DRELU);
  printf("its slope: %08x\n", multiply(e, f, &wide));

  cublasLtMatrixTransformDescOpaque_t transform;
  cublasOperation_t flip = CUBLAS_OP_T;
  MUST(cublasLtMatrixTransformDescInit(&transform, R32));
  MUST(cublasLtMatrixTransformDescSetAttribute(&transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, &flip, sizeof flip));
  DONE(cublasLtMatrixTransform(lt, &transform, &one, e, &wide, &one, f, &wide, d, &wide, nullptr));
  printf("transformed: %08x\n", d.checksum());

  MUST(cublasLtMatmulDescInit(&how, CUBLAS_COMPUTE_32F, R32));
  set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
  set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scale.data());
  printf("8 bits: %08x\n", multiply(a, b, &narrow));
}

void in_host_memory() {
  cublasXtHandle_t xt;
  int device = 0;
  double a[] = {1, 2, 3, 4}, c[] = {1, 1, 1, 1}, zero = 0;
  DeviceArray<double> b({0, 1, 1, 0});
  MUST(cublasXtCreate(&xt));
  MUST(cublasXtDeviceSelect(xt, 1, &device));
  MUST(cublasXtDgemm(xt, PLAIN, PLAIN, 2, 2, 2, &two, a, 2, b, 2, &two, c, 2));
  CHECK(c[0] == 8 && c[3] == 6);
  MUST(cublasXtDspmm(xt, CUBLAS_SIDE_LEFT, LOWER, 2, 2, &two, a, a, 2, &zero, c, 2));
  CHECK(c[0] == 10 && c[3] == 36);
  MUST(cublasXtDestroy(xt));
}

int main() {
  MUST(cublasCreate(&h));
  complex_numbers();
  types_and_groups();
  scales_and_masks();
  in_host_memory();
}
