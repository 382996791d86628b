// The general matrix product, in all its forms. Types that BLAS lacks are widened, and the result is rounded once.
#include "libraries/cublas/routine.h"

namespace heddle::cublas {
namespace {

struct Product {
  Op op_a, op_b;
  int m, n, k;
  Input alpha, beta;
  Batch<const void> a, b;
  Batch<void> c;
  int lda, ldb, ldc;
  int count = 1;
};

struct Types {
  cudaDataType a, b, c;
  cublasComputeType_t compute;
};

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_integral_v<To>) {
    return To(int64_t(value));  // Wraps, as the device's sums do.
  } else {
    return To(value);
  }
}

template <class To, class From>
void convert_matrix(int rows, int columns, const From* from, size_t from_pitch, To* to, size_t to_pitch) {
  for (int column = 0; column < columns; ++column)
    for (int row = 0; row < rows; ++row) to[column * to_pitch + row] = convert<To>(from[column * from_pitch + row]);
}

/// A matrix as BLAS can take it: itself, or a dense copy of a wider type.
template <class Wide>
struct Widened {
  template <class T>
  Widened(const T* matrix, int rows, int columns, int given_pitch) {
    if constexpr (std::is_same_v<T, Wide>) {
      first = matrix;
      pitch = given_pitch;
    } else {
      copy.resize(size_t(rows) * columns);
      convert_matrix(rows, columns, matrix, given_pitch, copy.data(), rows);
      first = copy.data();
      pitch = std::max(rows, 1);
    }
  }

  std::vector<Wide> copy;
  const Wide* first;
  int pitch;
};

template <class T>
bool is_zero(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value == 0;
  } else {
    return value.x == 0 && value.y == 0;
  }
}

template <class In, class Out, class Scale, class Wide>
void multiply(Cpu& cpu, const Product& p) {
  if (!p.m || !p.n || !p.count) return;
  auto alpha = convert<Wide>(p.alpha.read<Scale>(cpu)), beta = convert<Wide>(p.beta.read<Scale>(cpu));
  int k = is_zero(alpha) ? 0 : p.k;  // Then A and B need not be valid.
  int a_rows = p.op_a ? k : p.m, a_columns = p.op_a ? p.m : k;
  int b_rows = p.op_b ? p.n : k, b_columns = p.op_b ? k : p.n;
  auto as = p.a.as<const In>().reach(cpu, "A", p.count, a_rows, a_columns, p.lda);
  auto bs = p.b.as<const In>().reach(cpu, "B", p.count, b_rows, b_columns, p.ldb);
  auto cs = p.c.as<Out>().reach(cpu, "C", p.count, p.m, p.n, p.ldc);
  Blas<Wide> gemm("gemm");
  for_each_member(cpu, p.count, double(p.m) * p.n * (k + 1.0), [&](size_t i) {
    Widened<Wide> a(as[i], a_rows, a_columns, p.lda), b(bs[i], b_rows, b_columns, p.ldb), c(cs[i], p.m, p.n, p.ldc);
    gemm(p.op_a, p.op_b, p.m, p.n, k, alpha, a.first, a.pitch, b.first, b.pitch, beta, c.first, c.pitch);
    if constexpr (!std::is_same_v<Out, Wide>) convert_matrix(p.m, p.n, c.first, c.pitch, cs[i], p.ldc);
  });
}

/// The compute type with its choice of speed or strictness left out, which a CPU does not have.
cublasComputeType_t precision_of(cublasComputeType_t type) {
  switch (type) {
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUBLAS_COMPUTE_32I;
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUBLAS_COMPUTE_32F;
    default: return type;
  }
}

struct Form {
  cublasComputeType_t compute;
  cudaDataType in, out;
  size_t scalar_bytes;
  void (*multiply)(Cpu&, const Product&);
};

template <class In, class Out, class Scale, class Wide>
constexpr Form form(cublasComputeType_t compute, cudaDataType in, cudaDataType out) {
  return {compute, in, out, sizeof(Scale), multiply<In, Out, Scale, Wide>};
}

template <class T>
constexpr Form plain_form(cublasComputeType_t compute, cudaDataType type) {
  return form<T, T, T, T>(compute, type, type);
}

constexpr Form kForms[] = {
    plain_form<float>(CUBLAS_COMPUTE_32F, CUDA_R_32F),
    plain_form<double>(CUBLAS_COMPUTE_64F, CUDA_R_64F),
    plain_form<cuComplex>(CUBLAS_COMPUTE_32F, CUDA_C_32F),
    plain_form<cuDoubleComplex>(CUBLAS_COMPUTE_64F, CUDA_C_64F),
    form<__half, __half, __half, float>(CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F),
    form<__half, __half, float, float>(CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F),
    form<__half, float, float, float>(CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F),
    form<__nv_bfloat16, __nv_bfloat16, float, float>(CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF),
    form<__nv_bfloat16, float, float, float>(CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F),
    form<int8_t, float, float, float>(CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F),
    form<int8_t, int32_t, int32_t, double>(CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I),
};

