// D = epilogue(alpha op(A) op(B) + beta C), computed in float, or in double for doubles and integers.
#include <algorithm>
#include <climits>
#include <cmath>

#include "libraries/cublas/lt.h"

namespace heddle::cublas {
namespace {

// The bits of an epilogue.
constexpr int kAuxiliary = CUBLASLT_EPILOGUE_GELU_AUX ^ CUBLASLT_EPILOGUE_GELU;
constexpr int kReluSlope = CUBLASLT_EPILOGUE_DRELU ^ kAuxiliary, kGeluSlope = CUBLASLT_EPILOGUE_DGELU ^ kAuxiliary;
constexpr int kSumsOfD = CUBLASLT_EPILOGUE_DGELU_BGRAD ^ CUBLASLT_EPILOGUE_DGELU;
constexpr int kSums = kSumsOfD | CUBLASLT_EPILOGUE_BGRADA | CUBLASLT_EPILOGUE_BGRADB;
constexpr int kEpilogues[] = {1, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512};

/// A batch of matrices. One that is stored by rows is stored as its transpose.
struct Matrix {
  Matrix(Call& c, const char* name, const Word& first, int64_t operation = CUBLAS_OP_N) {
    Attributes layout = c.object<cublasLtMatrixLayoutOpaque_t>("a layout");
    int64_t order = layout[CUBLASLT_MATRIX_LAYOUT_ORDER], type = layout[CUBLASLT_MATRIX_LAYOUT_TYPE];
    stored = in_memory(name, first.as<int64_t>(), cudaDataType(type & kUntyped), layout[CUBLASLT_MATRIX_LAYOUT_ROWS],
                       !first.is_const);
    stored.columns = layout[CUBLASLT_MATRIX_LAYOUT_COLS], stored.pitch = layout[CUBLASLT_MATRIX_LAYOUT_LD];
    stored.stride = layout[CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET];
    stored.by_pointers = layout[CUBLASLT_MATRIX_LAYOUT_BATCH_MODE] == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
    count = layout[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT];
    if (order == CUBLASLT_ORDER_ROW) std::swap(stored.rows, stored.columns);
    is_transposed = (order == CUBLASLT_ORDER_ROW) != (operation != CUBLAS_OP_N);
    is_conjugated = operation == CUBLAS_OP_C && is_complex(stored.type);
    if (uint64_t(order) > CUBLASLT_ORDER_ROW || layout[CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET])
      c.unsupported("on a CPU a matrix must be stored by rows or by columns, in one plane");
    if (!bytes_of(stored.type)) c.unsupported("it does not take the data type " + std::to_string(type) + " on a CPU");
    c.require(uint64_t(operation) <= CUBLAS_OP_C, "an operation is unknown");
    c.require(stored.rows >= 0 && stored.columns >= 0 && count >= 0, "a size is negative");
    c.require(stored.pitch >= std::max<int64_t>(stored.rows, 1), "a leading dimension is too small");
    if (std::max(stored.pitch, stored.columns) > INT_MAX) c.unsupported("on a CPU, a size must fit in 31 bits");
  }

  int64_t rows() const { return is_transposed ? stored.columns : stored.rows; }
  int64_t columns() const { return is_transposed ? stored.rows : stored.columns; }
  /// For gemm. R, which only conjugates, is OpenBLAS's.
  char letter(bool flipped) const { return "NTRC"[(is_transposed != flipped) + 2 * is_conjugated]; }
  template <class T>
  T& at(const View& view, int64_t row, int64_t column) const {
    return is_transposed ? view.at<T>(column, row) : view.at<T>(row, column);
  }

