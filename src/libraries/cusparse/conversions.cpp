// From one format to another.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "libraries/cusparse/matrices.h"

namespace heddle::cusparse {
namespace {

/// Takes the sizes, and then the values, offsets and indices.
Descriptor counted_csr(Call& c) {
  Descriptor from;
  from[kFormat] = CUSPARSE_FORMAT_CSR, from[kRows] = c.size("m"), from[kColumns] = c.size("n"),
  from[kCount] = c.size("nnz");
  for (Field field : {kValues, kMajor, kMinor}) from[field] = c.next().as<int64_t>();
  return from;
}

/// `operands` has the result's offsets and indices. `moved` values go with each entry.
void submit_transposition(Call& c, const Descriptor& from, std::vector<Operand> operands, int64_t values,
                          int64_t moved) {
  int64_t count = from[kCount];
  operands.push_back(in_memory("cscVal", values, from.type(), moved * count, true).as_stored());
  add_sparse(operands, from);
  operands.back().rows *= moved, operands.back().seen_as = from.type();
  c.submit(operands, [=](Cpu&, const View* v) {
    Rows columns(from, v + 3, true);
    size_t unit = moved * bytes_of(from.type());
    int next = 0, base = int(from[kBase]);
    for (int64_t column = 0; v[0].as<int>()[column] = next + base, column < columns.count(); ++column)
      columns.for_each(column, [&](int64_t row, int64_t place) {
        if (next == count) index_out_of_range(next, count);
        if (moved) std::memcpy(v[2].as<char>() + next * unit, v[5].as<char>() + place * unit, unit);
        v[1].as<int>()[next++] = int(row) + base;
      });
  });
}

}  // namespace

void to_dense(Call& c) {
  const Descriptor &from = descriptor(c), &to = descriptor(c);
  c.require(from.rows() == to.rows() && from.columns() == to.columns(), "the shapes of its operands do not agree");
  if (from.type() != to.type()) c.unsupported("its matrices must be of one type");
  std::vector<Operand> operands{dense(to, "B", true).as_stored()};
  add_sparse(operands, from);
  operands.back().seen_as = from.type();
  c.submit(operands, [=, by_rows = to[kOrder] == CUSPARSE_ORDER_ROW](Cpu&, const View* v) {
    Rows lines(from, v + 1, !by_rows);
    size_t unit = bytes_of(v->type);
    for (int64_t line = 0; line < lines.count(); ++line) {
      auto* out = static_cast<char*>(std::memset(v[0].address(0, line), 0, v[0].rows * unit));
      lines.for_each(
          line, [&](int64_t i, int64_t place) { std::memcpy(out + i * unit, v[3].as<char>() + place * unit, unit); });
    }
  });
}

void coo_to_csr(Call& c) {
  Operand rows = c.integers("cooRowInd", c.from_end(4).as<int>());
  int64_t count = c.size("nnz"), m = c.size("m");
  Operand offsets = c.integers("csrRowPtr", m + 1);
  auto base = int(c.integer("idxBase", 0, 1));
  c.submit({rows, offsets}, [=](Cpu&, const View* v) {
    int* starts = v[1].as<int>();
    std::fill_n(starts, m + 1, 0);
    starts[0] = base;
    Indices indices(v[0], base, m);
    for (int64_t i = 0; i < count; ++i) ++starts[indices[i] + 1];
    std::partial_sum(starts, starts + m + 1, starts);
  });
}

void csr_to_coo(Call& c) {
  Operand offsets = c.integers("csrRowPtr", c.from_end(3).as<int64_t>() + 1);
  int64_t count = c.size("nnz"), m = c.size("m");
  Operand rows = c.integers("cooRowInd", count);
  int64_t base = c.integer("idxBase", 0, 1);
  c.submit({offsets, rows}, [=](Cpu&, const View* v) {
    Indices starts(v[0], base, count + 1);
    for (int64_t row = 0; row < m; ++row)
      for (int64_t i = starts[row]; i < starts[row + 1]; ++i) v[1].as<int>()[i] = int(row + base);
  });
}

void csr_to_csc(Call& c) {
  Descriptor from = counted_csr(c);
  int64_t values = c.next().as<int64_t>(), count = from[kCount];
  std::vector<Operand> operands{c.integers("cscColPtr", from[kColumns] + 1), c.integers("cscRowInd", count)};
  from[kType] = c.data_type();
  bool moves_values = c.integer("copyValues", 0, 1);
  from[kBase] = c.integer("idxBase", 0, 1);
  submit_transposition(c, from, operands, values, moves_values);
}

/// A block moves whole, so its own layout stays.
void bsr_to_bsc(Call& c) {
  Descriptor from = counted_csr(c);
  int64_t area = c.size("rowBlockDim", 1);
  area *= c.size("colBlockDim", 1);
  from[kType] = c.peek().type();
  int64_t values = c.next().as<int64_t>();
  Operand indices = c.integers("bscRowInd", from[kCount]), offsets = c.integers("bscColPtr", from[kColumns] + 1);
  int64_t moved = c.integer("copyValues", 0, 1) * area;
  from[kBase] = c.integer("idxBase", 0, 1);
  submit_transposition(c, from, {offsets, indices}, values, moved);
}

void count_nonzeros(Call& c) {
  bool by_rows = c.option("the direction", "RC") == 'R';
  int64_t m = c.size("m"), n = c.size("n");
  descriptor(c);
  c.submit({c.matrix("A", m, n), c.integers("nnzPerRowColumn", by_rows ? m : n), c.result().as_stored()},
           [=](Cpu&, const View* v) {
             int *counts = v[1].as<int>(), &total = *v[2].as<int>() = 0;
             std::fill_n(counts, v[1].rows, 0);
             with_blas_type(v->type, [&]<class T>(T zero) {
               for (int64_t j = 0; j < n; ++j)
                 for (int64_t i = 0; i < m; ++i)
                   if (v[0].at<T>(i, j) != zero) ++counts[by_rows ? i : j], ++total;
             });
           });
}

}  // namespace heddle::cusparse
