// Level 3: symmetric, Hermitian and triangular matrices. gemm.cpp has the general product.
#include "libraries/cublas/cublas.h"

namespace heddle::cublas {
namespace {

/// C = alpha op(A) op(B)' + beta C, in one triangle of C.
struct Update {
  explicit Update(Call& c)
      : flip(c.stem()[0] == 'h' ? 'C' : 'T'),
        part(c.triangle()),
        op(c.operation() == 'N' ? 'N' : flip),
        n(c.size("n")),
        k(c.size("k")) {}

  Operand factor(Call& c, const char* name) const { return c.factor(name, op, n, k).scaled(); }
  std::vector<Operand> with_two_factors(Call& c) const {
    return {part, op, n, k, c.scalar(), factor(c, "A"), factor(c, "B"), c.scalar(), c.matrix("C", n, n)};
  }

  char flip, part, op;
  int64_t n, k;
};

/// The operands up to B of a product with a triangle, or a division by it.
std::vector<Operand> with_triangle(Call& c) {
  char side = c.side(), part = c.triangle(), op = c.operation(), diagonal = c.diagonal();
  int64_t m = c.size("m"), n = c.size("n"), order = side == 'L' ? m : n;
  return {side, part, op, diagonal, m, n, c.scalar(), c.matrix("A", order, order).scaled(), c.matrix("B", m, n)};
}

}  // namespace

void symm(Call& c) {
  char side = c.side(), part = c.triangle();
  int64_t m = c.size("m"), n = c.size("n"), order = side == 'L' ? m : n;
  c.fortran(c.stem(), {side, part, m, n, c.scalar(), c.matrix("A", order, order).scaled(), c.matrix("B", m, n).scaled(),
                       c.scalar(), c.matrix("C", m, n)});
}

void syrk(Call& c) {
  Update u(c);
  std::vector<Operand> operands{
      u.part, u.op, u.n, u.k, c.scalar(), u.factor(c, "A"), c.scalar(), c.matrix("C", u.n, u.n)};
  if (c.is_named("Ex") && (c.type() != CUDA_C_32F || operands.back().type != CUDA_C_32F))
    c.unsupported("A must be of CUDA_C_8I or CUDA_C_32F, and C of CUDA_C_32F");
  c.fortran(c.stem(), operands);
}

void syr2k(Call& c) { c.fortran(c.stem(), Update(c).with_two_factors(c)); }

/// One triangle of a general product, a column at a time.
void syrkx(Call& c) {
  Update u(c);
  std::vector<Operand> operands = u.with_two_factors(c);
  operands[7].seen_as = c.type();
  c.submit(operands, [u, gemm = Fortran(c.type(), "gemm")](Cpu&, const View* v) {
    const View &alpha = v[4], &a = v[5], &b = v[6], &beta = v[7], &out = v[8];
    auto from_row = [&](const View& factor, int64_t row) {
      return u.op == 'N' ? factor.address(row, 0) : factor.address(0, row);
    };
    for (int64_t column = 0; column < u.n; ++column) {
      int64_t first = u.part == 'L' ? column : 0, rows = u.part == 'L' ? u.n - column : column + 1;
      gemm({u.op, u.op == 'N' ? u.flip : 'N', rows, 1, u.k, alpha.data, from_row(a, first), a.pitch,
            from_row(b, column), b.pitch, beta.data, out.address(first, column), out.pitch});
      void* corner = out.address(column, column);
      if (u.flip == 'C') store(load(corner, out.type).real(), corner, out.type);
    }
  });
}

/// Unlike BLAS's, it leaves B alone, unless that is also C.
void trmm(Call& c) {
  std::vector<Operand> operands = with_triangle(c);
  operands.push_back(c.matrix("C", operands[8].rows, operands[8].columns));
  c.submit(operands, [operands, routine = Fortran(c.type(), "trmm")](Cpu& cpu, const View* v) {
    const View &a = v[7], &b = v[8], &out = v[9];
    if (b.data != out.data) copy_elements(cpu, b, out);
    routine({operands[0].plain, operands[1].plain, operands[2].plain, operands[3].plain, out.rows, out.columns,
             v[6].data, a.data, a.pitch, out.data, out.pitch});
  });
}

void trsm(Call& c) { c.fortran("trsm", with_triangle(c)); }

}  // namespace heddle::cublas
