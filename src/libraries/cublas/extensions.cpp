// What cuBLAS adds to BLAS: sums and scalings of matrices, and the factors of a batch of small ones.
#include <algorithm>

#include "libraries/common/lu.h"
#include "libraries/cublas/cublas.h"

namespace heddle::cublas {
namespace {

/// Sets each element of `out` to `value(row, column)`, in tiles, so that a transposed operand stays in the cache.
template <class Value>
void set_each(Cpu& cpu, const View& out, Value value) {
  constexpr int64_t kTile = 32;
  cpu.parallel_for(out.columns, grain_for(double(out.rows)) + kTile, [&](int64_t begin, int64_t end) {
    for (int64_t left = begin; left < end; left += kTile)
      for (int64_t top = 0; top < out.rows; top += kTile)
        for (int64_t column = left; column < std::min(left + kTile, end); ++column)
          for (int64_t row = top; row < std::min(top + kTile, out.rows); ++row)
            out.at<decltype(value(0, 0))>(row, column) = value(row, column);
  });
}

Operand pivots(Call& c, int64_t n) { return c.integers("pivots", n).consecutive().optional(); }
Operand info(Call& c) { return c.integers("info", 1).consecutive(); }

/// Gives the place of the first zero on the diagonal, if there is one.
int invert(const View& factors, const int* pivots, const View& inverse) {
  int info = 0;
  with_blas_type(inverse.type, [&]<class T>(T zero) {
    for (int64_t column = factors.columns; column-- > 0;) {
      if (factors.at<T>(column, column) == zero) info = int(column) + 1;
      std::fill_n(&inverse.at<T>(0, column), inverse.rows, zero);
      inverse.at<T>(column, column) = 1;
    }
  });
  solve_lu('N', factors, pivots, inverse);
  return info;
}

}  // namespace

void geam(Call& c) {
  char op_a = c.operation(), op_b = c.operation();
  int64_t m = c.size("m"), n = c.size("n");
  Operand alpha = c.scalar(), a = c.factor("A", op_a, m, n).scaled();
  // NVIDIA's takes a null beta for zero.
  Operand beta = c.from_end(5).bits ? c.scalar() : c.array("beta", 1);
  if (!beta.first) beta.place = Operand::Place::Copy, beta.is_scalar = true;
  Operand b = c.factor("B", op_b, m, n).scaled(), out = c.matrix("C", m, n);
  auto clashes = [&](const Operand& in, char op) {
    return in.first == out.first && (op != 'N' || in.pitch != out.pitch);
  };
  c.require(out.is_empty() || (!clashes(a, op_a) && !clashes(b, op_b)),
            "C may be A or B only if that has the same layout and is not transposed");
  c.submit({alpha, a, beta, b, out}, [=](Cpu& cpu, const View* v) {
    with_blas_type(v[4].type, [&]<class T>(T) {
      auto term = [](const View* scale, char op, int64_t row, int64_t column) {
        return *scale->as<T>() *
               conjugate_if(op == 'C', op == 'N' ? scale[1].at<T>(row, column) : scale[1].at<T>(column, row));
      };
      set_each(cpu, v[4], [&](int64_t i, int64_t j) { return term(v, op_a, i, j) + term(v + 2, op_b, i, j); });
    });
  });
}

void dgmm(Call& c) {
  bool left = c.side() == 'L';
  int64_t m = c.size("m"), n = c.size("n");
  c.submit({c.matrix("A", m, n), c.vector("x", left ? m : n, true), c.matrix("C", m, n)}, [=](Cpu& cpu, const View* v) {
    with_blas_type(v[0].type, [&]<class T>(T) {
      set_each(cpu, v[2], [&](int64_t i, int64_t j) { return v[0].at<T>(i, j) * v[1].element<T>(left ? i : j); });
    });
  });
}

void getrf(Call& c) {
  int64_t n = c.size("n");
  c.submit({c.matrix("A", n, n), pivots(c, n), info(c)},
           [](Cpu&, const View* v) { *v[2].as<int>() = factor_lu(v[0], v[1].as<int>()); });
}

void getrs(Call& c) {
  c.set_verdict(c.from_end(2).as<int*>());
  char op = c.operation();
  int64_t n = c.size("n"), columns = c.size("nrhs");
  std::vector<Operand> operands{c.matrix("A", n, n), pivots(c, n), c.matrix("B", n, columns)};
  c.pointer("info");
  c.submit(operands, [=](Cpu&, const View* v) { solve_lu(op, v[0], v[1].as<int>(), v[2]); });
}

void getri(Call& c) {
  int64_t n = c.size("n");
  c.submit({c.matrix("A", n, n), pivots(c, n), c.matrix("C", n, n), info(c)},
           [](Cpu&, const View* v) { *v[3].as<int>() = invert(v[0], v[1].as<int>(), v[2]); });
}

void matinv(Call& c) {
  constexpr int kLargest = 32;
  int64_t n = c.integer("n", 0, kLargest);
  c.submit({c.matrix("A", n, n), c.matrix("C", n, n), info(c)}, [=](Cpu& cpu, const View* v) {
    Temporary factors(v[0].type, n, n);
    int order[kLargest];
    copy_elements(cpu, v[0], factors);
    factor_lu(factors, order);
    *v[2].as<int>() = invert(factors, order, v[1]);
  });
}

void geqrf(Call& c) {
  c.set_verdict(c.from_end(2).as<int*>());
  int64_t m = c.size("m"), n = c.size("n");
  Operand a = c.matrix("A", m, n), tau = c.array("TauArray", std::min(m, n));
  c.pointer("info");
  c.fortran("geqrf", {m, n, a, tau, Workspace{c.type()}, kUnreadInfo});
}

void gels(Call& c) {
  c.set_verdict(c.from_end(3).as<int*>());
  char op = c.operation();
  int64_t m = c.size("m"), n = c.size("n"), columns = c.size("nrhs");
  if (op != 'N' || m < n) c.unsupported("it takes only systems that are not transposed and have m >= n");
  Operand a = c.matrix("A", m, n), b = c.matrix("C", m, columns);
  c.pointer("info");
  Operand outcome = info(c);
  c.fortran("gels", {op, m, n, columns, a, b, Workspace{c.type()}, outcome.first ? outcome : kUnreadInfo});
}

}  // namespace heddle::cublas
