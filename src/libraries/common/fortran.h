// BLAS and LAPACK, from OpenBLAS. It is loaded when a CPU first needs it, so that a program also starts on a GPU
// machine that lacks it, and is called through its Fortran interface, which is the same for real and complex numbers.
#pragma once

#include <string>
#include <vector>

#include "libraries/common/elements.h"

namespace heddle::libraries {

/// Says why, if it cannot be loaded.
bool load_openblas(const std::string& for_whom);
/// Keeps OpenBLAS to the device's workers, unless the program itself loaded it.
void limit_openblas_threads(unsigned count);
void* openblas_symbol(const std::string& name);

/// LAPACK's working memory. With no `count` it is two arguments, an array and its length, and the routine is first
/// asked for that length.
struct Workspace {
  cudaDataType type;
  int64_t count = -1;
};

/// For a routine that cannot fail once its arguments are checked.
inline constexpr Workspace kUnreadInfo{CUDA_R_32I, 1};

struct FortranArgument {
  FortranArgument(const void* pointer) : pointer(pointer) {}
  FortranArgument(int number) : number(number), is_number(true) {}
  FortranArgument(int64_t number) : FortranArgument(int(number)) {}
  FortranArgument(char letter) : FortranArgument(int(letter)) {}  // The first byte, on a little-endian machine.
  FortranArgument(Workspace workspace) : workspace(workspace) {}

  const void* pointer = nullptr;
  int number = 0;
  bool is_number = false;
  Workspace workspace{kUntyped};
};

/// `stem` after the letter for the type: `routine_name(CUDA_R_64F, "gemm")` is "dgemm".
std::string routine_name(cudaDataType type, std::string_view stem);

/// A routine of BLAS or LAPACK. Requires `load_openblas`.
class Fortran {
 public:
  explicit Fortran(const std::string& name) : function_(openblas_symbol(name + '_')) {}
  Fortran(cudaDataType type, std::string_view stem) : Fortran(routine_name(type, stem)) {}

  void operator()(std::vector<FortranArgument> arguments) const { result(kUntyped, std::move(arguments)); }
  /// Calls a function that returns a `float` or a `double`.
  double result(cudaDataType type, std::vector<FortranArgument> arguments) const;

 private:
  void* function_;
};

}  // namespace heddle::libraries
