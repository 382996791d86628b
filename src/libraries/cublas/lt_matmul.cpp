// D = epilogue(alpha op(A) op(B) + beta C), computed in float, or in double if D is.
#include <cmath>

#include "libraries/cublas/lt.h"

namespace heddle::cublas {
namespace {

constexpr int kAuxiliaryBit = CUBLASLT_EPILOGUE_GELU_AUX ^ CUBLASLT_EPILOGUE_GELU;

/// Calls `body` with a value of the type.
template <class Body>
void with_type(int64_t type, Body body) {
  if (type == CUDA_R_16F) body(__half());
  if (type == CUDA_R_16BF) body(__nv_bfloat16());
  if (type == CUDA_R_32F) body(float());
  if (type == CUDA_R_64F) body(double());
}

/// A batch of matrices as they lie in memory, column by column. One that is stored by rows is its transpose.
struct Stored {
  const char* name;
  const void* first;
  int64_t type, rows, columns, pitch, batch_stride;
  bool is_transposed = false;

  template <class T>
  T* reach(Cpu& cpu, int64_t member) const {
    return cpu.reach(name, static_cast<T*>(const_cast<void*>(first)) + member * batch_stride, rows, columns, pitch);
  }

  /// Calls `body(element, index)` for each, where the index is that in a dense matrix of the shape that is meant.
  template <bool Writes, class Body>
  void for_each(Cpu& cpu, int64_t member, Body body) const {
    with_type(type, [&]<class T>(T) {
      auto* elements = reach<std::conditional_t<Writes, T, const T>>(cpu, member);
      cpu.parallel_for(columns, (1 << 14) / (rows + 1) + 1, [&](size_t begin, size_t end) {
        for (size_t column = begin; column < end; ++column)
          for (size_t row = 0; row < size_t(rows); ++row)
            body(elements[column * pitch + row], is_transposed ? row * columns + column : column * rows + row);
      });
    });
  }

  template <class Wide>
  std::vector<Wide> read(Cpu& cpu, int64_t member) const {
    std::vector<Wide> values(rows * columns);
    for_each<false>(cpu, member, [&](auto element, size_t index) { values[index] = Wide(element); });
    return values;
  }

  template <class Wide>
  void write(Cpu& cpu, int64_t member, const std::vector<Wide>& values) const {
    for_each<true>(cpu, member, [&]<class T>(T& element, size_t index) { element = T(values[index]); });
  }

  int64_t meant_rows() const { return is_transposed ? columns : rows; }
  int64_t meant_columns() const { return is_transposed ? rows : columns; }
};

Stored stored(const char* name, const Matmul::Operand& operand, bool is_transposed = false) {
  const Descriptor& layout = operand.layout;
  Stored matrix{name,
                operand.first,
                layout[CUBLASLT_MATRIX_LAYOUT_TYPE],
                layout[CUBLASLT_MATRIX_LAYOUT_ROWS],
                layout[CUBLASLT_MATRIX_LAYOUT_COLS],
                layout[CUBLASLT_MATRIX_LAYOUT_LD],
                layout[CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET]};
  bool by_rows = layout[CUBLASLT_MATRIX_LAYOUT_ORDER] == CUBLASLT_ORDER_ROW;
  if (by_rows) std::swap(matrix.rows, matrix.columns);
  matrix.is_transposed = by_rows != is_transposed;
  return matrix;
}

/// A or B as BLAS takes it: in place if it has the right type.
template <class Wide>
struct Factor {
  Factor(Cpu& cpu, const Stored& matrix, int64_t member) {
    if (element_bytes(matrix.type) == sizeof(Wide)) {
      first = matrix.reach<const Wide>(cpu, member);
      pitch = int(matrix.pitch);
      op = matrix.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    } else {
      copy = matrix.read<Wide>(cpu, member);
      first = copy.data();
      pitch = std::max(int(matrix.meant_rows()), 1);
    }
  }

