// flags: -lcublasLt
// cuBLASLt's product, with each epilogue, order and type, against the sums written out.
// Which of these a GPU supports depends on the GPU.
// UNSUPPORTED: gpu
#include <cublasLt.h>

#include "Inputs/arrays.h"

constexpr int M = 16, N = 24, K = 8, LD = 32, ONE = LD * LD;
cublasLtHandle_t handle;

double gelu(double x) { return x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2; }

template <class T>
bool is_right(cudaDataType type, cublasLtEpilogue_t epilogue, int order = CUBLASLT_ORDER_COL, int count = 1) {
  DeviceArray<T> a(2 * ONE, 1), b(2 * ONE, 2), c(2 * ONE, 3), d(2 * ONE, 4), bias(LD, 5), auxiliary(ONE, 6);
  DeviceArray<char> workspace(1 << 20, 0);
  cublasLtMatmulDesc_t how;
  MUST(cublasLtMatmulDescCreate(&how, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  auto set = [&](cublasLtMatmulDescAttributes_t name, auto value) {
    MUST(cublasLtMatmulDescSetAttribute(how, name, &value, sizeof value));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_T);
  set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
  if (epilogue & (CUBLASLT_EPILOGUE_BIAS | CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB))
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data());
  if (epilogue == CUBLASLT_EPILOGUE_GELU_AUX_BIAS || epilogue == CUBLASLT_EPILOGUE_DGELU) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, auxiliary.data());
    set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t{LD});
  }
  auto layout = [&](int rows, int columns) {
    cublasLtMatrixLayout_t made;
    int64_t stride = ONE;
    MUST(cublasLtMatrixLayoutCreate(&made, type, rows, columns, LD));
    MUST(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order));
    MUST(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count));
    MUST(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
    return made;
  };
  float alpha = 0.25, beta = epilogue < CUBLASLT_EPILOGUE_DGELU ? -1 : 0;
  cublasStatus_t status = cublasLtMatmul(handle, how, &alpha, a, layout(M, K), b, layout(N, K), &beta, c, layout(M, N),
                                         d, layout(M, N), nullptr, workspace, 1 << 20, 0);
  if (status) return printf("(status %d) ", status), false;

  std::vector<T> as = a.get(), bs = b.get(), cs = c.get(), ds = d.get(), biases = bias.get(), saved = auxiliary.get();
  bool right = true;
  auto expect = [&](T got, double wanted) { right &= fabs(double(got) - wanted) <= 0.02 * (1 + fabs(wanted)); };
  for (int index = 0; index < count * M * N; ++index) {
    int i = index % M, j = index / M % N;
    auto at = [&](int row, int column) {
      return index / (M * N) * ONE + (order ? row * LD + column : column * LD + row);
    };
    double x = beta * double(cs[at(i, j)]), row_of_a = 0, column_of_b = 0;
    for (int k = 0; k < K; ++k) {
      x += alpha * double(as[at(i, k)]) * double(bs[at(j, k)]);
      row_of_a += double(as[at(i, k)]), column_of_b += double(bs[at(j, k)]);
    }
    if (epilogue & CUBLASLT_EPILOGUE_BIAS) x += double(biases[i]);
    if (epilogue == CUBLASLT_EPILOGUE_GELU_AUX_BIAS) expect(saved[at(i, j)], x);
    if (epilogue == CUBLASLT_EPILOGUE_BGRADA) expect(biases[i], row_of_a);
    if (epilogue == CUBLASLT_EPILOGUE_BGRADB) expect(biases[j], column_of_b);
    if (epilogue == CUBLASLT_EPILOGUE_DGELU) x *= (gelu(double(saved[at(i, j)]) + 1e-6) - gelu(saved[at(i, j)])) / 1e-6;
    expect(ds[at(i, j)], epilogue & CUBLASLT_EPILOGUE_RELU   ? fmax(x, 0)
                         : epilogue & CUBLASLT_EPILOGUE_GELU ? gelu(x)
                                                             : x);
  }
  return right;
}

int main() {
  MUST(cublasLtCreate(&handle));
  SHOW(is_right<float>(CUDA_R_32F, CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_ORDER_ROW, 2));
  SHOW(is_right<__half>(CUDA_R_16F, CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_ORDER_ROW, 2));
  for (auto epilogue :
       {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU,
        CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU, CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB})
    printf("epilogue %d: %d %d\n", epilogue, is_right<float>(CUDA_R_32F, epilogue),
           is_right<__nv_bfloat16>(CUDA_R_16BF, epilogue));
  return cublasLtDestroy(handle);
}
