// Sorting a matrix's entries within its format.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "libraries/cusparse/analysis.h"

namespace heddle::cusparse {
namespace {

/// Sorts the entries from `begin` to `end` by two keys, and moves `order` along. The last two may be null.
void sort_entries(int* key, int* second_key, int* order, int64_t begin, int64_t end) {
  std::vector<std::array<int, 4>> entries;
  for (int64_t i = begin; i < end; ++i)
    entries.push_back({key[i], second_key ? second_key[i] : 0, int(i), order ? order[i] : 0});
  std::ranges::sort(entries);
  for (int64_t i = begin; i < end; ++i) {
    key[i] = entries[i - begin][0];
    if (second_key) second_key[i] = entries[i - begin][1];
    if (order) order[i] = entries[i - begin][3];
  }
}

/// Element `i` comes from `order[i]`, or goes there if it `undoes`.
void permute(const View& array, const std::vector<int>& order, bool undoes) {
  size_t unit = bytes_of(array.type);
  std::vector<char> before(array.as<char>(), array.as<char>() + order.size() * unit);
  for (int i = 0; i < int(order.size()); ++i)
    std::memcpy(array.address(undoes ? order[i] : i, 0), &before[(undoes ? i : order[i]) * unit], unit);
}

}  // namespace

void identity(Call& c) {
  int64_t n = c.size("n");
  c.submit({c.integers("p", n)}, [=](Cpu&, const View* v) { std::iota(v->as<int>(), v->as<int>() + n, 0); });
}

void sort_compressed(Call& c) {
  int64_t m = c.size("m"), n = c.size("n"), count = c.size("nnz"), lines = c.is_named("csr") ? m : n;
  int64_t base = descriptor(c)[kBase];
  c.submit({c.integers("the offsets", lines + 1), c.integers("the indices", count), c.integers("P", count).optional()},
           [=](Cpu&, const View* v) {
             Indices starts(v[0], base, count + 1);
             for (int64_t line = 0; line < lines; ++line)
               sort_entries(v[1].as<int>(), nullptr, v[2].as<int>(), starts[line], starts[line + 1]);
           });
}

void sort_coo(Call& c) {
  c.size("m"), c.size("n");
  int64_t count = c.size("nnz");
  c.submit({c.integers("cooRows", count), c.integers("cooCols", count), c.integers("P", count).optional()},
           [count, by_rows = c.is_named("ByRow")](Cpu&, const View* v) {
             sort_entries(v[!by_rows].as<int>(), v[by_rows].as<int>(), v[2].as<int>(), 0, count);
           });
}

/// csru2csr, and csr2csru, which undoes it.
void sort_with_values(Call& c) {
  int64_t m = c.size("m");
  c.size("n");
  int64_t count = c.size("nnz"), base = descriptor(c)[kBase];
  std::vector<Operand> operands{c.array("the values", count).as_stored(), c.integers("the offsets", m + 1),
                                c.integers("the indices", count)};
  std::shared_ptr<Analysis> kept = analysis_of(descriptor(c));
  bool undoes = c.is_named("csr2csru");
  if (!undoes) kept->matrix[kCount] = count;
  c.require(kept->matrix[kCount] == count, "its info was not given to csru2csr with this matrix");
  c.submit(operands, [=](Cpu&, const View* v) {
    std::vector<int>& order = kept->order;
    if (undoes) {
      permute(v[2], order, true);
    } else {
      order.resize(count);
      std::iota(order.begin(), order.end(), 0);
      Indices starts(v[1], base, count + 1);
      for (int64_t row = 0; row < m; ++row)
        sort_entries(v[2].as<int>(), nullptr, order.data(), starts[row], starts[row + 1]);
    }
    permute(v[0], order, undoes);
  });
}

}  // namespace heddle::cusparse