  std::vector<Wide> copy;
  const Wide* first;
  int pitch;
  Op op = CUBLAS_OP_N;
};

// GELU in its approximation by tanh, as cuBLASLt documents it.
constexpr float kGeluScale = 0.7978845608F, kGeluCubic = 0.044715F;

template <class Wide>
Wide gelu_tanh(Wide x) {
  return std::tanh(kGeluScale * (x + kGeluCubic * x * x * x));
}

template <class Wide>
Wide gelu_slope(Wide x) {
  Wide t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * kGeluScale * (1 + 3 * kGeluCubic * x * x)) / 2;
}

struct Job {
  Stored a, b, c, d, bias, auxiliary;
  Input alpha, beta;
  int64_t scale_type, epilogue, count;

  template <class Wide>
  void run_member(Cpu& cpu, int64_t member) const {
    int m = int(a.meant_rows()), k = int(a.meant_columns()), n = int(b.meant_columns());
    Wide scale = 0, kept = 0;
    with_type(scale_type, [&]<class T>(T) { scale = Wide(alpha.read<T>(cpu)), kept = Wide(beta.read<T>(cpu)); });
    std::vector<Wide> sums = kept == 0 ? std::vector<Wide>(size_t(m) * n) : c.read<Wide>(cpu, member);
    Factor<Wide> left(cpu, a, member), right(cpu, b, member);
    Blas<Wide>("gemm")(left.op, right.op, m, n, k, scale, left.first, left.pitch, right.first, right.pitch, kept,
                       sums.data(), m);

    auto change_each = [&](auto change) {
      cpu.parallel_for(n, (1 << 12) / m + 1, [&](size_t begin, size_t end) {
        for (size_t column = begin; column < end; ++column)
          for (size_t row = 0, index = column * m; row < size_t(m); ++row, ++index) change(sums[index], row, index);
      });
    };
    if (epilogue & CUBLASLT_EPILOGUE_BIAS) {
      std::vector<Wide> offsets = bias.read<Wide>(cpu, member);
      change_each([&](Wide& x, size_t row, size_t) { x += offsets[row]; });
    }
    if (epilogue == CUBLASLT_EPILOGUE_DGELU) {
      std::vector<Wide> inputs = auxiliary.read<Wide>(cpu, member);
      change_each([&](Wide& x, size_t, size_t index) { x *= gelu_slope(inputs[index]); });
    } else if (epilogue & kAuxiliaryBit) {
      auxiliary.write(cpu, member, sums);
    }
    if (epilogue & CUBLASLT_EPILOGUE_RELU) change_each([](Wide& x, size_t, size_t) { x = std::max<Wide>(x, 0); });
    if (epilogue & CUBLASLT_EPILOGUE_GELU) change_each([](Wide& x, size_t, size_t) { x *= (1 + gelu_tanh(x)) / 2; });
    if (epilogue >= CUBLASLT_EPILOGUE_BGRADA) {
      bool of_a = epilogue == CUBLASLT_EPILOGUE_BGRADA;
      std::vector<Wide> terms = (of_a ? a : b).read<Wide>(cpu, member), totals(bias.rows);
      for (size_t i = 0; i < terms.size(); ++i) totals[of_a ? i % m : i / k] += terms[i];
      bias.write(cpu, member, totals);
    }
    d.write(cpu, member, sums);
  }
};

bool is_known_epilogue(int64_t epilogue) {
  int64_t activation = epilogue & ~CUBLASLT_EPILOGUE_BIAS;
  return activation == CUBLASLT_EPILOGUE_RELU || (activation & ~kAuxiliaryBit) == CUBLASLT_EPILOGUE_GELU ||
         epilogue == CUBLASLT_EPILOGUE_DEFAULT || epilogue == CUBLASLT_EPILOGUE_BIAS ||
         epilogue == CUBLASLT_EPILOGUE_DGELU || epilogue == CUBLASLT_EPILOGUE_BGRADA ||
         epilogue == CUBLASLT_EPILOGUE_BGRADB;
}

}  // namespace

