// The general matrix product, in all its forms. Types that BLAS lacks are widened, and the result is rounded once.
#include <algorithm>

#include "libraries/cublas/cublas.h"

namespace heddle::cublas {
namespace {

struct Form {
  cublasComputeType_t compute;
  cudaDataType in, out, scale;
};

constexpr Form kForms[] = {
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_8I, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
};

constexpr size_t kPlaceOfAlpha = 6;

/// The type of alpha and beta, for a function that is told the types of its matrices.
cudaDataType scale_type(const Call& c, int64_t compute_type) {
  std::vector<uint64_t> types;
  for (const Word& word : c.words())
    if (word.kind == Word::Kind::DataType) types.push_back(word.bits);
  cudaDataType declared = c.words()[kPlaceOfAlpha].type();
  if (types.empty()) return declared;
  for (const Form& form : kForms)
    if (types[0] == form.in && types[1] == form.in && types[2] == form.out &&
        (declared == kUntyped ? form.compute == precision_of(compute_type) : form.scale == declared))
      return form.scale;
  c.unsupported("the types of A, B and C do not go with the compute type");
}

}  // namespace

cublasComputeType_t precision_of(int64_t compute_type) {
  switch (compute_type) {
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUBLAS_COMPUTE_16F;
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUBLAS_COMPUTE_32I;
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT: return CUBLAS_COMPUTE_64F;
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUBLAS_COMPUTE_32F;
    default: return cublasComputeType_t(compute_type);
  }
}

void gemm(Call& c) {
  char op_a = c.operation(), op_b = c.operation();
  int64_t m = c.size("m"), n = c.size("n"), k = c.size("k");
  cudaDataType scale = scale_type(c, c.from_end(2).as<int64_t>());
  if (scale == CUDA_R_32I) c.compute_in(CUDA_R_64F);  // Which holds the sums exactly.
  Operand alpha = c.scalar(scale), a = c.factor("A", op_a, m, k).scaled(), b = c.factor("B", op_b, k, n).scaled();
  if (scale == CUDA_R_32I && (a.pitch | b.pitch) % 4)
    c.unsupported("for integers, `lda` and `ldb` must be multiples of 4");
  c.fortran("gemm", {op_a, op_b, m, n, k, alpha, a, b, c.scalar(scale), c.matrix("C", m, n)});
}

/// Each group is a call of gemmBatched, whose arguments are its elements of the host's arrays.
void grouped_gemm(Call& c) {
  bool is_typed = c.is_named("Ex");
  if (c.handle().settings["PointerMode"]) c.unsupported("its scalars must be on the host");
  Word compute_type = c.from_end(1), sizes = c.from_end(1 + is_typed);
  cudaDataType scale = scale_type(c, compute_type.as<int64_t>());
  std::span<const Word> arrays = c.words().first(c.words().size() - 2 - is_typed).subspan(1);
  c.skip(arrays.size());
  int64_t groups = c.size("group_count"), members_before = 0;
  auto element = [&](const Word& array, int64_t index) {
    c.require(array.bits, "one of its arrays is null");
    return array.type() == CUDA_R_64I ? array.as<int64_t*>()[index] : array.as<int*>()[index];
  };
  for (int64_t group = 0; group < groups; ++group) {
    std::vector<Word> words{c.words()[0]};
    for (Word word : arrays) {
      bool has_integers = word.type() == CUDA_R_32I || word.type() == CUDA_R_64I;
      if (word.kind == Word::Kind::Pointers) word.bits += members_before * sizeof(void*);
      if (word.kind == Word::Kind::Pointer && !has_integers) word.bits += group * bytes_of(scale);
      words.push_back(has_integers ? element(word, group) : word);
    }
    words.insert(words.end(), {element(sizes, group), compute_type, CUBLAS_GEMM_DEFAULT});
    Call one(c.library(), c.name(), words);
    gemm(one);
    members_before += element(sizes, group);
  }
}

}  // namespace heddle::cublas
