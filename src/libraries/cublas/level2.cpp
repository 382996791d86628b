// Level 2: a matrix and vectors.
#include "libraries/cublas/routine.h"

namespace heddle::cublas {
namespace {

/// A triangle's columns, one after another.
template <class T>
T* reach_packed(Cpu& cpu, T* first, int n) {
  return cpu.reach("AP", first, size_t(n) * (size_t(n) + 1) / 2);
}

template <class T>
cublasStatus_t gemv_any(Call& call, Op op, int m, int n, const Scalar<T>& alpha, Batch<const T> a, int lda,
                        Batch<const T> x, int incx, const Scalar<T>& beta, Batch<T> y, int incy, int count) {
  call.known(op).size("m", m).size("n", n).leads("lda", lda, m).step("incx", incx).step("incy", incy);
  return call.size("batchCount", count).submit([=](Cpu& cpu) {
    if (!m || !n || !count) return;
    auto as = a.reach(cpu, "A", count, m, n, lda), xs = x.reach(cpu, "x", count, 1, op ? m : n, std::abs(incx));
    auto ys = y.reach(cpu, "y", count, 1, op ? n : m, std::abs(incy));
    Blas<T> multiply("gemv");
    T scale = alpha(cpu), kept = beta(cpu);
    for_each_member(cpu, count, 32.0 * m * n,
                    [&](size_t i) { multiply(op, m, n, scale, as[i], lda, xs[i], incx, kept, ys[i], incy); });
  });
}

template <class T>
cublasStatus_t gemv(Call& call, Op op, int m, int n, Scalar<T> alpha, const T* a, int lda, const T* x, int incx,
                    Scalar<T> beta, T* y, int incy) {
  return gemv_any<T>(call, op, m, n, alpha, a, lda, x, incx, beta, y, incy, 1);
}

template <class T>
cublasStatus_t gemv_batched(Call& call, Op op, int m, int n, Scalar<T> alpha, const T* const* a, int lda,
                            const T* const* x, int incx, Scalar<T> beta, T* const* y, int incy, int count) {
  return gemv_any<T>(call, op, m, n, alpha, a, lda, x, incx, beta, y, incy, count);
}

template <class T>
cublasStatus_t gemv_strided(Call& call, Op op, int m, int n, Scalar<T> alpha, const T* a, int lda, long long stride_a,
                            const T* x, int incx, long long stride_x, Scalar<T> beta, T* y, int incy,
                            long long stride_y, int count) {
  return gemv_any<T>(call, op, m, n, alpha, {a, stride_a}, lda, {x, stride_x}, incx, beta, {y, stride_y}, incy, count);
}

template <class T>
cublasStatus_t gbmv(Call& call, Op op, int m, int n, int kl, int ku, Scalar<T> alpha, const T* a, int lda, const T* x,
                    int incx, Scalar<T> beta, T* y, int incy) {
  int64_t diagonals = int64_t{kl} + ku + 1;
  call.known(op).size("m", m).size("n", n).size("kl", kl).size("ku", ku).leads("lda", lda, diagonals);
  return call.step("incx", incx).step("incy", incy).submit([=](Cpu& cpu) {
    if (!m || !n) return;
    Blas<T>("gbmv")(op, m, n, kl, ku, alpha(cpu), cpu.reach("A", a, diagonals, n, lda), lda,
                    reach_vector(cpu, "x", x, op ? m : n, incx), incx, beta(cpu),
                    reach_vector(cpu, "y", y, op ? n : m, incy), incy);
  });
}

template <class T>
cublasStatus_t symv(Call& call, Part part, int n, Scalar<T> alpha, const T* a, int lda, const T* x, int incx,
                    Scalar<T> beta, T* y, int incy) {
  return call.known(part).size("n", n).leads("lda", lda, n).step("incx", incx).step("incy", incy).submit([=](Cpu& cpu) {
    Blas<T>("symv")(part, n, alpha(cpu), cpu.reach("A", a, n, n, lda), lda, reach_vector(cpu, "x", x, n, incx), incx,
                    beta(cpu), reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t sbmv(Call& call, Part part, int n, int k, Scalar<T> alpha, const T* a, int lda, const T* x, int incx,
                    Scalar<T> beta, T* y, int incy) {
  call.known(part).size("n", n).size("k", k).leads("lda", lda, int64_t{k} + 1).step("incx", incx).step("incy", incy);
  return call.submit([=](Cpu& cpu) {
    Blas<T>("sbmv")(part, n, k, alpha(cpu), cpu.reach("A", a, k + 1, n, lda), lda, reach_vector(cpu, "x", x, n, incx),
                    incx, beta(cpu), reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t spmv(Call& call, Part part, int n, Scalar<T> alpha, const T* a, const T* x, int incx, Scalar<T> beta,
                    T* y, int incy) {
  return call.known(part).size("n", n).step("incx", incx).step("incy", incy).submit([=](Cpu& cpu) {
    Blas<T>("spmv")(part, n, alpha(cpu), reach_packed(cpu, a, n), reach_vector(cpu, "x", x, n, incx), incx, beta(cpu),
                    reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t ger(Call& call, int m, int n, Scalar<T> alpha, const T* x, int incx, const T* y, int incy, T* a,
                   int lda) {
  return call.size("m", m)
      .size("n", n)
      .step("incx", incx)
      .step("incy", incy)
      .leads("lda", lda, m)
      .submit([=](Cpu& cpu) {
        if (!m || !n) return;
        Blas<T>("ger")(m, n, alpha(cpu), reach_vector(cpu, "x", x, m, incx), incx, reach_vector(cpu, "y", y, n, incy),
                       incy, cpu.reach("A", a, m, n, lda), lda);
      });
}

template <class T>
cublasStatus_t syr(Call& call, Part part, int n, Scalar<T> alpha, const T* x, int incx, T* a, int lda) {
  return call.known(part).size("n", n).step("incx", incx).leads("lda", lda, n).submit([=](Cpu& cpu) {
    Blas<T>("syr")(part, n, alpha(cpu), reach_vector(cpu, "x", x, n, incx), incx, cpu.reach("A", a, n, n, lda), lda);
  });
}

template <class T>
cublasStatus_t spr(Call& call, Part part, int n, Scalar<T> alpha, const T* x, int incx, T* a) {
  return call.known(part).size("n", n).step("incx", incx).submit([=](Cpu& cpu) {
    Blas<T>("spr")(part, n, alpha(cpu), reach_vector(cpu, "x", x, n, incx), incx, reach_packed(cpu, a, n));
  });
}

template <class T>
cublasStatus_t syr2(Call& call, Part part, int n, Scalar<T> alpha, const T* x, int incx, const T* y, int incy, T* a,
                    int lda) {
  return call.known(part).size("n", n).step("incx", incx).step("incy", incy).leads("lda", lda, n).submit([=](Cpu& cpu) {
    Blas<T>("syr2")(part, n, alpha(cpu), reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy),
                    incy, cpu.reach("A", a, n, n, lda), lda);
  });
}

template <class T>
cublasStatus_t spr2(Call& call, Part part, int n, Scalar<T> alpha, const T* x, int incx, const T* y, int incy, T* a) {
  return call.known(part).size("n", n).step("incx", incx).step("incy", incy).submit([=](Cpu& cpu) {
    Blas<T>("spr2")(part, n, alpha(cpu), reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy),
                    incy, reach_packed(cpu, a, n));
  });
}

// Each of these multiplies by a triangular matrix, or solves with it.

template <class T, bool Solves>
cublasStatus_t triangle(Call& call, Part part, Op op, Diagonal diagonal, int n, const T* a, int lda, T* x, int incx) {
  call.known(part).known(op).known(diagonal).size("n", n).leads("lda", lda, n).step("incx", incx);
  return call.submit([=](Cpu& cpu) {
    Blas<T>(Solves ? "trsv" : "trmv")(part, op, diagonal, n, cpu.reach("A", a, n, n, lda), lda,
                                      reach_vector(cpu, "x", x, n, incx), incx);
  });
}

template <class T, bool Solves>
cublasStatus_t banded_triangle(Call& call, Part part, Op op, Diagonal diagonal, int n, int k, const T* a, int lda, T* x,
                               int incx) {
  call.known(part).known(op).known(diagonal).size("n", n).size("k", k).leads("lda", lda, int64_t{k} + 1);
  return call.step("incx", incx).submit([=](Cpu& cpu) {
    Blas<T>(Solves ? "tbsv" : "tbmv")(part, op, diagonal, n, k, cpu.reach("A", a, k + 1, n, lda), lda,
                                      reach_vector(cpu, "x", x, n, incx), incx);
  });
}

template <class T, bool Solves>
cublasStatus_t packed_triangle(Call& call, Part part, Op op, Diagonal diagonal, int n, const T* a, T* x, int incx) {
  return call.known(part).known(op).known(diagonal).size("n", n).step("incx", incx).submit([=](Cpu& cpu) {
    Blas<T>(Solves ? "tpsv" : "tpmv")(part, op, diagonal, n, reach_packed(cpu, a, n),
                                      reach_vector(cpu, "x", x, n, incx), incx);
  });
}

}  // namespace

HEDDLE_ALL_ROUTINES(gemv_v2, 12, gemv)
HEDDLE_REAL_ROUTINES(gemvBatched, 13, gemv_batched)
HEDDLE_REAL_ROUTINES(gemvStridedBatched, 16, gemv_strided)
HEDDLE_REAL_ROUTINES(gbmv_v2, 14, gbmv)
HEDDLE_REAL_ROUTINES(symv_v2, 11, symv)
HEDDLE_REAL_ROUTINES(sbmv_v2, 12, sbmv)
HEDDLE_REAL_ROUTINES(spmv_v2, 10, spmv)
HEDDLE_REAL_ROUTINES(ger_v2, 10, ger)
HEDDLE_REAL_ROUTINES(syr_v2, 8, syr)
HEDDLE_REAL_ROUTINES(spr_v2, 7, spr)
HEDDLE_REAL_ROUTINES(syr2_v2, 10, syr2)
HEDDLE_REAL_ROUTINES(spr2_v2, 9, spr2)
HEDDLE_REAL_ROUTINES(trmv_v2, 9, triangle, false)
HEDDLE_REAL_ROUTINES(trsv_v2, 9, triangle, true)
HEDDLE_REAL_ROUTINES(tbmv_v2, 10, banded_triangle, false)
HEDDLE_REAL_ROUTINES(tbsv_v2, 10, banded_triangle, true)
HEDDLE_REAL_ROUTINES(tpmv_v2, 8, packed_triangle, false)
HEDDLE_REAL_ROUTINES(tpsv_v2, 8, packed_triangle, true)

}  // namespace heddle::cublas
