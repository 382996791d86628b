// cuBLASXt's functions. A CPU gains nothing by tiles on several devices, so they are cuBLAS's routines.
#include <cublasXt.h>

#include <climits>

#include "libraries/cublas/cublas.h"

template <>
inline constexpr bool heddle::libraries::kIsHandle<cublasXtContext> = true;

namespace heddle::cublas {
namespace {

const Library& library() {
  static const auto* library =
      new Library{.title = "cuBLASXt",
                  .prefix = "cublasXt",
                  .nvidia = {"cuBLAS", {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"}},
                  .statuses = kStatuses,
                  .destroy = "cublasXtDestroy",
                  .settings = {{"BlockDim", 1024, 1, INT_MAX}, {"PinningMemMode", 0, 0, CUBLASXT_PINNING_ENABLED}},
                  .takes_host_memory = true};
  return *library;
}

int device_count() {
  int count = 0;
  cudaGetDeviceCount(&count);
  return count;
}

void count_boards(Call& c) {
  int64_t boards = c.is_named("Max") ? device_count() : c.integer("nbDevices", 1);
  c.skip(!c.is_named("Max"));
  c.give(boards);
}

void select_devices(Call& c) {
  int64_t count = c.integer("nbDevices", 1);
  for (int device : std::span(&c.object<int>("deviceId"), count))
    c.require(device >= 0 && device < device_count(), "one of its devices does not exist");
}

/// symm, of a packed matrix.
void spmm(Call& c) {
  char side = c.side(), part = c.triangle();
  int64_t m = c.size("m"), n = c.size("n"), order = side == 'L' ? m : n;
  c.submit({c.scalar(), c.array("AP", order * (order + 1) / 2), c.matrix("B", m, n), c.scalar(), c.matrix("C", m, n)},
           [=](Cpu&, const View* v) {
             Temporary a(v->type, order, order);
             Fortran(a.type, "tpttr")({part, order, v[1].data, a.data, a.pitch, kUnreadInfo});
             Fortran(a.type, "symm")({side, part, m, n, v[0].data, a.data, a.pitch, v[2].data, v[2].pitch, v[3].data,
                                      v[4].data, v[4].pitch});
           });
}

}  // namespace

#define __HEDDLE_XT(name, role, routine, ...) HEDDLE_ENTRY(cublasStatus_t, cublasXt##name, role, routine, __VA_ARGS__)
#include <heddle/blas_xt_routines.def>

}  // namespace heddle::cublas
