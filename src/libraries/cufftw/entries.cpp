// FFTW's functions, in both precisions.
#include <cstdlib>

#include "libraries/cufftw/plan.h"

namespace heddle::cufftw {
namespace {

void* plan_one(const Arrays& arrays, int rank, const int* n) {
  return make_plan(arrays, dimensions_of(arrays, rank, n, nullptr, 1, nullptr, 1), {});
}

void* plan_one(const Arrays& arrays, std::initializer_list<int> n) {
  return plan_one(arrays, int(n.size()), n.begin());
}

template <class Dimension>
Dimensions widened(int rank, const Dimension* given) {
  Dimensions dimensions;
  for (int i = 0; i < rank; ++i) dimensions.push_back({given[i].n, given[i].is, given[i].os});
  return dimensions;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define HEDDLE_TRANSFORM(fftw, kind, type, sign, In, Out, ...)                                                         \
  void* fftw##_plan_##kind##_1d(int n, In* in, Out* out, __VA_ARGS__) { return plan_one({type, in, out, sign}, {n}); } \
  void* fftw##_plan_##kind##_2d(int n0, int n1, In* in, Out* out, __VA_ARGS__) {                                       \
    return plan_one({type, in, out, sign}, {n0, n1});                                                                  \
  }                                                                                                                    \
  void* fftw##_plan_##kind##_3d(int n0, int n1, int n2, In* in, Out* out, __VA_ARGS__) {                               \
    return plan_one({type, in, out, sign}, {n0, n1, n2});                                                              \
  }                                                                                                                    \
  void* fftw##_plan_##kind(int rank, const int* n, In* in, Out* out, __VA_ARGS__) {                                    \
    return plan_one({type, in, out, sign}, rank, n);                                                                   \
  }                                                                                                                    \
  void* fftw##_plan_many_##kind(int rank, const int* n, int batch, In* in, const int* inembed, int istride, int idist, \
                                Out* out, const int* onembed, int ostride, int odist, __VA_ARGS__) {                   \
    Arrays arrays{type, in, out, sign};                                                                                \
    return make_plan(arrays, dimensions_of(arrays, rank, n, inembed, istride, onembed, ostride),                       \
                     {{batch, idist, odist}});                                                                         \
  }                                                                                                                    \
  void* fftw##_plan_guru_##kind(int rank, const fftw_iodim* dims, int batch_rank, const fftw_iodim* batch_dims,        \
                                In* in, Out* out, __VA_ARGS__) {                                                       \
    return make_plan({type, in, out, sign}, widened(rank, dims), widened(batch_rank, batch_dims));                     \
  }                                                                                                                    \
  void* fftw##_plan_guru64_##kind(int rank, const fftw_iodim64* dims, int batch_rank, const fftw_iodim64* batch_dims,  \
                                  In* in, Out* out, __VA_ARGS__) {                                                     \
    return make_plan({type, in, out, sign}, widened(rank, dims), widened(batch_rank, batch_dims));                     \
  }                                                                                                                    \
  void fftw##_execute_##kind(void* plan, In* in, Out* out) { execute(plan, in, out); }

// Plans take no time to make, so there is no wisdom to keep.
#define HEDDLE_PRECISION(fftw, Real, c2c, r2c, c2r)                                          \
  HEDDLE_TRANSFORM(fftw, dft, c2c, sign, fftw##_complex, fftw##_complex, int sign, unsigned) \
  HEDDLE_TRANSFORM(fftw, dft_r2c, r2c, 0, Real, fftw##_complex, unsigned)                    \
  HEDDLE_TRANSFORM(fftw, dft_c2r, c2r, 0, fftw##_complex, Real, unsigned)                    \
  void fftw##_execute(void* plan) { execute(plan, nullptr, nullptr); }                       \
  void fftw##_destroy_plan(void* plan) { destroy_plan(plan); }                               \
  void* fftw##_malloc(size_t bytes) { return std::malloc(bytes); }                           \
  void fftw##_free(void* memory) { std::free(memory); }                                      \
  void fftw##_cleanup() {}                                                                   \
  void fftw##_set_timelimit(double) {}                                                       \
  void fftw##_export_wisdom_to_file(FILE*) {}                                                \
  int fftw##_import_wisdom_from_file(FILE*) { return 0; }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
HEDDLE_PRECISION(fftw, double, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D)
HEDDLE_PRECISION(fftwf, float, CUFFT_C2C, CUFFT_R2C, CUFFT_C2R)
}

}  // namespace heddle::cufftw
