#include "libraries/cusparse/matrices.h"

#include <numeric>

namespace heddle::cusparse {
namespace {

struct Lengths {
  int64_t major, minor, values;
};

Lengths lengths_of(const Descriptor& m) {
  int64_t count = m[kCount], block = m[kBlockRows];
  switch (m[kFormat]) {
    case CUSPARSE_FORMAT_CSR: return {m[kRows] + 1, count, count};
    case CUSPARSE_FORMAT_CSC: return {m[kColumns] + 1, count, count};
    case CUSPARSE_FORMAT_COO: return {count, count, count};
    case CUSPARSE_FORMAT_BSR: return {m[kRows] + 1, count, count * block * m[kBlockColumns]};
    case CUSPARSE_FORMAT_BLOCKED_ELL: return {0, m[kRows] / block * (m[kEllColumns] / block), count};
    case CUSPARSE_FORMAT_SLICED_ELLPACK: return {(m[kRows] + block - 1) / block + 1, m[kStored], m[kStored]};
    default: return {0, count, count};  // A vector.
  }
}

/// Calls `body(row, column, place among the values)`. In the ELL formats, an index of -1 is padding.
void for_each_entry(const Descriptor& m, const View* arrays,
                    const std::function<void(int64_t, int64_t, int64_t)>& body) {
  Lengths lengths = lengths_of(m);
  int64_t format = m[kFormat], height = m[kBlockRows], width = m[kBlockColumns];
  Indices major(arrays[0], m[kBase], format == CUSPARSE_FORMAT_COO ? m[kRows] : lengths.minor + 1);
  Indices minor(arrays[1], m[kBase], m[format == CUSPARSE_FORMAT_CSC ? kRows : kColumns]);
  if (format == CUSPARSE_FORMAT_COO) {
    for (int64_t i = 0; i < lengths.values; ++i) body(major[i], minor[i], i);
    return;
  }
  if (format == CUSPARSE_FORMAT_BLOCKED_ELL) {
    int64_t blocks = m[kEllColumns] / height;
    minor.limit /= height;
    for (int64_t row = 0; row < m[kRows] / height * height; ++row)
      for (int64_t i = 0; i < blocks * height; ++i)
        if (int64_t block = row / height * blocks + i / height; minor.raw(block) != -1)
          body(row, minor[block] * height + i % height, row * m[kEllColumns] + i);
    return;
  }
  for (int64_t line = 0; line + 1 < lengths.major; ++line)
    for (int64_t first = major[line], i = first; i < major[line + 1]; ++i) {
      if (format == CUSPARSE_FORMAT_CSR) body(line, minor[i], i);
      if (format == CUSPARSE_FORMAT_CSC) body(minor[i], line, i);
      if (format == CUSPARSE_FORMAT_SLICED_ELLPACK && minor.raw(i) != -1 &&
          line * height + (i - first) % height < m[kRows])
        body(line * height + (i - first) % height, minor[i], i);
      if (format != CUSPARSE_FORMAT_BSR) continue;
      for (int64_t y = 0; y < height; ++y)
        for (int64_t x = 0; x < width; ++x)
          body(line * height + y, minor[i] * width + x,
               i * height * width + (m[kOrder] == CUSPARSE_ORDER_ROW ? y * width + x : x * height + y));
    }
}

}  // namespace

void index_out_of_range(int64_t index, int64_t limit) {
  throw Cpu::Fault{"made an illegal memory access: an index or offset, counted from 0, is " + std::to_string(index) +
                   " and must be below " + std::to_string(limit) + "; check the sizes and the index base"};
}

void add_sparse(std::vector<Operand>& operands, const Descriptor& m, bool values_are_written) {
  Lengths lengths = lengths_of(m);
  operands.push_back(in_memory("the offsets or rows", m[kMajor], index_type(m[kMajorType]), lengths.major).as_stored());
  operands.back().stride = m[m[kFormat] == CUSPARSE_FORMAT_COO ? kValuesStride : kMajorStride];
  operands.push_back(in_memory("the indices", m[kMinor], index_type(m[kMinorType]), lengths.minor).as_stored());
  operands.back().stride = m[m[kFormat] == CUSPARSE_FORMAT_BSR ? kMinorStride : kValuesStride];
  operands.push_back(in_memory("the values", m[kValues], m.type(), lengths.values, values_are_written));
  operands.back().stride = m[kValuesStride];
}

Operand dense(const Descriptor& m, const char* name, bool is_written) {
  bool by_rows = m[kOrder] == CUSPARSE_ORDER_ROW;
  Operand operand = in_memory(name, m[kValues], m.type(), m[by_rows ? kColumns : kRows], is_written);
  operand.columns = m[by_rows ? kRows : kColumns], operand.pitch = m[kPitch], operand.stride = m[kValuesStride];
  return operand;
}

Descriptor older_matrix(Call& c, int64_t rows, int64_t columns, int64_t count, bool has_indices) {
  Descriptor m = descriptor(c);
  if (m[kMatrixType] != CUSPARSE_MATRIX_TYPE_GENERAL)
    throw Refusal{CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED, "it takes only general matrices"};
  m[kFormat] = CUSPARSE_FORMAT_CSR, m[kRows] = rows, m[kColumns] = columns;
  m[kCount] = c.next_is(Word::Kind::Integer) ? c.size("nnz") : count;
  if (c.peek().type() != CUDA_R_32I) m[kType] = c.peek().type(), m[kValues] = c.next().as<int64_t>();
  m[kMajor] = c.next().as<int64_t>();
  if (has_indices) m[kMinor] = c.next().as<int64_t>();
  return m;
}

void set_blocks(Descriptor& m, char direction, int64_t height, int64_t width) {
  m[kFormat] = CUSPARSE_FORMAT_BSR, m[kBlockRows] = height, m[kBlockColumns] = width;
  m[kOrder] = direction == 'R' ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
}

Descriptor block_matrix(Call& c, char direction, int64_t rows, int64_t columns, int64_t count) {
  Descriptor m = older_matrix(c, rows, columns, count);
  int64_t side = c.size("blockDim", 1);
  set_blocks(m, direction, side, side);
  return m;
}

Descriptor older_dense(Call& c, int64_t rows, int64_t columns, char operation) {
  if (operation != 'N') std::swap(rows, columns);
  Descriptor m;
  m[kRows] = rows, m[kColumns] = columns, m[kOrder] = CUSPARSE_ORDER_COL, m[kBatch] = 1, m[kType] = c.peek().type();
  m[kValues] = c.next().as<int64_t>();
  m[kPitch] = c.is_named("bsrmv") || c.is_named("bsrsv") ? rows : c.size("a leading dimension", rows);
  return m;
}

Rows::Rows(const Descriptor& m, const View* arrays, bool transposed, bool keeps)
    : count_(transposed ? m.columns() : m.rows()) {
  if (!keeps && m[kFormat] == (transposed ? CUSPARSE_FORMAT_CSC : CUSPARSE_FORMAT_CSR)) {
    starts_ = {arrays[0], m[kBase], m[kCount] + 1};
    columns_ = {arrays[1], m[kBase], transposed ? m.rows() : m.columns()};
    return;
  }
  // A counting sort, which keeps the order within a row.
  own_starts_.resize(count_ + 2);
  for_each_entry(m, arrays,
                 [&](int64_t row, int64_t column, int64_t) { ++own_starts_[(transposed ? column : row) + 2]; });
  std::partial_sum(own_starts_.begin(), own_starts_.end(), own_starts_.begin());
  own_columns_.resize(own_starts_.back()), places_.resize(own_starts_.back());
  for_each_entry(m, arrays, [&](int64_t row, int64_t column, int64_t place) {
    if (transposed) std::swap(row, column);
    int64_t slot = own_starts_[row + 1]++;
    own_columns_[slot] = column, places_[slot] = place;
  });
  starts_ = Indices(own_starts_), columns_ = Indices(own_columns_);
}

}  // namespace heddle::cusparse
