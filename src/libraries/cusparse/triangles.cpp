// Triangular solves, and the incomplete factors that programs solve with.
#include <optional>

#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {

/// What one call leaves for a later one. Only work touches the optional parts, so they are in stream order.
struct Analysis {
  Descriptor matrix;
  char operation = 'N';
  cudaDataType type = kUntyped;
  /// As on a GPU, a solve uses the values as they were when analysed or last updated.
  std::optional<Rows> rows;
  std::optional<Temporary> values, diagonal;

  int64_t zero_pivot = -1;
  std::optional<std::pair<double, std::complex<double>>>
      boost;  ///< A pivot no larger than the first becomes the second.
};

namespace {

std::shared_ptr<Analysis> analysis_of(Descriptor& info) {
  if (!info.analysis) info.analysis = std::make_shared<Analysis>();
  return info.analysis;
}

void take_values(Cpu& cpu, Analysis& kept, const View& values) {
  if (values.data) copy_elements(cpu, values, *kept.values);
  for (int64_t i = 0; i < kept.rows->count(); ++i) {
    std::complex<double> pivot = 0;
    kept.rows->for_each(
        i, [&](int64_t j, int64_t place) { pivot += j == i ? load(kept.values->address(place, 0), kept.type) : 0; });
    store(pivot, kept.diagonal->address(i, 0), kept.type);
  }
}

/// `places` has, for each column, its place in the row that is being factored, or -1.
template <class T>
struct Factoring {
  /// L and U, in the pattern of A.
  void lu_row(int64_t i) {
    rows.for_each(i, [&](int64_t k, int64_t place) {
      if (k >= i) return;
      T factor = values[place] /= pivot(k);
      rows.for_each(k, [&](int64_t j, int64_t above) {
        if (j > k && places[j] >= 0) values[places[j]] -= factor * values[above];
      });
    });
  }

  /// Cholesky's L, in the pattern of A's lower triangle.
  void cholesky_row(int64_t i) {
    rows.for_each(i, [&](int64_t k, int64_t place) {
      if (k > i) return;
      T& x = values[place];
      rows.for_each(k, [&](int64_t j, int64_t other) {
        if (j < k && places[j] >= 0) x -= values[places[j]] * conjugate_if(true, values[other]);
      });
      x = k < i ? x / pivot(k) : T(std::sqrt(std::real(x)));
    });
  }

  T pivot(int64_t row) const { return diagonal[row] < 0 ? T(0) : values[diagonal[row]]; }

  const Rows& rows;
  T* values;
  std::vector<int64_t> places = std::vector<int64_t>(rows.count(), -1), diagonal = places;
};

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
    return submit_in_one_type(c, operands, [=](Cpu& cpu, const View* v) {
      kept->rows.emplace(a, v, op != 'N', true);
      kept->values.emplace(kept->type, v[2].rows, 1), kept->diagonal.emplace(kept->type, n, 1);
      take_values(cpu, *kept, v[2]);
    });
  }
  std::shared_ptr<Analysis> kept = info.analysis;
  c.require(kept && kept->operation == op && kept->type == c.type() && kept->matrix.rows() == n,
            "its descriptor was not given to the analysis of this matrix and operation");
  bool is_lower = (kept->matrix[kFill] == CUSPARSE_FILL_MODE_LOWER) == (op == 'N'), is_unit = kept->matrix[kDiagonal];
  submit_in_one_type(
      c, {alpha, dense(b, "the right side"), dense(x, "the solution", true)}, [=](Cpu& cpu, const View* v) {
        if (!kept->rows) throw Cpu::Fault{"ran before its analysis; put both in one stream", cudaErrorLaunchFailure};
        with_blas_type(v->type, [&]<class T>(T) {
          const T *values = kept->values->as<T>(), *diagonal = kept->diagonal->as<T>();
          cpu.parallel_for(result.columns, grain_for(double(kept->values->rows)), [&](int64_t begin, int64_t end) {
            for (int64_t j = begin; j < end; ++j)
              for (int64_t step = 0; step < n; ++step) {
                int64_t i = is_lower ? step : n - 1 - step;
                T rest = *v[0].as<T>() * sides.get<T>(v[1], i, j);
                kept->rows->for_each(i, [&](int64_t k, int64_t place) {
                  if (is_lower ? k < i : k > i)
                    rest -= conjugate_if(op == 'C', values[place]) * result.at<T>(v[2], k, j);
                });
                result.at<T>(v[2], i, j) = is_unit ? rest : rest / conjugate_if(op == 'C', diagonal[i]);
              }
          });
        });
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

/// csrilu02 and csric02. Their analyses only look for a missing diagonal.
void incomplete_factors(Call& c) {
  int64_t n = c.size("m"), count = c.size("nnz");
  Descriptor a = older_matrix(c, n, n, count);
  std::shared_ptr<Analysis> kept = analysis_of(descriptor(c));
  bool factors = !c.is_named("analysis"), is_lu = c.is_named("ilu");
  std::vector<Operand> operands;
  add_sparse(operands, a, factors);
  c.compute_in(a.type());
  c.submit(operands, [=](Cpu&, const View* v) {
    Rows rows(a, v, false);
    kept->zero_pivot = -1;
    with_blas_type(a.type(), [&]<class T>(T) {
      Factoring<T> f{rows, v[2].as<T>()};
      for (int64_t i = 0; i < n; ++i) {
        rows.for_each(i, [&](int64_t j, int64_t place) { f.places[j] = place; });
        int64_t corner = f.diagonal[i] = f.places[i];
        if (factors) is_lu ? f.lu_row(i) : f.cholesky_row(i);
        if (factors && corner >= 0 && kept->boost && std::abs(f.pivot(i)) <= kept->boost->first)
          store(kept->boost->second, f.values + corner, a.type());
        bool is_zero = corner < 0 || (factors && !(std::abs(f.pivot(i)) > 0));
        if (is_zero && kept->zero_pivot < 0) kept->zero_pivot = i + a[kBase];
        rows.for_each(i, [&](int64_t j, int64_t) { f.places[j] = -1; });
      }
    });
  });
}

void boost_pivots(Call& c) {
  std::shared_ptr<Analysis> kept = analysis_of(descriptor(c));
  if (!c.next().bits) return c.submit([=](Cpu&) { kept->boost.reset(); });
  c.submit({c.scalar().as_stored(), c.scalar().as_stored()},
           [=](Cpu&, const View* v) { kept->boost.emplace(v[0].value().real(), v[1].value()); });
}

void zero_pivot(Call& c) {
  std::shared_ptr<Analysis> kept = analysis_of(descriptor(c));
  c.submit({c.result().as_stored()}, [=](Cpu&, const View* v) { *v->as<int>() = int(kept->zero_pivot); });
  c.wait();
  if (kept->zero_pivot >= 0) throw Refusal{CUSPARSE_STATUS_ZERO_PIVOT};
}

}  // namespace heddle::cusparse
