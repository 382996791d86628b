// flags: -lcusolver
// cuSOLVER's dense routines, held to the equations that define them, since signs and pivots are theirs to choose.
#include <cusolverDn.h>

#include "Inputs/matrices.h"

constexpr int M = 7, N = 5;
constexpr auto LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
constexpr auto VECTORS = CUSOLVER_EIG_MODE_VECTOR;
constexpr auto C64 = CUDA_C_64F, R64 = CUDA_R_64F;
constexpr int ROOM = 1 << 20;
cusolverDnHandle_t h;
cusolverDnParams_t params;
cuDoubleComplex* work;
int* info;

int outcome(int index = 0) {
  MUST(cudaDeviceSynchronize());
  return info[index];
}

#define DONE(...)      \
  do {                 \
    MUST(__VA_ARGS__); \
    MUST(outcome());   \
  } while (0)

/// Calls a function of the 64-bit API with the workspaces that it asks for.
#define WITH_BUFFERS(name, ...)                                                \
  do {                                                                         \
    size_t on_device = 0, on_host = 0;                                         \
    MUST(name##_bufferSize(h, __VA_ARGS__, &on_device, &on_host));             \
    std::vector<char> buffer(on_host + 1);                                     \
    DONE(name(h, __VA_ARGS__, work, on_device, buffer.data(), on_host, info)); \
  } while (0)

void cholesky() {
  Matrix a = positive(N, 1), b = random(N, 2, 2), factor = a, x = b;
  int size = 0;
  MUST(cusolverDnZpotrf_bufferSize(h, LOWER, N, factor, N, &size));
  DONE(cusolverDnZpotrf(h, LOWER, N, factor, N, work, size, info));
  DONE(cusolverDnZpotrs(h, LOWER, N, 2, factor, N, x, N, info));
  CHECK(factor.lower() * ~factor.lower() == a);
  CHECK(a * x == b);
  Matrix inverse = factor;
  DONE(cusolverDnZpotri(h, LOWER, N, inverse, N, work, ROOM, info));
  WITH_BUFFERS(cusolverDnXtrtri, LOWER, CUBLAS_DIAG_NON_UNIT, N, C64, factor, N);
  CHECK(~factor.lower() * factor.lower() * a == identity(N));
  CHECK((~factor.lower() * factor.lower()).lower() == inverse.lower());
  factor = a, x = b;
  WITH_BUFFERS(cusolverDnXpotrf, params, UPPER, N, C64, factor, N, C64);
  DONE(cusolverDnXpotrs(h, params, UPPER, N, 2, C64, factor, N, C64, x, N, info));
  CHECK(a * x == b);

  Matrix good = a, bad = a;
  bad(2, 2) = -1;
  Managed<cuDoubleComplex*> batch{good, bad};
  MUST(cusolverDnZpotrfBatched(h, LOWER, N, batch, N, info, 2));
  printf("potrfBatched: %d %d\n", outcome(0), outcome(1));
}

void lu_and_ldl() {
  Matrix a = random(N, N, 3), b = random(N, 2, 4), factors = a, x = b;
  Managed<int> pivots(N);
  Managed<int64_t> wide(N);
  DONE(cusolverDnZgetrf(h, N, N, factors, N, work, pivots, info));
  DONE(cusolverDnZgetrs(h, CUBLAS_OP_C, N, 2, factors, N, pivots, x, N, info));
  CHECK(~a * x == b);
  Matrix swapped = a;
  DONE(cusolverDnZlaswp(h, N, swapped, N, 1, N, pivots, 1));
  Matrix upper = ~(~factors).lower();
  CHECK((factors - upper + identity(N)) * upper == swapped);
  factors = a, x = b;
  std::vector<char> buffer(ROOM);
  DONE(cusolverDnXgetrf(h, params, N, N, C64, factors, N, wide, C64, work, ROOM, buffer.data(), ROOM, info));
  DONE(cusolverDnXgetrs(h, params, CUBLAS_OP_N, N, 2, C64, factors, N, wide, C64, x, N, info));
  CHECK(a * x == b);

  int iterations = -1;
  size_t bytes = 0;
  factors = a, x = Matrix(N, 2);
  MUST(cusolverDnZCgesv_bufferSize(h, N, 2, factors, N, pivots, b, N, x, N, work, &bytes));
  DONE(cusolverDnZCgesv(h, N, 2, factors, N, pivots, b, N, x, N, work, bytes, &iterations, info));
  CHECK(a * x == b && iterations >= 0);

  factors = a = a + a.transposed(), x = b;
  DONE(cusolverDnZsytrf(h, LOWER, N, factors, N, pivots, work, ROOM, info));
  for (int i = 0; i < N; ++i) wide[i] = pivots[i];
  WITH_BUFFERS(cusolverDnXsytrs, LOWER, N, 2, C64, factors, N, wide, C64, x, N);
  CHECK(a * x == b);
}

void reflectors() {
  Matrix a = random(M, N, 5), q = a, r = a, tau(N, 1), taup(N, 1);
  WITH_BUFFERS(cusolverDnXgeqrf, params, M, N, C64, q, M, C64, tau, C64);
  DONE(cusolverDnZunmqr(h, CUBLAS_SIDE_LEFT, CUBLAS_OP_C, M, N, N, q, M, tau, r, M, work, ROOM, info));
  DONE(cusolverDnZungqr(h, M, N, N, q, M, tau, work, ROOM, info));
  CHECK(~q * q == identity(N) && q * r.corner(N, N) == a && (~r).lower() == ~r);

  Managed<double> d(N), e(N);
  q = a;
  DONE(cusolverDnZgebrd(h, M, N, q, M, d, e, tau, taup, work, ROOM, info));
  Matrix p = q.corner(N, N), band = diagonal(d, N);
  DONE(cusolverDnZungbr(h, CUBLAS_SIDE_LEFT, M, N, N, q, M, tau, work, ROOM, info));
  DONE(cusolverDnZungbr(h, CUBLAS_SIDE_RIGHT, N, N, M, p, N, taup, work, ROOM, info));
  for (int i = 1; i < N; ++i) band(i - 1, i) = e[i - 1];
  CHECK(q * band * p == a);

  q = a = positive(N, 6), p = identity(N);
  DONE(cusolverDnZhetrd(h, LOWER, N, q, N, d, e, tau, work, ROOM, info));
  DONE(cusolverDnZunmtr(h, CUBLAS_SIDE_LEFT, LOWER, CUBLAS_OP_N, N, N, q, N, tau, p, N, work, ROOM, info));
  DONE(cusolverDnZungtr(h, LOWER, N, q, N, tau, work, ROOM, info));
  band = diagonal(d, N);
  for (int i = 1; i < N; ++i) band(i - 1, i) = band(i, i - 1) = e[i - 1];
  CHECK(q * band * ~q == a && p == q);
}

void eigenvalues() {
  Matrix a = positive(N, 7), b = positive(N, 8), v = a, scratch = b;
  Managed<double> w(2 * N);
  syevjInfo_t sweeps;
  MUST(cusolverDnCreateSyevjInfo(&sweeps));
  MUST(cusolverDnXsyevjSetTolerance(sweeps, 1e-14));
  DONE(cusolverDnZheevj(h, VECTORS, UPPER, N, v, N, w, work, ROOM, info, sweeps));
  CHECK(a * v == v * diagonal(w, N));
  printf("heevj: %.6f %.6f\n", w[0], w[N - 1]);
  double low = w[1] - 1e-3, high = w[3] + 1e-3;
  int found = 0;
  int64_t wide_found = 0;
  MUST(cusolverDnZheevdx(h, VECTORS, CUSOLVER_EIG_RANGE_V, LOWER, N, v = a, N, low, high, 0, 0, &found, w, work, ROOM,
                         info));
  CHECK(!outcome() && found == 3 && a * v.corner(N, 3) == v.corner(N, 3) * diagonal(w, 3));
  WITH_BUFFERS(cusolverDnXsyevdx, params, VECTORS, CUSOLVER_EIG_RANGE_I, LOWER, N, C64, v = a, N, &low, &high, 4, 5,
               &wide_found, R64, w, C64);
  printf("syevdx: %d %.6f\n", int(wide_found), w[1]);
  DONE(cusolverDnZhegvd(h, CUSOLVER_EIG_TYPE_1, VECTORS, LOWER, N, v = a, N, scratch, N, w, work, ROOM, info));
  CHECK(a * v == b * v * diagonal(w, N));

  Managed<float> pairs{2, 1, 1, 2, 5, 0, 0, -4}, values(4);
  DONE(cusolverDnSsyevjBatched(h, VECTORS, LOWER, 2, pairs, 2, values, (float*)work, ROOM, info, sweeps, 2));
  printf("syevjBatched: %.3f %.3f %.3f %.3f\n", values[0], values[1], values[2], values[3]);
  MUST(cusolverDnDestroySyevjInfo(sweeps));

  Managed<double> turn{1, 2, -2, 1};
  Matrix roots(2, 1);
  constexpr auto NONE = CUSOLVER_EIG_MODE_NOVECTOR;
  WITH_BUFFERS(cusolverDnXgeev, params, NONE, NONE, 2, R64, turn, 2, C64, roots, R64, nullptr, 2, R64, nullptr, 2, R64);
  printf("geev: %.3f %.3f\n", roots(0, 0).real(), fabs(roots(1, 0).imag()));
}

void singular_values() {
  Matrix a = random(M, N, 9), copy = a, u(M, M), v(N, N);
  Managed<double> s(N);
  WITH_BUFFERS(cusolverDnXgesvd, params, 'A', 'A', M, N, C64, copy, M, R64, s, C64, u, M, C64, v, N, C64);
  CHECK(u.corner(M, N) * diagonal(s, N) * v == a && u * ~u == identity(M));
  gesvdjInfo_t sweeps;
  MUST(cusolverDnCreateGesvdjInfo(&sweeps));
  DONE(cusolverDnZgesvdj(h, VECTORS, 1, N, M, copy = ~a, N, s, v, N, u, M, work, ROOM, info, sweeps));
  CHECK(v * diagonal(s, N) * ~u.corner(M, N) == ~a);
  DONE(cusolverDnZgesvdjBatched(h, VECTORS, M, N, copy = a, M, s, u, M, v, N, work, ROOM, info, sweeps, 1));
  CHECK(u.corner(M, N) * diagonal(s, N) * ~v == a);
  double rest = 1;
  DONE(cusolverDnZgesvdaStridedBatched(h, VECTORS, 2, M, N, a, M, M * N, s, N, u, M, M * N, v, N, N * N, work, ROOM,
                                       info, &rest, 1));
  printf("gesvda: %.5f %.5f, residual %.5f\n", s[0], s[1], rest);
  SHOW(cusolverDnZgesvd(h, 'A', 'A', N, M, a, N, s, u, M, v, M, work, ROOM, nullptr, info));
  SHOW(cusolverDnZpotrf(h, LOWER, N, a, N - 1, work, ROOM, info));
}

int main() {
  MUST(cusolverDnCreate(&h));
  MUST(cusolverDnCreateParams(&params));
  MUST(cudaMalloc(&work, ROOM * sizeof *work));
  MUST(cudaMallocManaged(&info, 2 * sizeof *info));
  cholesky();
  lu_and_ldl();
  reflectors();
  eigenvalues();
  singular_values();
  return cusolverDnDestroyParams(params) | cusolverDnDestroy(h);
}
