// Conversions between CSR and the older API's block formats. CSR is the case of blocks of one entry.
#include <algorithm>
#include <cstring>

#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {
namespace {

struct BlockSize {
  int64_t rows = 1, columns = 1;
};

/// Takes the side of a square block, or two sides, if the next arguments are those.
BlockSize block_size(Call& c, BlockSize otherwise = {}) {
  if (!c.next_is(Word::Kind::Integer)) return otherwise;
  int64_t rows = c.size("a block's size", 1);
  return {rows, c.next_is(Word::Kind::Integer) ? c.size("a block's size", 1) : rows};
}

/// Most of these functions are not told the number of entries, so work finds it in the offsets.
std::array<View, 3> reach_arrays(Cpu& cpu, Descriptor& m) {
  auto view = [&](const char* name, Field field, cudaDataType type, int64_t count) {
    const char* first = cpu.reach(name, reinterpret_cast<const char*>(m[field]), count * bytes_of(type));
    return View{const_cast<char*>(first), type, count, 1, count};
  };
  View offsets = view("the offsets", kMajor, CUDA_R_32I, m[kRows] + 1);
  m[kCount] = Indices(offsets, m[kBase], INT64_MAX)[m[kRows]];
  int64_t values = m[kValues] ? m[kCount] * m[kBlockRows] * m[kBlockColumns] : 0;
  return {offsets, view("the indices", kMinor, CUDA_R_32I, m[kCount]), view("the values", kValues, m.type(), values)};
}

/// The offsets and indices, from 0, of the blocks that cover a matrix's entries.
struct Cover {
  Cover(const Rows& rows, BlockSize block) {
    for (int64_t top = 0; top < rows.count(); top += block.rows) {
      for (int64_t row = top; row < std::min(top + block.rows, rows.count()); ++row)
        rows.for_each(row, [&](int64_t column, int64_t) { columns.push_back(int(column / block.columns)); });
      std::sort(columns.begin() + starts.back(), columns.end());
      columns.erase(std::unique(columns.begin() + starts.back(), columns.end()), columns.end());
      starts.push_back(int(columns.size()));
    }
  }

  int64_t place_of(int64_t row, int64_t column) const {
    return std::lower_bound(columns.begin() + starts[row], columns.begin() + starts[row + 1], column) - columns.begin();
  }

  std::vector<int> starts{0}, columns;
};

}  // namespace

void reblock(Call& c) {
  char direction = c.option("the direction", "RC");
  int64_t m = c.size("m"), n = c.size("n");
  if (c.next_is(Word::Kind::Integer)) c.size("nnzb");
  bool counts = c.is_named("Nnz"), is_from_csr = c.is_named("csr2");
  Descriptor from = older_matrix(c, m, n);
  BlockSize first = block_size(c), source = is_from_csr ? BlockSize() : first;
  Descriptor to = older_matrix(c, 0, 0, 0, !counts);
  BlockSize block = block_size(c, is_from_csr ? first : BlockSize());
  set_blocks(from, direction, source.rows, source.columns);
  c.submit({counts ? c.result().as_stored() : Operand()}, [=](Cpu& cpu, const View* total) {
    Descriptor matrix = from;
    std::array<View, 3> arrays = reach_arrays(cpu, matrix);
    Rows rows(matrix, arrays.data(), false);
    Cover cover(rows, block);
    auto write = [&](const char* name, Field field, const std::vector<int>& indices) {
      std::ranges::transform(indices, cpu.reach(name, reinterpret_cast<int*>(to[field]), indices.size()),
                             [&](int index) { return int(index + to[kBase]); });
    };
    write("the result's offsets", kMajor, cover.starts);
    if (counts) return void(*total->as<int>() = cover.starts.back());
    write("the result's indices", kMinor, cover.columns);
    size_t unit = bytes_of(from.type()), area = block.rows * block.columns, bytes = cover.columns.size() * area * unit;
    char* values = cpu.reach("the result's values", reinterpret_cast<char*>(to[kValues]), bytes);
    std::fill_n(values, bytes, 0);
    for (int64_t row = 0; row < rows.count() && arrays[2].data; ++row)
      rows.for_each(row, [&](int64_t column, int64_t place) {
        int64_t y = row % block.rows, x = column % block.columns;
        size_t slot = cover.place_of(row / block.rows, column / block.columns) * area +
                      (direction == 'R' ? y * block.columns + x : x * block.rows + y);
        std::memcpy(values + slot * unit, arrays[2].address(place, 0), unit);
      });
  });
}

}  // namespace heddle::cusparse
