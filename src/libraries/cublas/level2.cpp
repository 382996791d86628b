// Level 2: a matrix and vectors. One routine serves the real, symmetric and Hermitian functions of the same shape.
#include "libraries/cublas/cublas.h"

namespace heddle::cublas {
namespace {

/// A triangle's columns, one after another.
Operand packed(Call& c, int64_t n) {
  Operand triangle = c.array("AP", n * (n + 1) / 2);
  c.compute_in(triangle.type);
  return triangle;
}

/// BLAS's names have a second letter of `p` for a packed matrix.
Operand square(Call& c, int64_t n) { return c.stem()[1] == 'p' ? packed(c, n) : c.matrix("A", n, n); }

}  // namespace

void gemv(Call& c) {
  char op = c.operation();
  int64_t m = c.size("m"), n = c.size("n");
  c.fortran("gemv", {op, m, n, c.scalar(), c.matrix("A", m, n).scaled(), c.vector("x", op == 'N' ? n : m).scaled(),
                     c.scalar(), c.vector("y", op == 'N' ? m : n).only_if(m && n)});
}

void gbmv(Call& c) {
  char op = c.operation();
  int64_t m = c.size("m"), n = c.size("n"), below = c.size("kl"), above = c.size("ku");
  c.fortran("gbmv", {op, m, n, below, above, c.scalar(), c.matrix("A", below + above + 1, n),
                     c.vector("x", op == 'N' ? n : m), c.scalar(), c.vector("y", op == 'N' ? m : n).only_if(m && n)});
}

void symv(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran(c.stem(), {part, n, c.scalar(), square(c, n), c.vector("x", n), c.scalar(), c.vector("y", n)});
}

void sbmv(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n"), k = c.size("k");
  c.fortran(c.stem(),
            {part, n, k, c.scalar(), c.matrix("A", k + 1, n), c.vector("x", n), c.scalar(), c.vector("y", n)});
}

void ger(Call& c) {
  int64_t m = c.size("m"), n = c.size("n");
  c.fortran(c.stem(), {m, n, c.scalar(), c.vector("x", m), c.vector("y", n), c.matrix("A", m, n)});
}

void syr(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran(c.stem(), {part, n, c.scalar(), c.vector("x", n), square(c, n)});
}

void syr2(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  std::vector<Operand> operands{part, n, c.scalar(), c.vector("x", n), c.vector("y", n), square(c, n)};
  if (!is_complex(c.type()) || c.stem() != "syr2") return c.fortran(c.stem(), operands);
  // Neither BLAS nor LAPACK has the complex symmetric one.
  c.submit(operands, [=](Cpu&, const View* v) {
    const View &x = v[3], &y = v[4], &a = v[5];
    with_blas_type(a.type, [&]<class T>(T) {
      for (int64_t j = 0; j < n; ++j)
        for (int64_t i = part == 'L' ? j : 0; i < (part == 'L' ? n : j + 1); ++i)
          a.at<T>(i, j) += *v[2].as<T>() * (x.element<T>(i) * y.element<T>(j) + y.element<T>(i) * x.element<T>(j));
    });
  });
}

// Each of these two multiplies by a triangular matrix, or solves with it.

void trmv(Call& c) {
  char part = c.triangle(), op = c.operation(), diagonal = c.diagonal();
  int64_t n = c.size("n");
  c.fortran(c.stem(), {part, op, diagonal, n, square(c, n), c.vector("x", n)});
}

void tbmv(Call& c) {
  char part = c.triangle(), op = c.operation(), diagonal = c.diagonal();
  int64_t n = c.size("n"), k = c.size("k");
  c.fortran(c.stem(), {part, op, diagonal, n, k, c.matrix("A", k + 1, n), c.vector("x", n)});
}

void tpttr(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran("tpttr", {part, n, packed(c, n), c.matrix("A", n, n), kUnreadInfo});
}

void trttp(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran("trttp", {part, n, c.matrix("A", n, n), packed(c, n), kUnreadInfo});
}

}  // namespace heddle::cublas