/// Null if cuBLAS has no such form.
const Form* find_form(const Types& types) {
  const Form* found = std::ranges::find_if(kForms, [&](const Form& form) {
    return form.compute == precision_of(types.compute) && form.in == types.a && form.in == types.b &&
           form.out == types.c;
  });
  return found == std::end(kForms) ? nullptr : found;
}

template <class T>
constexpr Types kTypesOf = [] {
  cudaDataType type = std::is_same_v<T, __half>      ? CUDA_R_16F
                      : std::is_same_v<T, float>     ? CUDA_R_32F
                      : std::is_same_v<T, double>    ? CUDA_R_64F
                      : std::is_same_v<T, cuComplex> ? CUDA_C_32F
                                                     : CUDA_C_64F;
  bool is_double = type == CUDA_R_64F || type == CUDA_C_64F;
  return Types{type, type, type,
               type == CUDA_R_16F ? CUBLAS_COMPUTE_16F : (is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F)};
}();

cublasStatus_t submit(Call& call, const Types& types, const Product& p) {
  call.known(p.op_a).known(p.op_b).size("m", p.m).size("n", p.n).size("k", p.k).size("batchCount", p.count);
  call.leads("lda", p.lda, p.op_a ? p.k : p.m).leads("ldb", p.ldb, p.op_b ? p.n : p.k).leads("ldc", p.ldc, p.m);
  const Form* form = find_form(types);
  if (!form) call.refuse(CUBLAS_STATUS_NOT_SUPPORTED, "the types of A, B and C do not go with the compute type");
  return call.submit([=](Cpu& cpu) { form->multiply(cpu, p); });
}

template <class T>
Batch<const void> inputs(const T* const* pointers) {
  return reinterpret_cast<const void* const*>(pointers);
}

template <class T>
cublasStatus_t gemm(Call& call, Op op_a, Op op_b, int m, int n, int k, Scalar<T> alpha, const T* a, int lda, const T* b,
                    int ldb, Scalar<T> beta, T* c, int ldc) {
  return submit(call, kTypesOf<T>, {op_a, op_b, m, n, k, alpha, beta, a, b, c, lda, ldb, ldc});
}

template <class T>
cublasStatus_t gemm_batched(Call& call, Op op_a, Op op_b, int m, int n, int k, Scalar<T> alpha, const T* const* a,
                            int lda, const T* const* b, int ldb, Scalar<T> beta, T* const* c, int ldc, int count) {
  return submit(call, kTypesOf<T>,
                {op_a, op_b, m, n, k, alpha, beta, inputs(a), inputs(b), reinterpret_cast<void* const*>(c), lda, ldb,
                 ldc, count});
}

template <class T>
cublasStatus_t gemm_strided(Call& call, Op op_a, Op op_b, int m, int n, int k, Scalar<T> alpha, const T* a, int lda,
                            long long stride_a, const T* b, int ldb, long long stride_b, Scalar<T> beta, T* c, int ldc,
                            long long stride_c, int count) {
  Batch<const void> as(a, stride_a), bs(b, stride_b);
  return submit(call, kTypesOf<T>, {op_a, op_b, m, n, k, alpha, beta, as, bs, {c, stride_c}, lda, ldb, ldc, count});
}

cublasStatus_t sgemm_ex(Call& call, Op op_a, Op op_b, int m, int n, int k, Scalar<float> alpha, const void* a,
                        cudaDataType type_a, int lda, const void* b, cudaDataType type_b, int ldb, Scalar<float> beta,
                        void* c, cudaDataType type_c, int ldc) {
  if (type_c == CUDA_C_32F) call.refuse(CUBLAS_STATUS_NOT_SUPPORTED, "it takes no complex matrices");
  return submit(call, {type_a, type_b, type_c, CUBLAS_COMPUTE_32F},
                {op_a, op_b, m, n, k, alpha, beta, a, b, c, lda, ldb, ldc});
}

cublasStatus_t gemm_ex(Call& call, Op op_a, Op op_b, int m, int n, int k, Input alpha, const void* a,
                       cudaDataType type_a, int lda, const void* b, cudaDataType type_b, int ldb, Input beta, void* c,
                       cudaDataType type_c, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submit(call, {type_a, type_b, type_c, compute}, {op_a, op_b, m, n, k, alpha, beta, a, b, c, lda, ldb, ldc});
}

