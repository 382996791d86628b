// Incomplete factors.
#include "libraries/cusparse/analysis.h"

namespace heddle::cusparse {
namespace {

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

/// ilu02 and ic02, for CSR and for blocks, all of whose entries count as present. Their
/// analyses only look for a missing diagonal.
void incomplete_factors(Call& c) {
  char direction = c.is_named("bsr") ? c.option("the direction", "RC") : 0;
  int64_t lines = c.size("m"), count = c.size("nnz");
  Descriptor a = direction ? block_matrix(c, direction, lines, lines, count) : older_matrix(c, lines, lines, count);
  int64_t n = a.rows(), side = direction ? a[kBlockRows] : 1;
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
        if (is_zero && kept->zero_pivot < 0) kept->zero_pivot = i / side + a[kBase];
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
