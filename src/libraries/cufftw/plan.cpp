#include "libraries/cufftw/plan.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "libraries/common/cpu.h"

namespace heddle::cufftw {
namespace {

bool is_real(cufftType type, bool output) {
  return output ? type == CUFFT_C2R || type == CUFFT_Z2D : type == CUFFT_R2C || type == CUFFT_D2Z;
}

/// Whether the array has only half of the last dimension, since the other is real.
bool is_halved(cufftType type, bool output) { return is_real(type, !output); }

/// One array, as cuFFT describes it.
struct Layout {
  std::vector<long long> embed;
  long long stride = 0, distance = 0;
  size_t bytes = 0;  ///< From its first element to its last. None, if cuFFT has no such layout.
};

Layout layout_of(cufftType type, bool output, const Dimensions& dimensions, const fftw_iodim64& batch) {
  auto step = output ? &fftw_iodim64::os : &fftw_iodim64::is;
  Layout layout{{}, dimensions.back().*step, batch.n > 1 ? batch.*step : 1};
  long long last = (batch.n - 1) * layout.distance;
  for (size_t i = 0; i < dimensions.size(); ++i) {
    long long stride = dimensions[i].*step, length = dimensions[i].n;
    if (i + 1 == dimensions.size() && is_halved(type, output)) length = length / 2 + 1;
    if (stride < 1 || layout.distance < 1 || (i > 0 && dimensions[i - 1].*step % stride)) return {};
    layout.embed.push_back(i > 0 ? dimensions[i - 1].*step / stride : length);
    if (layout.embed.back() < length) return {};
    last += (length - 1) * stride;
  }
  size_t real_bytes = type >= CUFFT_Z2Z ? sizeof(double) : sizeof(float);
  layout.bytes = (last + 1) * real_bytes * (is_real(type, output) ? 1 : 2);
  return layout;
}

struct Plan {
  ~Plan() { cufftDestroy(handle); }

  Arrays arrays;
  size_t in_bytes, out_bytes;
  cufftHandle handle = CUFFT_PLAN_NULL;
};

void must(int error) {
  if (!error) return;
  std::fprintf(stderr, "heddle: an FFTW plan could not run on the device (error %d)\n", error);
  std::abort();
}

/// The array itself if the device can reach it, or else a copy there.
class OnDevice {
 public:
  OnDevice(void* array, size_t bytes) : array_(array), device_(array) {
    cudaPointerAttributes attributes{};
    must(cudaPointerGetAttributes(&attributes, array));
    if (attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged) return;
    must(cudaMalloc(&device_, bytes));
    must(cudaMemcpy(device_, array, bytes, cudaMemcpyDefault));
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { must(device_ == array_ ? cudaSuccess : cudaFree(device_)); }

  template <class T>
  operator T*() const {
    return static_cast<T*>(device_);
  }
  void copy_back(size_t bytes) const {
    must(device_ == array_ ? cudaStreamSynchronize(nullptr) : cudaMemcpy(array_, device_, bytes, cudaMemcpyDefault));
  }

 private:
  void *array_, *device_;
};

cufftResult transform(const Plan& plan, const OnDevice& in, const OnDevice& out) {
  switch (plan.arrays.type) {
    case CUFFT_C2C: return cufftExecC2C(plan.handle, in, out, plan.arrays.sign);
    case CUFFT_R2C: return cufftExecR2C(plan.handle, in, out);
    case CUFFT_C2R: return cufftExecC2R(plan.handle, in, out);
    case CUFFT_Z2Z: return cufftExecZ2Z(plan.handle, in, out, plan.arrays.sign);
    case CUFFT_D2Z: return cufftExecD2Z(plan.handle, in, out);
    case CUFFT_Z2D: return cufftExecZ2D(plan.handle, in, out);
  }
  return CUFFT_INVALID_TYPE;
}

void* refuse(const std::string& why) {
  libraries::hint("an FFTW plan was refused: " + why);
  return nullptr;
}

}  // namespace

Dimensions dimensions_of(const Arrays& arrays, int rank, const int* n, const int* inembed, int istride,
                         const int* onembed, int ostride) {
  Dimensions dimensions(std::max(rank, 0));
  auto room = [&](int i, const int* embed, bool output) {
    if (embed || i + 1 < rank) return embed ? embed[i] : n[i];
    if (is_halved(arrays.type, output)) return n[i] / 2 + 1;
    return is_real(arrays.type, output) && arrays.in == arrays.out ? 2 * (n[i] / 2 + 1) : n[i];
  };
  for (ptrdiff_t i = rank - 1, in = istride, out = ostride; i >= 0; --i) {
    dimensions[i] = {n[i], in, out};
    in *= room(int(i), inembed, false), out *= room(int(i), onembed, true);
  }
  return dimensions;
}

void* make_plan(const Arrays& arrays, const Dimensions& dimensions, const Dimensions& batches) {
  if (dimensions.empty() || dimensions.size() > 3 || batches.size() > 1)
    return refuse("cuFFT takes one to three dimensions, and at most one more for a batch");
  fftw_iodim64 batch = batches.empty() ? fftw_iodim64{1} : batches[0];
  std::vector<long long> lengths;
  for (const fftw_iodim64& dimension : dimensions) lengths.push_back(dimension.n);
  if (batch.n < 1 || std::ranges::min(lengths) < 1) return refuse("a length is not positive");
  Layout in = layout_of(arrays.type, false, dimensions, batch), out = layout_of(arrays.type, true, dimensions, batch);
  if (!in.bytes || !out.bytes) return refuse("each stride must be positive, and a multiple of the next");
  std::unique_ptr<Plan> plan(new Plan{arrays, in.bytes, out.bytes});
  size_t work = 0;
  if (cufftCreate(&plan->handle) ||
      cufftMakePlanMany64(plan->handle, int(lengths.size()), lengths.data(), in.embed.data(), in.stride, in.distance,
                          out.embed.data(), out.stride, out.distance, arrays.type, batch.n, &work))
    return refuse("cuFFT could not make it");
  return plan.release();
}

void destroy_plan(void* plan) { delete static_cast<Plan*>(plan); }

void execute(void* handle, void* in, void* out) {
  must(handle ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN);
  const Plan& plan = *static_cast<Plan*>(handle);
  if (!in) in = plan.arrays.in, out = plan.arrays.out;
  OnDevice source(in, in == out ? std::max(plan.in_bytes, plan.out_bytes) : plan.in_bytes);
  // What lies between an output's elements goes there and back.
  auto separate = in == out ? nullptr : std::make_unique<OnDevice>(out, plan.out_bytes);
  const OnDevice& target = separate ? *separate : source;
  must(transform(plan, source, target));
  target.copy_back(plan.out_bytes);
}

}  // namespace heddle::cufftw
