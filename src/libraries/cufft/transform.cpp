// A transform is a pass along each dimension in turn. A pass copies a few neighbouring lines at a time into double
// precision, so that it reads whole cache lines even across the grain, transforms them, and copies them out.
#include "libraries/cufft/transform.h"

#include <algorithm>

namespace heddle::cufft {
namespace {

using libraries::Cpu;

constexpr size_t kLinesAtOnce = 8;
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

  size_t lines_along(int along) const { return sizes[0] * sizes[1] * sizes[2] * sizes[3] / sizes[along]; }

  size_t start_of_line(int along, size_t line) const {
    size_t start = 0;
    for (int axis = axes - 1; axis >= 0; --axis)
      if (axis != along) start += std::exchange(line, line / sizes[axis]) % sizes[axis] * steps[axis];
    return start;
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

/// Calls `move(place, slot)` for each real of `count` lines, where a slot is an index among lines `pitch` apart.
template <class Move>
void for_each_real(const Geometry& geometry, int axis, size_t first_line, size_t count, size_t pitch, Move move) {
  size_t starts[kLinesAtOnce], size = geometry.sizes[axis], step = geometry.steps[axis];
  for (size_t line = 0; line < count; ++line) starts[line] = geometry.start_of_line(axis, first_line + line);
  if (step == geometry.parts) {
    for (size_t line = 0; line < count; ++line)
      for (size_t i = 0; i < size * step; ++i) move(starts[line] + i, line * pitch + i);
    return;
  }
  for (size_t i = 0; i < size; ++i) {
    for (size_t line = 0; line < count; ++line) {
      size_t place = starts[line] + i * step, slot = line * pitch + i * geometry.parts;
      move(place, slot);
      if (geometry.parts == 2) move(place + 1, slot + 1);
    }
  }
}

template <class Real>
void pass(Cpu& cpu, const Line& line, LineKind kind, int axis, const Real* in, const Geometry& from, Real* out,
          const Geometry& to) {
  size_t length = line.length(), lines = from.lines_along(axis);
  size_t at_once = std::min(from.steps[axis] == from.parts && to.steps[axis] == to.parts ? 1 : kLinesAtOnce, lines);
  size_t pitch = length + 4;  // Keeps the lines out of each other's cache sets.
  cpu.parallel_for(lines, kLeastElementsPerThread / length + at_once, [&](size_t begin, size_t end) {
    Line::Runner transform(line);
    std::vector<Complex> buffer(at_once * pitch);
    auto* reals = reinterpret_cast<double*>(buffer.data());
    for (size_t first = begin; first < end; first += at_once) {
      size_t count = std::min(at_once, end - first);
      for_each_real(from, axis, first, count, 2 * pitch, [=](size_t place, size_t slot) { reals[slot] = in[place]; });
      for (size_t i = 0; i < count; ++i) transform(kind, &buffer[i * pitch]);
      for_each_real(to, axis, first, count, 2 * pitch,
                    [=](size_t place, size_t slot) { out[place] = Real(reals[slot]); });
    }
  });
}

}  // namespace

Transform::Transform(const Request& request) : request_(request) {
  bool is_real = request.is_from_real() || request.is_to_real();
  for (int dimension = 0; dimension < request.rank; ++dimension)
    lines_.push_back(std::make_unique<Line>(request.sizes[dimension], is_real && dimension == request.rank - 1));
}

void Transform::run(Cpu& cpu, const void* in, void* out, bool inverse) const {
  if (request_.is_double()) return run_as(cpu, static_cast<const double*>(in), static_cast<double*>(out), inverse);
  run_as(cpu, static_cast<const float*>(in), static_cast<float*>(out), inverse);
}

template <class Real>
void Transform::run_as(Cpu& cpu, const Real* in, Real* out, bool inverse) const {
  const Request& request = request_;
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
      pass(cpu, *lines_[axis - 1], LineKind::Inverse, axis, in, from, aside.get(), dense);
      in = aside.get();
      from = dense;
    }
  } else if (in_place && !from.shares_rows_with(to)) {
    aside = std::make_unique_for_overwrite<Real[]>(from.span());
    std::copy_n(in, from.span(), aside.get());
    in = aside.get();
  }
  if (request.is_to_real()) return pass(cpu, *lines_.back(), LineKind::ToReal, last, in, from, out, to);

  LineKind kind = inverse && !request.is_from_real() ? LineKind::Inverse : LineKind::Forward;
  pass(cpu, *lines_.back(), request.is_from_real() ? LineKind::FromReal : kind, last, in, from, out, to);
  for (int axis = last - 1; axis > 0; --axis) pass<Real>(cpu, *lines_[axis - 1], kind, axis, out, to, out, to);
}

}  // namespace heddle::cufft
