// Level 3: symmetric and triangular matrices. gemm.cpp has the general product.
#include "libraries/cublas/routine.h"

namespace heddle::cublas {
namespace {

/// The order of the matrix that stands on this side of an m by n one.
int order_on(Side side, int m, int n) { return side == CUBLAS_SIDE_LEFT ? m : n; }

/// A matrix that `op` makes n by k.
template <class T>
const T* reach_factor(Cpu& cpu, const char* operand, const T* first, Op op, int n, int k, int pitch) {
  return cpu.reach(operand, first, op ? k : n, op ? n : k, pitch);
}

Call& check_update(Call& call, Part part, Op op, int n, int k, int lda, int ldc) {
  return call.known(part).known(op).size("n", n).size("k", k).leads("lda", lda, op ? k : n).leads("ldc", ldc, n);
}

Call& check_triangle(Call& call, Side side, Part part, Op op, Diagonal diagonal, int m, int n, int lda, int ldb) {
  call.known(side).known(part).known(op).known(diagonal).size("m", m).size("n", n);
  return call.leads("lda", lda, order_on(side, m, n)).leads("ldb", ldb, m);
}

template <class T>
cublasStatus_t symm(Call& call, Side side, Part part, int m, int n, Scalar<T> alpha, const T* a, int lda, const T* b,
                    int ldb, Scalar<T> beta, T* c, int ldc) {
  int order = order_on(side, m, n);
  call.known(side).known(part).size("m", m).size("n", n).leads("lda", lda, order).leads("ldb", ldb, m);
  return call.leads("ldc", ldc, m).submit([=](Cpu& cpu) {
    if (!m || !n) return;
    Blas<T>("symm")(side, part, m, n, alpha(cpu), cpu.reach("A", a, order, order, lda), lda,
                    cpu.reach("B", b, m, n, ldb), ldb, beta(cpu), cpu.reach("C", c, m, n, ldc), ldc);
  });
}

template <class T>
cublasStatus_t syrk(Call& call, Part part, Op op, int n, int k, Scalar<T> alpha, const T* a, int lda, Scalar<T> beta,
                    T* c, int ldc) {
  return check_update(call, part, op, n, k, lda, ldc).submit([=](Cpu& cpu) {
    Blas<T>("syrk")(part, op, n, k, alpha(cpu), reach_factor(cpu, "A", a, op, n, k, lda), lda, beta(cpu),
                    cpu.reach("C", c, n, n, ldc), ldc);
  });
}

template <class T>
cublasStatus_t syr2k(Call& call, Part part, Op op, int n, int k, Scalar<T> alpha, const T* a, int lda, const T* b,
                     int ldb, Scalar<T> beta, T* c, int ldc) {
  return check_update(call, part, op, n, k, lda, ldc).leads("ldb", ldb, op ? k : n).submit([=](Cpu& cpu) {
    Blas<T>("syr2k")(part, op, n, k, alpha(cpu), reach_factor(cpu, "A", a, op, n, k, lda), lda,
                     reach_factor(cpu, "B", b, op, n, k, ldb), ldb, beta(cpu), cpu.reach("C", c, n, n, ldc), ldc);
  });
}

/// One triangle of a general product, a column at a time.
template <class T>
cublasStatus_t syrkx(Call& call, Part part, Op op, int n, int k, Scalar<T> alpha, const T* a, int lda, const T* b,
                     int ldb, Scalar<T> beta, T* c, int ldc) {
  return check_update(call, part, op, n, k, lda, ldc).leads("ldb", ldb, op ? k : n).submit([=](Cpu& cpu) {
    const T *left = reach_factor(cpu, "A", a, op, n, k, lda), *right = reach_factor(cpu, "B", b, op, n, k, ldb);
    T *out = cpu.reach("C", c, n, n, ldc), scale = alpha(cpu), kept = beta(cpu);
    Blas<T> gemm("gemm");
    for_each_member(cpu, n, double(n) * k, [&](size_t column) {
      size_t first = part == CUBLAS_FILL_MODE_LOWER ? column : 0;
      int rows = int(part == CUBLAS_FILL_MODE_LOWER ? n - column : column + 1);
      gemm(op, op ? CUBLAS_OP_N : CUBLAS_OP_T, rows, 1, k, scale, left + first * (op ? lda : 1), lda,
           right + column * (op ? ldb : 1), ldb, kept, out + column * ldc + first, ldc);
    });
  });
}

/// Unlike BLAS's, it leaves B alone, unless that is also C.
template <class T>
cublasStatus_t trmm(Call& call, Side side, Part part, Op op, Diagonal diagonal, int m, int n, Scalar<T> alpha,
                    const T* a, int lda, const T* b, int ldb, T* c, int ldc) {
  return check_triangle(call, side, part, op, diagonal, m, n, lda, ldb).leads("ldc", ldc, m).submit([=](Cpu& cpu) {
    if (!m || !n) return;
    const T* in = cpu.reach("B", b, m, n, ldb);
    T* out = cpu.reach("C", c, m, n, ldc);
    for (size_t column = 0; in != out && column < size_t(n); ++column)
      std::memmove(out + column * ldc, in + column * ldb, m * sizeof(T));
    int order = order_on(side, m, n);
    Blas<T>("trmm")(side, part, op, diagonal, m, n, alpha(cpu), cpu.reach("A", a, order, order, lda), lda, out, ldc);
  });
}

template <class T>
cublasStatus_t trsm_any(Call& call, Side side, Part part, Op op, Diagonal diagonal, int m, int n,
                        const Scalar<T>& alpha, Batch<const T> a, int lda, Batch<T> b, int ldb, int count) {
  return check_triangle(call, side, part, op, diagonal, m, n, lda, ldb).size("batchCount", count).submit([=](Cpu& cpu) {
    if (!m || !n || !count) return;
    int order = order_on(side, m, n);
    auto as = a.reach(cpu, "A", count, order, order, lda);
    auto bs = b.reach(cpu, "B", count, m, n, ldb);
    Blas<T> solve("trsm");
    T scale = alpha(cpu);
    for_each_member(cpu, count, 16.0 * m * n * order,
                    [&](size_t i) { solve(side, part, op, diagonal, m, n, scale, as[i], lda, bs[i], ldb); });
  });
}

template <class T>
cublasStatus_t trsm(Call& call, Side side, Part part, Op op, Diagonal diagonal, int m, int n, Scalar<T> alpha,
                    const T* a, int lda, T* b, int ldb) {
  return trsm_any<T>(call, side, part, op, diagonal, m, n, alpha, a, lda, b, ldb, 1);
}

template <class T>
cublasStatus_t trsm_batched(Call& call, Side side, Part part, Op op, Diagonal diagonal, int m, int n, Scalar<T> alpha,
                            const T* const* a, int lda, T* const* b, int ldb, int count) {
  return trsm_any<T>(call, side, part, op, diagonal, m, n, alpha, a, lda, b, ldb, count);
}

}  // namespace

HEDDLE_REAL_ROUTINES(symm_v2, 13, symm)
HEDDLE_REAL_ROUTINES(syrk_v2, 11, syrk)
HEDDLE_REAL_ROUTINES(syr2k_v2, 13, syr2k)
HEDDLE_REAL_ROUTINES(syrkx, 13, syrkx)
HEDDLE_REAL_ROUTINES(trmm_v2, 14, trmm)
HEDDLE_ALL_ROUTINES(trsm_v2, 12, trsm)
HEDDLE_REAL_ROUTINES(trsmBatched, 13, trsm_batched)

}  // namespace heddle::cublas