  Operand stored;
  int64_t count;
  bool is_transposed, is_conjugated;
};

void check(Call& call, const Attributes& how, const Matrix& a, const Matrix& b, const Matrix& c, const Matrix& d) {
  call.require(a.rows() == d.rows() && b.columns() == d.columns() && a.columns() == b.rows() && c.rows() == d.rows() &&
                   c.columns() == d.columns(),
               "the shapes of its matrices do not agree");
  auto scale = cudaDataType(how[CUBLASLT_MATMUL_DESC_SCALE_TYPE] & kUntyped);
  cublasComputeType_t precision = precision_of(how[CUBLASLT_MATMUL_DESC_COMPUTE_TYPE]);
  bool fits = bytes_of(scale) && (precision == CUBLAS_COMPUTE_16F) == (scale == CUDA_R_16F) &&
              (a.stored.type == b.stored.type || bytes_of(a.stored.type) == 1);
  for (cudaDataType type : {a.stored.type, b.stored.type, c.stored.type, d.stored.type, scale})
    fits &= is_complex(type) == is_complex(scale) && is_double(type) == (precision == CUBLAS_COMPUTE_64F);
  if (!fits) call.unsupported("the types of its matrices and scalars do not go with the compute type");
  int64_t epilogue = how[CUBLASLT_MATMUL_DESC_EPILOGUE];
  if (!std::ranges::count(kEpilogues, epilogue) ||
      (epilogue != CUBLASLT_EPILOGUE_DEFAULT && (d.is_transposed || is_complex(scale))))
    call.unsupported("its epilogue is unknown, or D has one and is complex or stored by rows");
  if (how[CUBLASLT_MATMUL_DESC_TRANSC] || how[CUBLASLT_MATMUL_DESC_FILL_MODE] != CUBLAS_FILL_MODE_FULL)
    call.unsupported("C cannot be transposed, and D must be filled in full");
  for (int mode = CUBLASLT_MATMUL_DESC_A_SCALE_MODE; mode <= CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE; ++mode)
    if (how[mode] &&
        (mode > CUBLASLT_MATMUL_DESC_B_SCALE_MODE || how[mode] != CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F))
      call.unsupported("a CPU has no scales for blocks of a matrix");
}

// GELU in its approximation by tanh, as cuBLASLt documents it.
constexpr float kGeluScale = 0.7978845608F, kGeluCubic = 0.044715F;

template <class T>
T gelu_tanh(T x) {
  return std::tanh(kGeluScale * (x + kGeluCubic * x * x * x));
}

template <class T>
T gelu_slope(T x) {
  T t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * kGeluScale * (1 + 3 * kGeluCubic * x * x)) / 2;
}

struct Product {
  enum Place {
    kAlpha,
    kA,
    kB,
    kBeta,
    kC,
    kD,
    kBias,
    kAux,
    kScaleA,
    kScaleB,
    kScaleC,
    kScaleD,
    kScaleAux,
    kLargestD,
    kLargestAux
  };

  Matrix a, b, c, d;
  int64_t epilogue;

  /// `body(element of D, row, column)`
  template <class T, class Body>
  void for_each(Cpu& cpu, const View& out, Body body) const {
    cpu.parallel_for(d.columns(), grain_for(4.0 * d.rows()), [&](int64_t begin, int64_t end) {
      for (int64_t column = begin; column < end; ++column)
        for (int64_t row = 0, rows = d.rows(); row < rows; ++row) body(d.at<T>(out, row, column), row, column);
    });
  }

  /// A scale is absent, a number, or a vector.
  template <class T>
  static T scale(const View& view, int64_t index = 0) {
    return !view.data ? T(1) : view.as<T>()[view.rows > 1 ? index : 0];
  }

