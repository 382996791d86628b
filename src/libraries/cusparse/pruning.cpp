// Dropping a matrix's small entries. As in assembly.cpp, the step that counts and the step that writes each do it all.
#include <algorithm>
#include <cmath>

#include "libraries/cusparse/assembly.h"

namespace heddle::cusparse {
namespace {

/// The size of the largest among the smallest `percentage` of the numbers.
double percentile(const View& values, double percentage) {
  std::vector<double> sizes;
  for (int64_t j = 0; j < values.columns; ++j)
    for (int64_t i = 0; i < values.rows; ++i) sizes.push_back(std::abs(values.at<Number>(i, j)));
  if (sizes.empty()) return 0;
  auto place = sizes.begin() + std::max(int64_t(std::ceil(double(sizes.size()) * percentage / 100)) - 1, int64_t{0});
  std::ranges::nth_element(sizes, place);
  return *place;
}

Assembly large_entries(const Descriptor& matrix, const View* arrays, double threshold) {
  Rows rows(matrix, arrays, false);
  Assembly kept(matrix.columns());
  for (int64_t i = 0; i < rows.count(); ++i, kept.end_row())
    rows.for_each(i, [&](int64_t j, int64_t place) {
      if (Number value = arrays[2].as<Number>()[place]; std::abs(value) > threshold) kept.add(j, value);
    });
  return kept;
}

Assembly large_entries(const View& dense, double threshold) {
  Assembly kept(dense.columns);
  for (int64_t i = 0; i < dense.rows; ++i, kept.end_row())
    for (int64_t j = 0; j < dense.columns; ++j)
      if (Number value = dense.at<Number>(i, j); std::abs(value) > threshold) kept.add(j, value);
  return kept;
}

double tolerance(Call& c) {
  double value = c.real();
  c.require(value >= 0, "`tol` is negative");
  return value;
}

}  // namespace

void prune(Call& c) {
  bool is_dense = c.is_named("Dense"), counts = c.is_named("Nnz"), has_threshold = !c.is_named("Percentage");
  int64_t m = c.size("m"), n = c.size("n");
  Descriptor from = is_dense ? Descriptor() : older_matrix(c, m, n, c.size("nnzA"));
  Operand source = is_dense ? c.matrix("A", m, n) : Operand(), threshold = has_threshold ? c.scalar() : Operand();
  double percentage = has_threshold ? 0 : c.real();
  c.require(percentage >= 0 && percentage <= 100, "`percentage` must be from 0 to 100");
  Descriptor to = older_matrix(c, m, n, 0, !counts);
  std::vector<Operand> operands{threshold, counts ? c.result().as_stored() : Operand(), source};
  if (!is_dense) add_sparse(operands, from);
  c.compute_in(CUDA_C_64F);
  submit_in_one_type(c, operands, [=](Cpu& cpu, const View* v) {
    double least = has_threshold ? v[0].value().real() : percentile(v[is_dense ? 2 : 5], percentage);
    Assembly kept = is_dense ? large_entries(v[2], least) : large_entries(from, v + 3, least);
    if (counts) *v[1].as<int>() = int(kept.count());
    kept.write(cpu, to, counts ? Extent::Offsets : Extent::Values);
  });
}

void count_large(Call& c) {
  int64_t m = c.size("m");
  Descriptor a = older_matrix(c, m, 0, 0, false);
  Operand counts = c.integers("nnzPerRow", m), total = c.result().as_stored();
  double least = tolerance(c);
  Operand offsets = in_memory("the offsets", a[kMajor], CUDA_R_32I, m + 1).as_stored();
  c.submit({offsets, counts, total}, [=](Cpu& cpu, const View* v) {
    size_t unit = bytes_of(a.type());
    int64_t count = Indices(v[0], a[kBase], INT64_MAX)[m];
    const char* values = cpu.reach("the values", reinterpret_cast<const char*>(a[kValues]), count * unit);
    Indices starts(v[0], a[kBase], count + 1);
    int& sum = *v[2].as<int>() = 0;
    for (int64_t row = 0; row < m; ++row) {
      int& large = v[1].as<int>()[row] = 0;
      for (int64_t i = starts[row]; i < starts[row + 1]; ++i)
        large += std::abs(load(values + i * unit, a.type())) > least;
      sum += large;
    }
  });
}

void compress(Call& c) {
  int64_t m = c.size("m"), n = c.size("n");
  Descriptor from = older_matrix(c, m, n);
  std::swap(from[kMajor], from[kMinor]);  // This function alone takes the indices first.
  from[kCount] = c.size("nnzA");
  c.skip();
  Descriptor to = from;
  for (Field field : {kValues, kMinor, kMajor}) to[field] = c.next().as<int64_t>();
  double least = tolerance(c);
  std::vector<Operand> operands;
  add_sparse(operands, from);
  c.compute_in(CUDA_C_64F);
  submit_in_one_type(c, operands,
                     [=](Cpu& cpu, const View* v) { large_entries(from, v, least).write(cpu, to, Extent::Values); });
}

}  // namespace heddle::cusparse
