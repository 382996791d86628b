// cuSOLVER's functions for sparse matrices. A CPU solves a system as a band, with LAPACK, in the order that it came in.
#include <cusolverRf.h>
#include <cusolverSp.h>

#include <algorithm>

#include "libraries/cusolver/cusolver.h"
#include "libraries/cusparse/cusparse.h"

template <>
inline constexpr bool heddle::libraries::kIsHandle<cusolverSpContext> = true;

namespace heddle::cusolver {
namespace {

const Library& library() {
  static const auto* library = new_library("cusolverSp", "cusolverSpSetStream", "cusolverSpDestroy");
  return *library;
}

/// Calls `body(row, column, place among the values)`.
template <class Body>
void for_each_entry(const View& offsets, const View& indices, int64_t base, Body body) {
  int64_t n = offsets.rows - 1;
  auto checked = [&](int64_t index, int64_t limit) {
    if (uint64_t(index - base) >= uint64_t(limit))
      throw Cpu::Fault{"made an illegal memory access: an index or offset is out of range; check the index base"};
    return index - base;
  };
  for (int64_t row = 0; row < n; ++row)
    for (int64_t i = checked(offsets.as<int>()[row], indices.rows + 1);
         i < checked(offsets.as<int>()[row + 1], indices.rows + 1); ++i)
      body(row, checked(indices.as<int>()[i], n), i);
}

/// csrlsvchol reads the lower triangle. csrlsvlu and csrlsvqr both get LU with partial pivoting, whose first small
/// pivot, like QR's, is in the first column that depends on those before it.
void solve_sparse(Call& c) {
  int64_t n = c.size("m", 1), count = c.size("nnz", 1);
  const auto& descriptor = c.object<cusparse::Descriptor>("descrA");
  if (descriptor[cusparse::kMatrixType] != CUSPARSE_MATRIX_TYPE_GENERAL)
    throw Refusal{CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED, "it takes only general matrices"};
  std::vector<Operand> operands{c.array("csrVal", count), c.integers("csrRowPtr", n + 1),
                                c.integers("csrColInd", count), c.array("b", n)};
  double tolerance = c.real();
  c.integer("reorder", 0, 3);
  operands.insert(operands.end(), {c.array("x", n), c.integers("singularity", 1).on_host()});
  for (Operand& operand : operands) {
    if (!operand.first) c.invalid("`" + std::string(operand.name) + "` is null");
    if (c.is_named("Host")) operand.place = Operand::Place::Host;
  }
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  c.compute_in(operands[0].type);
  c.submit(
      operands, [=, base = descriptor[cusparse::kBase], is_cholesky = c.is_named("chol")](Cpu& cpu, const View* v) {
        int64_t below = 0, above = 0;
        for_each_entry(v[1], v[2], base, [&](int64_t row, int64_t column, int64_t) {
          below = std::max(below, row - column), above = std::max(above, column - row);
        });
        cudaDataType type = v->type;
        int64_t diagonal = is_cholesky ? 0 : below + above, height = diagonal + below + 1;
        if (double(height) * double(n) * double(bytes_of(type)) > double(free))
          throw Cpu::Fault{"ran out of memory: a CPU stores the matrix's whole band; order its rows to narrow that",
                           cudaErrorLaunchOutOfResources};
        Temporary band(type, height, n), pivots(CUDA_R_32I, n, 1);
        for_each_entry(v[1], v[2], base, [&](int64_t row, int64_t column, int64_t place) {
          if (is_cholesky && column > row) return;
          void* element = band.address(diagonal + row - column, column);
          store(load(element, type) + load(v[0].address(place, 0), type), element, type);
        });
        if (v[3].data != v[4].data) copy_elements(cpu, v[3], v[4]);
        int info = 0;
        if (is_cholesky) {
          Fortran(type, "pbsv")({'L', n, below, 1, band.data, height, v[4].data, n, &info});
        } else {
          Fortran(type, "gbsv")({n, below, above, 1, band.data, height, pivots.data, v[4].data, n, &info});
        }
        int sound = 0, factored = info > 0 ? info - 1 : int(n);
        while (sound < factored && std::abs(load(band.address(diagonal, sound), type)) > tolerance) ++sound;
        *v[5].as<int>() = sound < n ? sound : -1;
      });
}

}  // namespace

#define __HEDDLE_SOLVER(name, role, routine, ...) \
  HEDDLE_ENTRY(cusolverStatus_t, cusolverSp##name, role, routine, __VA_ARGS__)
#include <heddle/solver_sparse_routines.def>
#define __HEDDLE_SOLVER(name, role, routine, ...) \
  HEDDLE_ENTRY(cusolverStatus_t, cusolverRf##name, role, routine, __VA_ARGS__)
#include <heddle/solver_refactor_routines.def>

}  // namespace heddle::cusolver