  template <class T>
  void multiply(Cpu& cpu, const View* v) const {
    bool is_plain = v[kAlpha].rows == 1 && !v[kScaleA].data && !v[kScaleB].data && !v[kScaleC].data;
    T alpha = is_plain ? scale<T>(v[kAlpha]) : T(1), beta = is_plain ? scale<T>(v[kBeta]) : T(0);
    bool adds_c = v[kBeta].rows > 1 || scale<T>(v[kBeta]) != T(0);
    Temporary apart(v[kD].type, is_plain ? 0 : v[kD].rows, v[kD].columns);
    const View& sums = is_plain ? v[kD] : apart;
    if (is_plain && adds_c && v[kC].data != v[kD].data)
      for_each<T>(cpu, v[kD], [&](T& x, int64_t i, int64_t j) { x = c.at<T>(v[kC], i, j); });
    bool flips = d.is_transposed;
    const View &left = v[flips ? kB : kA], &right = v[flips ? kA : kB];
    Fortran(sums.type,
            "gemm")({(flips ? b : a).letter(flips), (flips ? a : b).letter(flips), sums.rows, sums.columns, a.columns(),
                     &alpha, left.data, left.pitch, right.data, right.pitch, &beta, sums.data, sums.pitch});
    if (is_plain) return;
    for_each<T>(cpu, v[kD], [&](T& x, int64_t i, int64_t j) {
      T kept = adds_c ? scale<T>(v[kBeta], i) * scale<T>(v[kScaleC]) * c.at<T>(v[kC], i, j) : T(0);
      x = scale<T>(v[kAlpha], i) * scale<T>(v[kScaleA], i) * scale<T>(v[kScaleB], j) * d.at<T>(sums, i, j) + kept;
    });
  }

  /// Notes the largest size in a matrix, and then scales it.
  template <class T>
  static void narrow(const View& matrix, const View& factor, const View& largest) {
    if (!factor.data && !largest.data) return;
    T most = 0;
    for (int64_t j = 0; j < matrix.columns; ++j)
      for (int64_t i = 0; i < matrix.rows; ++i)
        most = std::max(most, std::abs(matrix.at<T>(i, j))), matrix.at<T>(i, j) *= scale<T>(factor);
    if (largest.data) *largest.as<T>() = most;
  }

