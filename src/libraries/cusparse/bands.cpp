// Systems with three or five diagonals, by LAPACK's banded solver.
#include <cmath>

#include "libraries/cusparse/cusparse.h"

namespace heddle::cusparse {
namespace {

/// The operands are the diagonals from the lowest, each with an element for every row, and then the right sides.
/// Their elements are `step` apart.
void submit_bands(Call& c, const std::vector<Operand>& operands, int64_t m, int64_t step) {
  auto bands = int64_t(operands.size()) - 1, reach = bands / 2;
  c.compute_in(operands[0].type);
  c.submit(operands, [=, gbsv = Fortran(c.type(), "gbsv")](Cpu&, const View* v) {
    const View& sides = v[bands];
    int64_t columns = step == 1 ? sides.columns : 1;
    Temporary matrix(v->type, bands + reach, m), x(v->type, m, columns);
    for (int64_t band = 0; band < bands; ++band) {
      int64_t offset = band - reach, first = std::max<int64_t>(-offset, 0);
      convert({v[band].address(first * step, 0), v->type, size_t(step)},
              {matrix.address(2 * reach - offset, first + offset), v->type, size_t(matrix.pitch)},
              std::max<int64_t>(m - std::abs(offset), 0));
    }
    auto column = [&](int64_t j) { return Run{sides.address(0, j), v->type, size_t(step)}; };
    for (int64_t j = 0; j < columns; ++j) convert(column(j), {x.address(0, j), v->type}, m);
    int singular = 0;
    gbsv({m, reach, reach, columns, matrix.data, matrix.pitch, Workspace{CUDA_R_32I, m}, x.data, x.pitch, &singular});
    double nan = NAN;
    for (int64_t j = 0; j < columns; ++j)
      convert(singular ? Run{&nan, CUDA_R_64F, 0} : Run{x.address(0, j), v->type}, column(j), m);
  });
}

}  // namespace

void tridiagonal(Call& c) {
  bool is_batch = c.is_named("Batch");
  int64_t m = c.size("m", 3), n = is_batch ? 1 : c.size("n");
  std::vector<Operand> operands{c.array("dl", m), c.array("d", m), c.array("du", m),
                                is_batch ? c.array("x", m) : c.matrix("B", m, n)};
  if (is_batch) c.set_batch(c.size("batchCount"));
  int64_t stride = is_batch ? c.size("batchStride", m) : 0;
  for (Operand& operand : operands) operand.stride = stride;
  submit_bands(c, operands, m, 1);
}

/// The members of a batch take turns in memory.
void interleaved(Call& c) {
  c.skip();
  int64_t m = c.size("m"), count = c.from_end(2).as<int>();
  std::vector<Operand> operands;
  while (c.next_is(Word::Kind::Pointer)) {
    operands.push_back(c.array("a diagonal or x", (m - 1) * count + 1));
    operands.back().stride = 1;
  }
  c.set_batch(c.size("batchCount"));
  if (m) submit_bands(c, operands, m, count);
}

}  // namespace heddle::cusparse
