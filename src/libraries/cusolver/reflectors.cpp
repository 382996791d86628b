// Factors made of Householder's reflectors: QR, and the reductions to two and three diagonals.
#include <algorithm>

#include "libraries/cusolver/cusolver.h"

namespace heddle::cusolver {
namespace {

/// An orthogonal matrix may be transposed, and a unitary one conjugated as well.
char inverse_or_not(Call& c) {
  char op = c.operation(), inverse = c.stem()[0] == 'u' ? 'C' : 'T';
  c.require(op == 'N' || op == inverse,
            "the operation must be CUBLAS_OP_T for real numbers, and CUBLAS_OP_C for complex");
  return op;
}

}  // namespace

void geqrf(Call& c) {
  int64_t m = begin(c).size("m"), n = c.size("n");
  c.fortran("geqrf", {m, n, c.matrix("A", m, n), c.array("tau", std::min(m, n)), Workspace{c.type()}, info(c)});
}

void orgqr(Call& c) {
  int64_t m = c.size("m"), n = c.integer("n", 0, m), k = c.integer("k", 0, n);
  c.fortran(c.stem(), {m, n, k, c.matrix("A", m, n), c.array("tau", k), Workspace{c.type()}, info(c)});
}

void ormqr(Call& c) {
  char side = c.side(), op = inverse_or_not(c);
  int64_t m = c.size("m"), n = c.size("n"), order = side == 'L' ? m : n, k = c.integer("k", 0, order);
  c.fortran(c.stem(), {side, op, m, n, k, c.matrix("A", order, k), c.array("tau", k), c.matrix("C", m, n),
                       Workspace{c.type()}, info(c)});
}

void gebrd(Call& c) {
  int64_t m = c.size("m"), n = c.size("n");
  if (m < n) c.unsupported("it takes only matrices with m >= n");
  c.fortran("gebrd", {m, n, c.matrix("A", m, n), c.array("D", n), c.array("E", n - 1), c.array("TAUQ", n),
                      c.array("TAUP", n), Workspace{c.type()}, info(c)});
}

void orgbr(Call& c) {
  char which = c.option("the side", "QP");
  int64_t m = c.size("m"), n = c.size("n"), k = c.size("k"), longer = which == 'Q' ? m : n, shorter = m + n - longer;
  c.require(shorter <= longer && shorter >= std::min(longer, k), "`m`, `n` and `k` do not fit the side");
  c.fortran(c.stem(),
            {which, m, n, k, c.matrix("A", m, n), c.array("tau", std::min(longer, k)), Workspace{c.type()}, info(c)});
}

void sytrd(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran(c.stem(), {part, n, c.matrix("A", n, n), c.array("d", n), c.array("e", n - 1), c.array("tau", n - 1),
                       Workspace{c.type()}, info(c)});
}

void orgtr(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran(c.stem(), {part, n, c.matrix("A", n, n), c.array("tau", n - 1), Workspace{c.type()}, info(c)});
}

void ormtr(Call& c) {
  char side = c.side(), part = c.triangle(), op = inverse_or_not(c);
  int64_t m = c.size("m"), n = c.size("n"), order = side == 'L' ? m : n;
  c.fortran(c.stem(), {side, part, op, m, n, c.matrix("A", order, order), c.array("tau", order - 1),
                       c.matrix("C", m, n), Workspace{c.type()}, info(c)});
}

void larft(Call& c) {
  char direction = begin(c).option("the direction", "FB"), storage = c.option("the storage", "CR");
  if (storage != 'C') c.unsupported("it takes only reflectors that are stored by columns");
  int64_t n = c.size("n"), k = c.integer("k", 1, n);
  c.fortran("larft", {direction, storage, n, k, c.matrix("V", n, k), c.array("tau", k), c.matrix("T", k, k)});
}

}  // namespace heddle::cusolver