  template <class T>
  void finish(Cpu& cpu, const View* v) const {
    const View &out = v[kD], &aux = v[kAux], &bias = v[kBias];
    auto when = [&](int bits, auto change) {
      if ((epilogue & bits) == bits) for_each<T>(cpu, out, change);
    };
    when(CUBLASLT_EPILOGUE_BIAS, [&](T& x, int64_t i, int64_t) { x += bias.at<T>(i, 0); });
    when(CUBLASLT_EPILOGUE_GELU_AUX, [&](T& x, int64_t i, int64_t j) { aux.at<T>(i, j) = x; });
    when(CUBLASLT_EPILOGUE_GELU, [](T& x, int64_t, int64_t) { x *= (1 + gelu_tanh(x)) / 2; });
    when(kGeluSlope, [&](T& x, int64_t i, int64_t j) { x *= gelu_slope(aux.at<T>(i, j)); });
    when(CUBLASLT_EPILOGUE_RELU_AUX, [&](T& x, int64_t i, int64_t j) {
      auto& bits = aux.at<uint8_t>(i / 8, j);
      bits = (i % 8 ? bits : 0) | (x > 0) << i % 8;
    });
    when(CUBLASLT_EPILOGUE_RELU, [](T& x, int64_t, int64_t) { x = std::max<T>(x, 0); });
    when(kReluSlope, [&](T& x, int64_t i, int64_t j) { x = aux.at<uint8_t>(i / 8, j) >> i % 8 & 1 ? x : 0; });
    if (epilogue & kSums) {
      bool of_a = epilogue == CUBLASLT_EPILOGUE_BGRADA, of_d = epilogue & kSumsOfD;
      std::fill_n(bias.as<T>(), bias.rows, 0);
      for (int64_t j = 0; j < (of_d ? d : a).columns(); ++j)
        for (int64_t i = 0; i < bias.rows; ++i)
          bias.at<T>(i, 0) += of_d ? out.at<T>(i, j) : of_a ? a.at<T>(v[kA], i, j) : b.at<T>(v[kB], j, i);
    }
    if ((epilogue & CUBLASLT_EPILOGUE_GELU) && aux.data) narrow<T>(aux, v[kScaleAux], v[kLargestAux]);
    narrow<T>(out, v[kScaleD], v[kLargestD]);
  }
};

/// `alpha` or `beta`, which some pointer modes make a vector with an element for each row of D.
Operand scalar(Call& c, const Attributes& how, bool is_alpha, int64_t rows) {
  int64_t mode = how[CUBLASLT_MATMUL_DESC_POINTER_MODE];
  auto type = cudaDataType(how[CUBLASLT_MATMUL_DESC_SCALE_TYPE]);
  c.require(uint64_t(mode) <= CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST, "its pointer mode is unknown");
  if (mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR || (is_alpha && mode > CUBLASLT_POINTER_MODE_DEVICE_VECTOR)) {
    Operand vector = c.array(is_alpha ? "alpha" : "beta", rows, type);
    if (is_alpha) vector.stride = how[CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE];
    return vector;
  }
  c.set_scalars_on_device(mode == CUBLASLT_POINTER_MODE_DEVICE);
  if (mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO) return c.scalar(type);
  Operand zero = c.array("beta", 1, type);
  zero.place = Operand::Place::Copy, zero.is_scalar = true;
  return zero;
}

/// The operands from `kBias` on.
void add_extras(Call& c, const Attributes& how, const Product& p, std::vector<Operand>& operands) {
  auto type_or = [&](int name, cudaDataType otherwise) {
    return how[name] < 0 ? otherwise : Call(c.library(), c.name(), std::array{Word(how[name])}).data_type();
  };
  cudaDataType out = p.d.stored.type;
  bool has_bias = p.epilogue & (kSums | CUBLASLT_EPILOGUE_BIAS), is_narrow = bytes_of(out) == 1;
  cudaDataType usual_bias = out == CUDA_R_8I ? CUDA_R_32F
                            : is_narrow      ? p.c.stored.type
                            : out == CUDA_R_32F && bytes_of(p.a.stored.type) == 1 && p.a.stored.type != CUDA_R_8I
                                ? CUDA_R_16BF
                                : out;
  Operand bias = in_memory(
      "bias", how[CUBLASLT_MATMUL_DESC_BIAS_POINTER], type_or(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, usual_bias),
      has_bias * (p.epilogue == CUBLASLT_EPILOGUE_BGRADB ? p.d.columns() : p.d.rows()), p.epilogue & kSums);
  bias.stride = how[CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE];
  c.require(bias.first || !has_bias, "its epilogue needs a pointer to the bias");

  Operand aux = in_memory("the auxiliary matrix", how[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER],
                          type_or(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, out),
                          p.epilogue & kAuxiliary ? p.d.rows() : 0, !(p.epilogue & (kReluSlope | kGeluSlope)));
  aux.columns = p.d.columns(), aux.pitch = how[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD];
  aux.stride = how[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE];
  c.require(!aux.rows || (aux.first && aux.pitch >= aux.rows), "its epilogue needs an auxiliary matrix as large as D");
  if (aux.rows && (p.epilogue & (CUBLASLT_EPILOGUE_RELU | kReluSlope))) {
    c.require(aux.pitch % 128 == 0, "the leading dimension of ReLU's mask must be a multiple of 128 bits");
    aux.type = aux.seen_as = CUDA_R_8U, aux.rows = (aux.rows + 7) / 8, aux.pitch /= 8, aux.stride /= 8;
  }
  operands.insert(operands.end(), {bias, aux});

  auto number = [&](int name, int64_t count = 1, bool is_written = false) {
    Operand scale = in_memory("a scale or a maximum", how[name], CUDA_R_32F, count, is_written).optional();
    operands.push_back(std::move(scale).as(c.type()));
  };
  number(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, how[CUBLASLT_MATMUL_DESC_A_SCALE_MODE] ? p.d.rows() : 1);
  number(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, how[CUBLASLT_MATMUL_DESC_B_SCALE_MODE] ? p.d.columns() : 1);
  number(CUBLASLT_MATMUL_DESC_C_SCALE_POINTER);
  number(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER);
  number(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER);
  number(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, 1, true);
  number(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, 1, true);
}

Matrix next_matrix(Call& c, const char* name, int64_t operation = CUBLAS_OP_N) {
  return {c, name, c.next(), operation};
}

}  // namespace

