// What cuBLAS adds to BLAS: sums and scalings of matrices, and the LU factors of a batch of small ones.
#include <cmath>

#include "libraries/cublas/routine.h"

namespace heddle::cublas {
namespace {

constexpr size_t kLeastElementsPerThread = 1 << 15;

/// Sets each element of C to `value(row, column)`, in tiles, so that a transposed operand stays in the cache.
template <class T, class Value>
void set_each(Cpu& cpu, int m, int n, T* c, int ldc, Value value) {
  constexpr size_t kTile = 32;
  T* out = cpu.reach("C", c, m, n, ldc);
  cpu.parallel_for(n, kLeastElementsPerThread / m + kTile, [&](size_t begin, size_t end) {
    for (size_t left = begin; left < end; left += kTile)
      for (size_t top = 0; top < size_t(m); top += kTile)
        for (size_t column = left; column < std::min(left + kTile, end); ++column)
          for (size_t row = top; row < std::min<size_t>(top + kTile, m); ++row)
            out[column * ldc + row] = value(row, column);
  });
}

template <class T>
cublasStatus_t geam(Call& call, Op op_a, Op op_b, int m, int n, Scalar<T> alpha, const T* a, int lda, Scalar<T> beta,
                    const T* b, int ldb, T* c, int ldc) {
  call.known(op_a).known(op_b).size("m", m).size("n", n);
  call.leads("lda", lda, op_a ? n : m).leads("ldb", ldb, op_b ? n : m).leads("ldc", ldc, m);
  if ((c == a && (op_a || lda != ldc)) || (c == b && (op_b || ldb != ldc)))
    call.refuse(CUBLAS_STATUS_INVALID_VALUE, "C may be A or B only if that has the same layout and is not transposed");
  return call.submit([=](Cpu& cpu) {
    if (!m || !n) return;
    // An operand that is scaled by zero need not be valid.
    auto term = [&](const char* operand, T scale, const T* first, Op op, int pitch) {
      const T* in = scale == 0 ? nullptr : cpu.reach(operand, first, op ? n : m, op ? m : n, pitch);
      return [=](size_t row, size_t column) {
        return in ? scale * in[op ? row * pitch + column : column * pitch + row] : 0;
      };
    };
    auto first = term("A", alpha(cpu), a, op_a, lda), second = term("B", beta(cpu), b, op_b, ldb);
    set_each(cpu, m, n, c, ldc, [&](size_t row, size_t column) { return first(row, column) + second(row, column); });
  });
}

template <class T>
cublasStatus_t dgmm(Call& call, Side side, int m, int n, const T* a, int lda, const T* x, int incx, T* c, int ldc) {
  return call.known(side).size("m", m).size("n", n).leads("lda", lda, m).leads("ldc", ldc, m).submit([=](Cpu& cpu) {
    if (!m || !n) return;
    int64_t length = side == CUBLAS_SIDE_LEFT ? m : n;
    const T* in = cpu.reach("A", a, m, n, lda);
    const T* scales = reach_vector(cpu, "x", x, int(length), incx) + (incx < 0 ? (1 - length) * incx : 0);
    set_each(cpu, m, n, c, ldc, [&](size_t row, size_t column) {
      return in[column * lda + row] * scales[int64_t(side == CUBLAS_SIDE_LEFT ? row : column) * incx];
    });
  });
}

/// Gives LAPACK's `info`. It is not LAPACK's routine because that always pivots; here `pivots` may be null.
template <class T>
int factor(int n, T* a, size_t pitch, int* pivots) {
  int first_zero = 0;
  for (int step = 0; step < n; ++step) {
    T* column = a + step * pitch;
    if (pivots) {
      auto best =
          std::max_element(column + step, column + n, [](T x, T y) { return std::abs(x) < std::abs(y); }) - column;
      pivots[step] = int(best) + 1;
      for (int other = 0; other < n; ++other) std::swap(a[other * pitch + step], a[other * pitch + best]);
    }
    if (column[step] == 0) {
      if (!first_zero) first_zero = step + 1;
      continue;
    }
    for (int row = step + 1; row < n; ++row) column[row] /= column[step];
    for (int later = step + 1; later < n; ++later) {
      T* other = a + later * pitch;
      for (int row = step + 1; row < n; ++row) other[row] -= column[row] * other[step];
    }
  }
  return first_zero;
}

template <class T>
void solve(const Blas<T>& trsm, Op op, int n, int columns, const T* factors, int lda, const int* pivots, T* b,
           int ldb) {
  auto exchange_rows = [&](int row) {
    int other = pivots ? pivots[row] - 1 : row;
    if (other < 0 || other >= n) return;
    for (size_t column = 0; column < size_t(columns); ++column)
      std::swap(b[column * ldb + row], b[column * ldb + other]);
  };
  auto divide = [&](bool by_lower) {
    trsm(CUBLAS_SIDE_LEFT, by_lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, op,
         by_lower ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, n, columns, T{1}, factors, lda, b, ldb);
  };
  for (int row = 0; !op && row < n; ++row) exchange_rows(row);
  divide(!op);
  divide(op);
  for (int row = n - 1; op && row >= 0; --row) exchange_rows(row);
}

/// Each member's pivots, or null for each if there are none.
template <class Int>
std::vector<Int*> reach_pivots(Cpu& cpu, Int* pivots, int n, int count) {
  return Batch<Int>(pivots, n).reach(cpu, "pivots", count, pivots ? n : 0, 1, 0);
}

template <class T>
cublasStatus_t getrf(Call& call, int n, T* const* a, int lda, int* pivots, int* info, int count) {
  return call.size("n", n).leads("lda", lda, n).size("batchCount", count).submit([=](Cpu& cpu) {
    auto as = Batch<T>(a).reach(cpu, "A", count, n, n, lda);
    auto orders = reach_pivots(cpu, pivots, n, count);
    int* results = cpu.reach("info", info, count);
    cpu.parallel_for(count, size_t(kLeastElementsPerThread / (double(n) * n * n + 1)) + 1,
                     [&](size_t begin, size_t end) {
                       for (size_t i = begin; i < end; ++i) results[i] = factor(n, as[i], lda, orders[i]);
                     });
  });
}

template <class T>
cublasStatus_t getri(Call& call, int n, const T* const* a, int lda, const int* pivots, T* const* c, int ldc, int* info,
                     int count) {
  return call.size("n", n).leads("lda", lda, n).leads("ldc", ldc, n).size("batchCount", count).submit([=](Cpu& cpu) {
    auto as = Batch<const T>(a).reach(cpu, "A", count, n, n, lda);
    auto cs = Batch<T>(c).reach(cpu, "C", count, n, n, ldc);
    auto orders = reach_pivots(cpu, pivots, n, count);
    int* results = cpu.reach("info", info, count);
    Blas<T> trsm("trsm");
    for_each_member(cpu, count, 16.0 * n * n * n, [&](size_t i) {
      results[i] = 0;
      for (size_t column = n; column-- > 0;) {
        if (as[i][column * lda + column] == 0) results[i] = int(column) + 1;
        std::fill_n(cs[i] + column * ldc, n, T{0});
        cs[i][column * ldc + column] = 1;
      }
      solve(trsm, CUBLAS_OP_N, n, n, as[i], lda, orders[i], cs[i], ldc);
    });
  });
}

/// The host's `info`, which only repeats the status. It is cleared during the call, and a graph's launches leave it.
struct Verdict {
  Verdict(const cublasContext&, int* info) {
    if (info) *info = 0;
  }
  int* raw() const {
    static thread_local int unread;
    return &unread;
  }
};

template <class T>
cublasStatus_t getrs(Call& call, Op op, int n, int columns, const T* const* a, int lda, const int* pivots, T* const* b,
                     int ldb, Verdict, int count) {
  call.known(op).size("n", n).size("nrhs", columns).leads("lda", lda, n).leads("ldb", ldb, n);
  return call.size("batchCount", count).submit([=](Cpu& cpu) {
    auto as = Batch<const T>(a).reach(cpu, "A", count, n, n, lda);
    auto bs = Batch<T>(b).reach(cpu, "B", count, n, columns, ldb);
    auto orders = reach_pivots(cpu, pivots, n, count);
    Blas<T> trsm("trsm");
    for_each_member(cpu, count, 16.0 * n * n * columns,
                    [&](size_t i) { solve(trsm, op, n, columns, as[i], lda, orders[i], bs[i], ldb); });
  });
}

}  // namespace

HEDDLE_REAL_ROUTINES(geam, 13, geam)
HEDDLE_REAL_ROUTINES(dgmm, 10, dgmm)
HEDDLE_REAL_ROUTINES(getrfBatched, 7, getrf)
HEDDLE_REAL_ROUTINES(getriBatched, 9, getri)
HEDDLE_REAL_ROUTINES(getrsBatched, 11, getrs)

}  // namespace heddle::cublas