size_t element_bytes(int64_t type) {
  size_t bytes = 0;
  with_type(type, [&](auto value) { bytes = sizeof value; });
  return bytes;
}

cublasStatus_t submit_matmul(Call& call, const Matmul& matmul) {
  const Descriptor& how = matmul.how;
  Stored a = stored("A", matmul.a, how[CUBLASLT_MATMUL_DESC_TRANSA]), c = stored("C", matmul.c);
  Stored b = stored("B", matmul.b, how[CUBLASLT_MATMUL_DESC_TRANSB]), d = stored("D", matmul.d);
  int64_t m = d.meant_rows(), n = d.meant_columns(), epilogue = how[CUBLASLT_MATMUL_DESC_EPILOGUE];
  int64_t bias_type = how[CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE], scale_type = how[CUBLASLT_MATMUL_DESC_SCALE_TYPE];
  auto pointer = [&](int name) { return reinterpret_cast<const void*>(how[name]); };
  Stored bias{"bias",
              pointer(CUBLASLT_MATMUL_DESC_BIAS_POINTER),
              bias_type < 0 ? d.type : bias_type,
              epilogue == CUBLASLT_EPILOGUE_BGRADB ? n : m,
              1,
              0,
              how[CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE]};
  Stored auxiliary{"the auxiliary matrix",
                   pointer(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER),
                   d.type,
                   m,
                   n,
                   how[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD],
                   how[CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE]};
  int64_t count = matmul.d.layout[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT];

  call.size("the batch count", int(count));
  for (const Stored& matrix : {a, b, c, d}) {
    call.at_least("a size", std::min(matrix.rows, matrix.columns), 0);
    call.at_least("ld", matrix.pitch, std::max<int64_t>(matrix.rows, 1));
    if (std::max(matrix.pitch, matrix.columns) > INT_MAX)
      call.refuse(CUBLAS_STATUS_NOT_SUPPORTED, "a size needs more than 31 bits");
  }
  if (epilogue & kAuxiliaryBit) call.at_least("the auxiliary ld", auxiliary.pitch, m);
  if (a.meant_rows() != m || b.meant_columns() != n || a.meant_columns() != b.meant_rows() || c.meant_rows() != m ||
      c.meant_columns() != n)
    call.refuse(CUBLAS_STATUS_INVALID_VALUE, "the shapes of its matrices do not agree");
  for (int64_t type : {a.type, b.type, c.type, d.type, bias.type, scale_type})
    if (!element_bytes(type))
      call.refuse(CUBLAS_STATUS_NOT_SUPPORTED, "on a CPU it takes only real floating-point types of 16 to 64 bits");
  for (const Matmul::Operand* operand : {&matmul.a, &matmul.b, &matmul.c, &matmul.d})
    if (uint64_t(operand->layout[CUBLASLT_MATRIX_LAYOUT_ORDER]) > CUBLASLT_ORDER_ROW)
      call.refuse(CUBLAS_STATUS_NOT_SUPPORTED, "on a CPU a matrix must be stored by rows or by columns");
  if (!is_known_epilogue(epilogue) || (d.is_transposed && epilogue != CUBLASLT_EPILOGUE_DEFAULT))
    call.refuse(CUBLAS_STATUS_NOT_SUPPORTED, "its epilogue is unknown, or D is stored by rows and has one");

  return call.submit(
      [=, job = Job{a, b, c, d, bias, auxiliary, matmul.alpha, matmul.beta, scale_type, epilogue, count}](Cpu& cpu) {
        for (int64_t member = 0; m && n && member < job.count; ++member)
          job.d.type == CUDA_R_64F ? job.run_member<double>(cpu, member) : job.run_member<float>(cpu, member);
      });
}

}  // namespace heddle::cublas
