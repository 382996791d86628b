// cuSOLVER's functions, with the routines for its objects.
#include "libraries/cusolver/cusolver.h"

namespace heddle::cusolver {
namespace {

const Library& library() {
  static const auto* library = new_library("cusolverDn", "cusolverDnSetStream", "cusolverDnDestroy");
  return *library;
}

void get_version(Call& c) { c.give(CUSOLVER_VERSION); }
void create_options(Call& c) { c.object<Options*>("the object") = new Options; }
void destroy_options(Call& c) { delete c.next().as<Options*>(); }
void get_most_iterations(Call& c) { c.give(c.object<Options>("params").most_iterations); }

void set_most_iterations(Call& c) {
  auto& options = c.object<Options>("params");
  options.most_iterations = int(c.size("maxiters"));
}

void set_precision(Call& c) {
  auto& options = c.object<Options>("params");
  int precision = c.next().as<int>();
  bool complex = precision > CUSOLVER_R_AP;
  if (complex) precision -= CUSOLVER_C_8I - CUSOLVER_R_8I;
  bool is_known = precision == CUSOLVER_R_32F || precision == CUSOLVER_R_64F;
  options.type = is_known ? blas_type(complex, precision == CUSOLVER_R_64F) : kUntyped;
}

/// A direct method takes no sweeps or iterations, and leaves no residual of theirs.
void no_iterations(Call& c) {
  c.pointer("info");
  c.give(0);
}

}  // namespace

const Library* new_library(const char* prefix, const char* set_stream, const char* destroy) {
  return new Library{"cuSOLVER",
                     prefix,
                     {"cuSOLVER", {"libcusolver.so.12", "libcusolver.so.11"}},
                     {CUSOLVER_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_ALLOC_FAILED, CUSOLVER_STATUS_INVALID_VALUE,
                      CUSOLVER_STATUS_EXECUTION_FAILED, CUSOLVER_STATUS_NOT_SUPPORTED},
                     {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH},
                     set_stream,
                     destroy,
                     {{"DeterministicMode", 1, 1, 2}, {"MathMode", 1, 1, 2}, {"EmulationStrategy", 0, 0, 2}}};
}

Operand info(Call& c) {
  if (c.next_is(Word::Kind::DataType) && c.data_type() != c.type()) c.invalid("its compute type must be that of A");
  bool has_workspace = c.peek().type() != CUDA_R_32I;
  if (has_workspace && c.is_named("DnX")) {
    c.skip(4);
  } else if (has_workspace) {
    c.skip();
    c.integer("lwork", 0);
    c.skip(c.peek().type() != CUDA_R_32I);  // gesvd's `rwork`
  }
  return c.integers("info", 1).consecutive();
}

#define __HEDDLE_SOLVER(name, role, routine, ...) \
  HEDDLE_ENTRY(cusolverStatus_t, cusolverDn##name, role, routine, __VA_ARGS__)
#include <heddle/solver_routines.def>
HEDDLE_ENTRY(cusolverStatus_t, cusolverGetProperty, Own, get_property, libraryPropertyType, int*)
HEDDLE_ENTRY(cusolverStatus_t, cusolverGetVersion, Own, get_version, int*)

extern "C" cusolverStatus_t cusolverDnLoggerForceDisable() {
  return cusolverStatus_t(enter(library(), __func__, Role::Host, ignored, {}));
}

}  // namespace heddle::cusolver
