// Cholesky's, LU and LDL factors, and what is solved with them.
#include <algorithm>

#include "libraries/common/lu.h"
#include "libraries/cusolver/cusolver.h"

namespace heddle::cusolver {
namespace {

Operand symmetric_pivots(Call& c, int64_t n) {
  Operand pivots = c.integers("ipiv", n);
  if (n && !pivots.first) c.unsupported("on a CPU it needs pivots");
  return pivots;
}

}  // namespace

/// potrf, potri and lauum.
void on_triangle(Call& c) {
  char part = begin(c).triangle();
  int64_t n = c.size("n");
  c.fortran(c.stem(), {part, n, c.matrix("A", n, n), info(c)});
}

void trtri(Call& c) {
  char part = c.triangle(), diagonal = c.diagonal();
  int64_t n = c.size("n");
  c.fortran("trtri", {part, diagonal, n, c.matrix("A", n, n), info(c)});
}

void potrs(Call& c) {
  char part = begin(c).triangle();
  int64_t n = c.size("n"), columns = c.size("nrhs");
  c.require(columns == 1 || !c.is_named("Batched"), "`nrhs` must be 1");
  // A batch has one `info` for all its members.
  c.fortran("potrs", {part, n, columns, c.matrix("A", n, n), c.matrix("B", n, columns), c.integers("info", 1)});
}

void getrf(Call& c) {
  int64_t m = begin(c).size("m"), n = c.size("n");
  Operand a = c.matrix("A", m, n);
  c.skip(!c.is_named("DnX"));  // The workspace.
  c.submit({a, c.integers("ipiv", std::min(m, n)).optional(), info(c)},
           [](Cpu&, const View* v) { *v[2].as<int>() = factor_lu(v[0], v[1].as<int>()); });
}

void getrs(Call& c) {
  char op = begin(c).operation();
  int64_t n = c.size("n"), columns = c.size("nrhs");
  c.submit({c.matrix("A", n, n), c.integers("ipiv", n).optional(), c.matrix("B", n, columns), info(c)},
           [=](Cpu&, const View* v) {
             solve_lu(op, v[0], v[1].as<int>(), v[2]);
             *v[3].as<int>() = 0;
           });
}

/// It is not told how many rows A has, so the pivots decide how much of it must be there.
void laswp(Call& c) {
  int64_t n = c.size("n");
  Operand a = c.matrix("A", 1, n);
  int64_t first = c.size("k1", 1), last = c.size("k2", first - 1);
  const int* pivots = c.next().as<const int*>();
  int64_t step = c.size("incx", INT64_MIN);
  if (!n || last < first || !step) return;
  c.require(last <= a.pitch, "`k2` is beyond `lda`");
  c.submit([=](Cpu& cpu) {
    const int* order = cpu.reach("ipiv", pivots, first + (last - first) * std::abs(step));
    int64_t rows = last;
    for (int64_t i = 0; i <= last - first; ++i) {
      const int* pivot = order + first - 1 + i * std::abs(step);
      check_pivots(pivot, 1, 1, a.pitch);
      rows = std::max<int64_t>(rows, *pivot);
    }
    size_t unit = bytes_of(a.type);
    char* matrix = cpu.reach("A", static_cast<char*>(a.first), rows * unit, n, a.pitch * unit);
    Fortran(a.type, "laswp")({n, matrix, a.pitch, first, last, order, step});
  });
}

void sytrf(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.fortran("sytrf", {part, n, c.matrix("A", n, n), symmetric_pivots(c, n), Workspace{c.type()}, info(c)});
}

void sytri(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n");
  c.submit({c.matrix("A", n, n), symmetric_pivots(c, n), info(c)}, [=](Cpu&, const View* v) {
    check_pivots(v[1].as<int>(), n, -n, n);
    Fortran(v->type, "sytri")({part, n, v[0].data, v[0].pitch, v[1].data, Workspace{v->type, 2 * n}, v[2].data});
  });
}

void sytrs(Call& c) {
  char part = c.triangle();
  int64_t n = c.size("n"), columns = c.size("nrhs");
  c.submit({c.matrix("A", n, n), symmetric_pivots(c, n), c.matrix("B", n, columns), info(c)}, [=](Cpu&, const View* v) {
    check_pivots(v[1].as<int>(), n, -n, n);
    Fortran(v->type, "sytrs")({part, n, columns, v[0].data, v[0].pitch, v[1].data, v[2].data, v[2].pitch, v[3].data});
  });
}

/// gesv and gels. A GPU factors in a low precision and refines; a CPU gains nothing by that, and solves at once.
void solve(Call& c) {
  cudaDataType type = kUntyped;
  bool has_params = c.is_named("IRS"), is_square = c.is_named("gesv");
  if (has_params) {
    auto& params = c.object<Options>("params");
    c.object<Options>("infos") = params;
    type = params.type;
    if (type == kUntyped)
      throw Refusal{CUSOLVER_STATUS_IRS_PARAMS_INVALID_PREC, "its main precision must be of 32 or 64 bits"};
  }
  int64_t m = c.size("m"), n = is_square ? m : c.size("n"), columns = c.size("nrhs");
  if (m < n) c.unsupported("it takes only systems with m >= n");
  Operand a = c.matrix("A", m, n, type), pivots = is_square && !has_params ? c.integers("ipiv", n) : Operand();
  Operand b = c.matrix("B", m, columns, type), x = c.matrix("X", n, columns, type);
  c.skip(2);
  c.give(0);
  c.submit({a, pivots, b, x, info(c)}, [=](Cpu& cpu, const View* v) {
    Temporary factors(v->type, m, n), sides(v->type, m, columns);
    copy_elements(cpu, v[0], factors);
    copy_elements(cpu, v[2], sides);
    if (is_square) {
      FortranArgument order = v[1].data ? FortranArgument(v[1].data) : Workspace{CUDA_R_32I, n};
      Fortran(v->type, "gesv")({n, columns, factors.data, factors.pitch, order, sides.data, sides.pitch, v[4].data});
    } else {
      Fortran(v->type, "gels")(
          {'N', m, n, columns, factors.data, factors.pitch, sides.data, sides.pitch, Workspace{v->type}, v[4].data});
    }
    sides.rows = n;
    copy_elements(cpu, sides, v[3]);
  });
}

}  // namespace heddle::cusolver