void check_product(Call& c) {
  Attributes how = c.object<cublasLtMatmulDescOpaque_t>("the descriptor");
  Matrix a(c, "A", 0, how[CUBLASLT_MATMUL_DESC_TRANSA]), b(c, "B", 0, how[CUBLASLT_MATMUL_DESC_TRANSB]);
  Matrix added(c, "C", 0), out(c, "D", 0);
  check(c, how, a, b, added, out);
}

void matmul(Call& c) {
  Attributes how = c.object<cublasLtMatmulDescOpaque_t>("the descriptor");
  auto rows = [layout = c.from_end(5).as<cublasLtMatrixLayout_t>()] {
    return layout ? Attributes(*layout)[CUBLASLT_MATRIX_LAYOUT_ROWS] : 0;
  }();
  Operand alpha = scalar(c, how, true, rows);
  Matrix a = next_matrix(c, "A", how[CUBLASLT_MATMUL_DESC_TRANSA]),
         b = next_matrix(c, "B", how[CUBLASLT_MATMUL_DESC_TRANSB]);
  Operand beta = scalar(c, how, false, rows);
  Product p{a, b, next_matrix(c, "C"), next_matrix(c, "D"), how[CUBLASLT_MATMUL_DESC_EPILOGUE]};
  check(c, how, p.a, p.b, p.c, p.d);
  bool has_integers = precision_of(how[CUBLASLT_MATMUL_DESC_COMPUTE_TYPE]) == CUBLAS_COMPUTE_32I;
  c.compute_in(has_integers ? CUDA_R_64F : widened(p.d.stored.type));
  c.set_batch(p.d.count);
  if (p.d.stored.is_empty()) return;
  std::vector<Operand> operands{alpha, a.stored, b.stored, beta, p.c.stored, p.d.stored};
  operands[Product::kC].is_scaled = beta.is_scalar;
  add_extras(c, how, p, operands);
  c.submit(operands, [p](Cpu& cpu, const View* v) {
    with_blas_type(v[Product::kD].type, [&]<class T>(T) {
      p.multiply<T>(cpu, v);
      if constexpr (std::is_floating_point_v<T>) p.finish<T>(cpu, v);
    });
  });
}

/// C = alpha op(A) + beta op(B), in any types and orders.
void transform(Call& c) {
  Attributes how = c.object<cublasLtMatrixTransformDescOpaque_t>("the descriptor");
  auto scale = cudaDataType(how[CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE] & kUntyped);
  int64_t mode = how[CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE];
  if (!bytes_of(scale) || uint64_t(mode) > CUBLASLT_POINTER_MODE_DEVICE)
    c.unsupported("its scale type is unknown, or its scalars are vectors");
  c.set_scalars_on_device(mode);
  std::vector<Operand> operands;
  std::vector<Matrix> terms;
  for (int operation : {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB}) {
    // A term that has no scalar or no layout is left out.
    std::span<const Word> term = c.words().subspan(operation == CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA ? 2 : 5);
    if (!term[0].bits || !term[2].bits) {
      c.skip(3);
      continue;
    }
    operands.push_back(c.scalar(scale));
    operands.push_back(Operand(terms.emplace_back(next_matrix(c, "A or B", how[operation])).stored).scaled());
  }
  Matrix out = next_matrix(c, "C");
  operands.push_back(out.stored);
  for (const Matrix& term : terms)
    c.require(term.rows() == out.rows() && term.columns() == out.columns(), "the shapes of its matrices do not agree");
  for (Operand& operand : operands)
    operand.seen_as = blas_type(is_complex(scale), is_double(scale) || scale == CUDA_R_32I);
  c.set_batch(out.count);
  c.submit(operands, [=](Cpu&, const View* v) {
    with_blas_type(v->type, [&]<class T>(T zero) {
      for (int64_t j = 0; j < out.columns(); ++j)
        for (int64_t i = 0; i < out.rows(); ++i) {
          T sum = zero;
          for (size_t k = 0; k < terms.size(); ++k)
            sum += *v[2 * k].as<T>() * conjugate_if(terms[k].is_conjugated, terms[k].at<T>(v[2 * k + 1], i, j));
          out.at<T>(v[2 * terms.size()], i, j) = sum;
        }
    });
  });
}

}  // namespace heddle::cublas
