// Triangular solves.
#include "libraries/cusparse/analysis.h"

namespace heddle::cusparse {
namespace {

void take_values(Cpu& cpu, Analysis& kept, const View& values) {
  if (values.data) copy_elements(cpu, values, *kept.values);
  for (int64_t i = 0; i < kept.rows->count(); ++i) {
    std::complex<double> pivot = 0;
    kept.rows->for_each(
        i, [&](int64_t j, int64_t place) { pivot += j == i ? load(kept.values->address(place, 0), kept.type) : 0; });
    store(pivot, kept.diagonal->address(i, 0), kept.type);
  }
}

void take_matrix(Cpu& cpu, Analysis& kept, const View* arrays) {
  kept.rows.emplace(kept.matrix, arrays, kept.operation != 'N', true);
  kept.values.emplace(kept.type, arrays[2].rows, 1), kept.diagonal.emplace(kept.type, kept.matrix.rows(), 1);
  take_values(cpu, kept, arrays[2]);
}

/// `v` has alpha, the right sides and the solutions.
void substitute(Cpu& cpu, const Analysis& kept, const Dense& sides, const Dense& result, const View* v) {
  char op = kept.operation;
  int64_t n = result.rows;
  bool is_lower = (kept.matrix[kFill] == CUSPARSE_FILL_MODE_LOWER) == (op == 'N'), is_unit = kept.matrix[kDiagonal];
  with_blas_type(v->type, [&]<class T>(T) {
    const T *values = kept.values->as<T>(), *diagonal = kept.diagonal->as<T>();
    cpu.parallel_for(result.columns, grain_for(double(kept.values->rows)), [&](int64_t begin, int64_t end) {
      for (int64_t j = begin; j < end; ++j)
        for (int64_t step = 0; step < n; ++step) {
          int64_t i = is_lower ? step : n - 1 - step;
          T rest = *v[0].as<T>() * sides.get<T>(v[1], i, j);
          kept.rows->for_each(i, [&](int64_t k, int64_t place) {
            if (is_lower ? k < i : k > i) rest -= conjugate_if(op == 'C', values[place]) * result.at<T>(v[2], k, j);
          });
          result.at<T>(v[2], i, j) = is_unit ? rest : rest / conjugate_if(op == 'C', diagonal[i]);
        }
    });
  });
}

}  // namespace

/// The analysis and the solve of SpSV and SpSM.
void solve_triangle(Call& c) {
  char op = c.operation(), op_b = c.is_named("SpSM") ? c.operation() : 'N';
  Operand alpha = c.scalar(compute_type(c));
  const Descriptor &a = descriptor(c), &b = descriptor(c), &x = descriptor(c);
  c.skip(2);
  Descriptor& info = descriptor(c);
  Dense sides(b, op_b), result(x, 'N');
  int64_t n = a.rows();
  c.require(a.columns() == n && sides.rows == n && result.rows == n && sides.columns == result.columns,
            "the shapes of its operands do not agree");
  if (c.is_named("analysis")) {
    auto kept = info.analysis = std::make_shared<Analysis>();
    kept->matrix = a, kept->operation = op, kept->type = c.type();
    std::vector<Operand> operands;
    add_sparse(operands, a);
    return submit_in_one_type(c, operands, [=](Cpu& cpu, const View* v) { take_matrix(cpu, *kept, v); });
  }
  std::shared_ptr<Analysis> kept = info.analysis;
  c.require(kept && kept->operation == op && kept->type == c.type() && kept->matrix.rows() == n,
            "its descriptor was not given to the analysis of this matrix and operation");
  submit_in_one_type(c, {alpha, dense(b, "the right side"), dense(x, "the solution", true)},
                     [=](Cpu& cpu, const View* v) {
                       if (!kept->rows)
                         throw Cpu::Fault{"ran before its analysis; put both in one stream", cudaErrorLaunchFailure};
                       substitute(cpu, *kept, sides, result, v);
                     });
}

void update_triangle(Call& c) {
  std::shared_ptr<Analysis> kept = descriptor(c).analysis;
  c.require(kept.get(), "its descriptor was given to no analysis");
  Descriptor changed = kept->matrix;
  changed[kValues] = Word(c.pointer("newValues")).as<int64_t>();
  bool only_diagonal = c.integer("updatePart", 0, 1);
  std::vector<Operand> operands;
  add_sparse(operands, changed);
  if (only_diagonal) operands.back().rows = changed.rows();
  c.compute_in(kept->type);
  submit_in_one_type(c, {operands.back()}, [=](Cpu& cpu, const View* v) {
    if (kept->rows) only_diagonal ? copy_elements(cpu, *v, *kept->diagonal) : take_values(cpu, *kept, *v);
  });
}

/// bsrsv2 and bsrsm2. Their analyses only look for a missing diagonal, and a solve uses the values that it is given.
void solve_block_triangle(Call& c) {
  bool is_vector = c.is_named("bsrsv"), solves = c.is_named("solve");
  char direction = c.option("the direction", "RC"), op = c.operation(), op_x = is_vector ? 'N' : c.operation();
  int64_t lines = c.size("mb"), columns = is_vector ? 1 : c.size("n"), count = c.size("nnzb");
  Operand alpha = solves ? c.scalar() : Operand();
  Descriptor a = block_matrix(c, direction, lines, lines, count), b, x;
  std::shared_ptr<Analysis> kept = analysis_of(descriptor(c));
  if (solves) b = older_dense(c, a.rows(), columns, op_x), x = older_dense(c, a.rows(), columns, op_x);
  std::vector<Operand> operands{alpha, solves ? dense(b, "the right side") : Operand(),
                                solves ? dense(x, "the solution", true) : Operand()};
  add_sparse(operands, a);
  c.compute_in(a.type());
  c.submit(operands, [=](Cpu& cpu, const View* v) {
    kept->matrix = a, kept->operation = op, kept->type = a.type(), kept->zero_pivot = -1;
    take_matrix(cpu, *kept, v + 3);
    for (int64_t i = a.rows(); !a[kDiagonal] && i-- > 0;) {
      bool is_present = false;
      kept->rows->for_each(i, [&](int64_t j, int64_t) { is_present |= j == i; });
      if (!is_present || (solves && load(kept->diagonal->address(i, 0), a.type()) == 0.0))
        kept->zero_pivot = i / a[kBlockRows] + a[kBase];
    }
    if (solves) substitute(cpu, *kept, Dense(b, op_x), Dense(x, op_x), v);
  });
}

}  // namespace heddle::cusparse