cublasStatus_t gemm_batched_ex(Call& call, Op op_a, Op op_b, int m, int n, int k, Input alpha, const void* const* a,
                               cudaDataType type_a, int lda, const void* const* b, cudaDataType type_b, int ldb,
                               Input beta, void* const* c, cudaDataType type_c, int ldc, int count,
                               cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submit(call, {type_a, type_b, type_c, compute},
                {op_a, op_b, m, n, k, alpha, beta, a, b, c, lda, ldb, ldc, count});
}

cublasStatus_t gemm_strided_ex(Call& call, Op op_a, Op op_b, int m, int n, int k, Input alpha, const void* a,
                               cudaDataType type_a, int lda, long long stride_a, const void* b, cudaDataType type_b,
                               int ldb, long long stride_b, Input beta, void* c, cudaDataType type_c, int ldc,
                               long long stride_c, int count, cublasComputeType_t compute, cublasGemmAlgo_t) {
  Batch<const void> as(a, stride_a), bs(b, stride_b);
  return submit(call, {type_a, type_b, type_c, compute},
                {op_a, op_b, m, n, k, alpha, beta, as, bs, {c, stride_c}, lda, ldb, ldc, count});
}

/// `alpha` or `beta`, whose size depends on the types.
Input scalar(cublasHandle_t handle, const void* pointer, const Types& types) {
  const Form* form = find_form(types);
  // The one form that only NVIDIA's library has, of complex 8-bit integers, scales by a complex float.
  size_t otherwise = types.a == CUDA_C_8I && types.c == CUDA_C_32F ? sizeof(cuComplex) : 0;
  return {handle ? *handle : cublasContext(), pointer, form ? form->scalar_bytes : otherwise};
}

}  // namespace

HEDDLE_ALL_ROUTINES(gemm_v2, 14, gemm)
HEDDLE_ALL_ROUTINES(gemmBatched, 15, gemm_batched)
HEDDLE_ALL_ROUTINES(gemmStridedBatched, 18, gemm_strided)
HEDDLE_ROUTINE(Hgemm, 14, gemm<__half>)
HEDDLE_ROUTINE(HgemmBatched, 15, gemm_batched<__half>)
HEDDLE_ROUTINE(HgemmStridedBatched, 18, gemm_strided<__half>)
HEDDLE_ROUTINE(SgemmEx, 17, sgemm_ex)

extern "C" {

cublasStatus_t cublasGemmEx(cublasHandle_t handle, Op transa, Op transb, int m, int n, int k, const void* alpha,
                            const void* A, cudaDataType Atype, int lda, const void* B, cudaDataType Btype, int ldb,
                            const void* beta, void* C, cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t algo) {
  Types types{Atype, Btype, Ctype, computeType};
  return run("cublasGemmEx", gemm_ex, handle, transa, transb, m, n, k, scalar(handle, alpha, types), A, Atype, lda, B,
             Btype, ldb, scalar(handle, beta, types), C, Ctype, ldc, computeType, algo);
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, Op transa, Op transb, int m, int n, int k, const void* alpha,
                                   const void* const A[], cudaDataType Atype, int lda, const void* const B[],
                                   cudaDataType Btype, int ldb, const void* beta, void* const C[], cudaDataType Ctype,
                                   int ldc, int batchCount, cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
  Types types{Atype, Btype, Ctype, computeType};
  return run("cublasGemmBatchedEx", gemm_batched_ex, handle, transa, transb, m, n, k, scalar(handle, alpha, types), A,
             Atype, lda, B, Btype, ldb, scalar(handle, beta, types), C, Ctype, ldc, batchCount, computeType, algo);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, Op transa, Op transb, int m, int n, int k,
                                          const void* alpha, const void* A, cudaDataType Atype, int lda,
                                          long long strideA, const void* B, cudaDataType Btype, int ldb,
                                          long long strideB, const void* beta, void* C, cudaDataType Ctype, int ldc,
                                          long long strideC, int batchCount, cublasComputeType_t computeType,
                                          cublasGemmAlgo_t algo) {
  Types types{Atype, Btype, Ctype, computeType};
  return run("cublasGemmStridedBatchedEx", gemm_strided_ex, handle, transa, transb, m, n, k,
             scalar(handle, alpha, types), A, Atype, lda, strideA, B, Btype, ldb, strideB, scalar(handle, beta, types),
             C, Ctype, ldc, strideC, batchCount, computeType, algo);
}

}  // extern "C"
}  // namespace heddle::cublas
