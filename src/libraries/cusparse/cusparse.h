// What the files of cuSPARSE share. include/heddle/sparse_routines.def says which routine serves each function.
#pragma once

#include <cusparse.h>

#include "libraries/common/entries.h"

template <>
inline constexpr bool heddle::libraries::kIsHandle<cusparseContext> = true;

namespace heddle::cusparse {

using namespace libraries;

Routine create_descriptor, destroy_descriptor, get_fields, set_fields, attribute;  // descriptors.cpp
Routine axpby, gather, scatter, rotate, dot, multiply, sampled_product;            // products.cpp
Routine multiply_blocks, multiply_some_blocks, multiply_sparse_vector;             // older_products.cpp
Routine sparse_product, add, to_sparse;                                            // assembly.cpp
Routine to_dense, coo_to_csr, csr_to_coo, csr_to_csc, bsr_to_bsc, count_nonzeros;  // conversions.cpp
Routine identity, sort_compressed, sort_coo, sort_with_values;                     // sorting.cpp
Routine reblock;                                                                   // blocks.cpp
Routine prune, count_large, compress;                                              // pruning.cpp
Routine solve_triangle, update_triangle, solve_block_triangle;                     // triangles.cpp
Routine incomplete_factors, boost_pivots, zero_pivot;                              // preconditioners.cpp
Routine tridiagonal, interleaved;                                                  // bands.cpp

/// A sparse matrix has a major array, of offsets or for COO of rows, and a minor one, of indices. For BSR the rows,
/// columns and count are of blocks. A vector is a matrix of one column.
enum Field {
  kFormat,
  kRows,
  kColumns,
  kCount,
  kMajor,
  kMinor,
  kValues,
  kMajorType,
  kMinorType,
  kBase,
  kType,
  kOrder,
  kPitch,
  kBlockRows,
  kBlockColumns,
  kEllColumns,
  kStored,
  kBatch,
  kMajorStride,
  kMinorStride,
  kValuesStride,
  kFill,
  kDiagonal,
  kMatrixType,
  kFieldCount
};

/// What every kind of descriptor and info points to on a CPU. Work keeps a copy.
struct Descriptor {
  int64_t& operator[](Field field) { return fields[field]; }
  int64_t operator[](Field field) const { return fields[field]; }

  int64_t rows() const { return fields[kRows] * (fields[kFormat] == CUSPARSE_FORMAT_BSR ? fields[kBlockRows] : 1); }
  int64_t columns() const {
    return fields[kColumns] * (fields[kFormat] == CUSPARSE_FORMAT_BSR ? fields[kBlockColumns] : 1);
  }
  cudaDataType type() const { return cudaDataType(fields[kType]); }

  std::array<int64_t, kFieldCount> fields{};
  std::shared_ptr<struct Analysis> analysis;
};

inline Descriptor& descriptor(Call& c) { return c.object<Descriptor>("a descriptor"); }

/// Takes a function's `computeType`, and sets the call's precision by it. It is also the type of the scalars.
cudaDataType compute_type(Call& c);

/// Submits work that sees all numbers, but not the indices, in the call's type.
void submit_in_one_type(Call& c, std::vector<Operand> operands, MemberWork work);

}  // namespace heddle::cusparse
