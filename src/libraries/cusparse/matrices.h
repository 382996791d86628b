// Sparse and dense matrices as work sees them, whatever their format. An index out of range is a fault.
#pragma once

#include "libraries/cusparse/cusparse.h"

namespace heddle::cusparse {

[[noreturn]] void index_out_of_range(int64_t index, int64_t limit);

inline cudaDataType index_type(int64_t type) { return type == CUSPARSE_INDEX_64I ? CUDA_R_64I : CUDA_R_32I; }

/// Indices of either width, counted from 0, which must be below `limit`.
struct Indices {
  Indices() = default;
  Indices(const View& view, int64_t base, int64_t limit)
      : data(view.data), is_wide(view.type == CUDA_R_64I), base(base), limit(limit) {}
  explicit Indices(const std::vector<int64_t>& own) : data(own.data()) {}

  int64_t raw(int64_t i) const {
    return is_wide ? static_cast<const int64_t*>(data)[i] : static_cast<const int*>(data)[i];
  }
  int64_t operator[](int64_t i) const {
    int64_t index = raw(i) - base;
    if (uint64_t(index) >= uint64_t(limit)) index_out_of_range(index, limit);
    return index;
  }

  const void* data = nullptr;
  bool is_wide = true;
  int64_t base = 0, limit = INT64_MAX;
};

/// Appends the major, minor and values arrays.
void add_sparse(std::vector<Operand>& operands, const Descriptor& matrix, bool values_are_written = false);
/// A matrix that is stored by rows is seen as its transpose.
Operand dense(const Descriptor& matrix, const char* name, bool is_written = false);
/// The CSR matrix that the older API gives as a descriptor and arrays. The count and the values may be left out.
Descriptor older_matrix(Call& c, int64_t rows, int64_t columns, int64_t count = 0, bool has_indices = true);
/// Makes what `older_matrix` gave a matrix of blocks, which are stored by rows if `direction` is 'R'.
void set_blocks(Descriptor& matrix, char direction, int64_t height, int64_t width);
/// What `older_matrix` takes, and then the side of its blocks.
Descriptor block_matrix(Call& c, char direction, int64_t rows, int64_t columns, int64_t count);
/// Takes a pointer, and a leading dimension if the function is not for vectors. `operation` makes it `rows` by
/// `columns`.
Descriptor older_dense(Call& c, int64_t rows, int64_t columns, char operation = 'N');

/// `out` = alpha `a` `b` + beta `out`, where `operands` has the two scalars.
void submit_product(Call& c, std::vector<Operand> operands, char op_a, const Descriptor& a, char op_b,
                    const Descriptor& b, const Descriptor& out);

/// The entries of a sparse matrix, or of its transpose, row by row.
class Rows {
 public:
  /// `arrays` are the views of what `add_sparse` gave. Unless it `keeps` a copy, it may point into them.
  Rows(const Descriptor& matrix, const View* arrays, bool transposed, bool keeps = false);
  Rows(const Rows&) = delete;

  /// Calls `body(column, place among the values)` for each entry of the row.
  template <class Body>
  void for_each(int64_t row, Body body) const {
    for (int64_t i = starts_[row], end = starts_[row + 1]; i < end; ++i)
      body(columns_[i], places_.empty() ? i : places_[i]);
  }

  int64_t count() const { return count_; }

 private:
  int64_t count_;
  Indices starts_, columns_;
  std::vector<int64_t> own_starts_, own_columns_, places_;
};

/// A dense matrix after an operation.
struct Dense {
  Dense(const Descriptor& matrix, char operation)
      : rows(matrix[operation == 'N' ? kRows : kColumns]),
        columns(matrix[operation == 'N' ? kColumns : kRows]),
        is_transposed((matrix[kOrder] == CUSPARSE_ORDER_ROW) != (operation != 'N')),
        is_conjugated(operation == 'C') {}

  template <class T>
  T& at(const View& view, int64_t row, int64_t column) const {
    return is_transposed ? view.at<T>(column, row) : view.at<T>(row, column);
  }
  template <class T>
  T get(const View& view, int64_t row, int64_t column) const {
    return conjugate_if(is_conjugated, at<T>(view, row, column));
  }

  int64_t rows, columns;
  bool is_transposed, is_conjugated;
};

}  // namespace heddle::cusparse
