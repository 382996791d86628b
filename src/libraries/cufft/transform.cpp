// A transform is a pass along each dimension in turn. The workers share a pass's lines, and pocketfft transforms them.
#include "libraries/cufft/transform.h"

#include <algorithm>

#define POCKETFFT_NO_MULTITHREADING
#define POCKETFFT_CACHE_SIZE 8      // Lengths whose tables are kept.
#define pocketfft heddle_pocketfft  // A program that links this statically may have another release of its own.
#include <pocketfft/pocketfft_hdronly.h>

namespace heddle::cufft {
namespace {

using libraries::Cpu;

/// A worker takes at least a cache line of neighbours, which pocketfft transforms as vectors.
constexpr size_t kLeastLinesPerThread = 8;
constexpr size_t kLeastElementsPerThread = 1 << 14;

/// Where numbers lie. The axes are the batch and then the dimensions; a step counts reals, so a complex number is 2.
struct Geometry {
  int axes = 0;
  size_t parts = 2;  ///< Of each number.
  std::array<size_t, 4> sizes{1, 1, 1, 1}, steps{};

  size_t span() const {
    size_t last = 0;
    for (int axis = 0; axis < axes; ++axis) last += (sizes[axis] - 1) * steps[axis];
    return last + parts;
  }

  size_t count() const { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }

  int longest_axis_but(int excluded) const {
    int longest = 0;
    for (int axis = 1; axis < axes; ++axis)
      if (axis != excluded && sizes[axis] > sizes[longest]) longest = axis;
    return longest;
  }

  /// In place, pocketfft wants equal strides at both ends, even along an axis of one element.
  pocketfft::stride_t strides(size_t bytes_per_real) const {
    pocketfft::stride_t bytes;
    for (int axis = 0; axis < axes; ++axis)
      bytes.push_back(sizes[axis] > 1 ? ptrdiff_t(steps[axis] * bytes_per_real) : 0);
    return bytes;
  }

  /// Whether each line along the last axis takes only the place that it has in `other`.
  bool shares_rows_with(const Geometry& other) const {
    int last = axes - 1;
    for (int axis = 0; axis < last; ++axis)
      if (sizes[axis] > 1 && steps[axis] != other.steps[axis]) return false;
    return parts == other.parts ? steps[last] == other.steps[last]
                                : steps[last] == parts && other.steps[last] == other.parts;
  }
};

/// With no `layout` the numbers are dense, except that rows of reals are padded if they are transformed in place.
Geometry geometry_of(const Request& request, const Request::Layout* layout, bool is_real, bool in_place) {
  int last = request.rank;
  Geometry geometry{last + 1, is_real ? 1U : 2U};
  geometry.sizes[0] = request.batch;
  std::copy_n(request.sizes.begin(), last, geometry.sizes.begin() + 1);
  size_t half_spectrum = geometry.sizes[last] / 2 + 1;
  if (!is_real && (request.is_from_real() || request.is_to_real())) geometry.sizes[last] = half_spectrum;
  geometry.steps[last] = geometry.parts * (layout ? layout->stride : 1);
  for (int axis = last; axis > 0; --axis) {
    size_t dense = axis == last && is_real && in_place ? 2 * half_spectrum : geometry.sizes[axis];
    geometry.steps[axis - 1] = geometry.steps[axis] * (layout ? layout->embedding[axis - 1] : dense);
  }
  if (layout) geometry.steps[0] = geometry.parts * layout->distance;
  return geometry;
}

template <class Real>
void pass(Cpu& cpu, bool forward, int axis, const Real* in, const Geometry& from, Real* out, const Geometry& to) {
  using Complex = std::complex<Real>;
  const Geometry& whole = to.parts == 1 ? to : from;  // Not half a spectrum.
  int shared = whole.longest_axis_but(axis);
  size_t slice = whole.count() / whole.sizes[shared];
  size_t grain = std::max(kLeastElementsPerThread, kLeastLinesPerThread * whole.sizes[axis]) / slice + 1;
  pocketfft::stride_t in_strides = from.strides(sizeof(Real)), out_strides = to.strides(sizeof(Real));
  cpu.parallel_for(whole.sizes[shared], grain, [&](size_t begin, size_t end) {
    pocketfft::shape_t shape(whole.sizes.begin(), whole.sizes.begin() + whole.axes);
    shape[shared] = end - begin;
    const Real* source = in + begin * from.steps[shared];
    Real* target = out + begin * to.steps[shared];
    const auto* complex_source = reinterpret_cast<const Complex*>(source);
    auto* complex_target = reinterpret_cast<Complex*>(target);
    if (from.parts == 1) {
      pocketfft::r2c(shape, in_strides, out_strides, size_t(axis), forward, source, complex_target, Real(1));
    } else if (to.parts == 1) {
      pocketfft::c2r(shape, in_strides, out_strides, size_t(axis), forward, complex_source, target, Real(1));
    } else {
      pocketfft::c2c(shape, in_strides, out_strides, {size_t(axis)}, forward, complex_source, complex_target, Real(1));
    }
  });
}

template <class Real>
void transform_as(Cpu& cpu, const Request& request, const Real* in, Real* out, bool forward) {
  bool in_place = in == out;
  Geometry from = geometry_of(request, request.has_layouts ? &request.in : nullptr, request.is_from_real(), in_place);
  Geometry to = geometry_of(request, request.has_layouts ? &request.out : nullptr, request.is_to_real(), in_place);
  in = cpu.reach("idata", in, from.span());
  out = cpu.reach("odata", out, to.span());
  int last = request.rank;
  std::unique_ptr<Real[]> aside;

  if (request.is_to_real() && last > 1) {
    // The reals come last, and the output has no room for the steps before them.
    Geometry dense = geometry_of(request, nullptr, false, false);
    aside = std::make_unique_for_overwrite<Real[]>(dense.span());
    for (int axis = 1; axis < last; ++axis) {
      pass(cpu, forward, axis, in, from, aside.get(), dense);
      in = aside.get();
      from = dense;
    }
  } else if (in_place && !from.shares_rows_with(to)) {
    aside = std::make_unique_for_overwrite<Real[]>(from.span());
    std::copy_n(in, from.span(), aside.get());
    in = aside.get();
  }
  pass(cpu, forward, last, in, from, out, to);
  if (request.is_to_real()) return;
  for (int axis = last - 1; axis > 0; --axis) pass<Real>(cpu, forward, axis, out, to, out, to);
}

}  // namespace

void transform(Cpu& cpu, const Request& request, const void* in, void* out, bool inverse) {
  if (request.is_double())
    return transform_as(cpu, request, static_cast<const double*>(in), static_cast<double*>(out), !inverse);
  transform_as(cpu, request, static_cast<const float*>(in), static_cast<float*>(out), !inverse);
}

}  // namespace heddle::cufft
