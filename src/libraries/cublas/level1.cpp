// Level 1: vectors. As in BLAS, a length below 1 is no error, and does nothing.
#include "libraries/cublas/routine.h"

namespace heddle::cublas {
namespace {

/// A routine of one vector also does nothing if the step is below 1.
int length_of(int n, int step) { return step > 0 ? std::max(n, 0) : 0; }

template <class T, bool Largest>
cublasStatus_t extreme(Call& call, int n, const T* x, int incx, Output<int> result) {
  return call.submit([=, n = length_of(n, incx)](Cpu& cpu) {
    *result(cpu) = n ? Blas<T, int>(Largest ? "amax" : "amin", "i")(n, reach_vector(cpu, "x", x, n, incx), incx) : 0;
  });
}

template <class T, bool Euclidean>
cublasStatus_t norm(Call& call, int n, const T* x, int incx, Output<T> result) {
  return call.submit([=, n = length_of(n, incx)](Cpu& cpu) {
    *result(cpu) = n ? Blas<T, T>(Euclidean ? "nrm2" : "asum")(n, reach_vector(cpu, "x", x, n, incx), incx) : 0;
  });
}

template <class T>
cublasStatus_t dot(Call& call, int n, const T* x, int incx, const T* y, int incy, Output<T> result) {
  return call.submit([=](Cpu& cpu) {
    *result(cpu) =
        Blas<T, T>("dot")(n, reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t axpy(Call& call, int n, Scalar<T> alpha, const T* x, int incx, T* y, int incy) {
  return call.submit([=](Cpu& cpu) {
    Blas<T>("axpy")(n, alpha(cpu), reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t copy(Call& call, int n, const T* x, int incx, T* y, int incy) {
  return call.submit([=](Cpu& cpu) {
    Blas<T>("copy")(n, reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t exchange(Call& call, int n, T* x, int incx, T* y, int incy) {
  return call.submit([=](Cpu& cpu) {
    Blas<T>("swap")(n, reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy), incy);
  });
}

template <class T>
cublasStatus_t scal(Call& call, int n, Scalar<T> alpha, T* x, int incx) {
  return call.submit([=, n = length_of(n, incx)](Cpu& cpu) {
    Blas<T>("scal")(n, alpha(cpu), reach_vector(cpu, "x", x, n, incx), incx);
  });
}

template <class T>
cublasStatus_t rot(Call& call, int n, T* x, int incx, T* y, int incy, Scalar<T> c, Scalar<T> s) {
  return call.submit([=](Cpu& cpu) {
    Blas<T>("rot")(n, reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy), incy, c(cpu),
                   s(cpu));
  });
}

template <class T>
cublasStatus_t rotm(Call& call, int n, T* x, int incx, T* y, int incy, Scalar<std::array<T, 5>> rotation) {
  return call.submit([=](Cpu& cpu) {
    Blas<T>("rotm")(n, reach_vector(cpu, "x", x, n, incx), incx, reach_vector(cpu, "y", y, n, incy), incy,
                    rotation(cpu).data());
  });
}

template <class T>
cublasStatus_t rotg(Call& call, Output<T> a, Output<T> b, Output<T> c, Output<T> s) {
  return call.submit([=](Cpu& cpu) { Blas<T>("rotg")(a(cpu), b(cpu), c(cpu), s(cpu)); });
}

template <class T>
cublasStatus_t rotmg(Call& call, Output<T> d1, Output<T> d2, Output<T> x1, Scalar<T> y1, Output<T> rotation) {
  return call.submit([=](Cpu& cpu) { Blas<T>("rotmg")(d1(cpu), d2(cpu), x1(cpu), y1(cpu), rotation(cpu, 5)); });
}

}  // namespace

#define HEDDLE_EXTREMES(letter, T)                        \
  HEDDLE_ROUTINE(I##letter##amax_v2, 5, extreme<T, true>) \
  HEDDLE_ROUTINE(I##letter##amin_v2, 5, extreme<T, false>)
HEDDLE_EXTREMES(s, float)
HEDDLE_EXTREMES(d, double)
HEDDLE_EXTREMES(c, cuComplex)
HEDDLE_EXTREMES(z, cuDoubleComplex)
HEDDLE_ALL_ROUTINES(axpy_v2, 7, axpy)
HEDDLE_ALL_ROUTINES(copy_v2, 6, copy)
HEDDLE_ALL_ROUTINES(swap_v2, 6, exchange)
HEDDLE_ALL_ROUTINES(scal_v2, 5, scal)
HEDDLE_REAL_ROUTINES(asum_v2, 5, norm, false)
HEDDLE_REAL_ROUTINES(nrm2_v2, 5, norm, true)
HEDDLE_REAL_ROUTINES(dot_v2, 7, dot)
HEDDLE_REAL_ROUTINES(rot_v2, 8, rot)
HEDDLE_REAL_ROUTINES(rotm_v2, 7, rotm)
HEDDLE_REAL_ROUTINES(rotg_v2, 5, rotg)
HEDDLE_REAL_ROUTINES(rotmg_v2, 6, rotmg)

}  // namespace heddle::cublas
