// Kernels make most fetches themselves, from a descriptor; this is the rest, and must give the same bits.
//
// A fetch follows the "Texture Fetching" appendix of CUDA's programming guide:
//
//   1. Pick a slice (a layer, or a cube's face) and a mipmap level, or two levels to blend.
//   2. Scale normalised coordinates to texels. Point filtering takes the texel at floor(x). Linear filtering takes the
//      two at floor(x - 0.5) and after, weighted by the fraction rounded to 8 bits, in each dimension.
//   3. The address mode maps each texel index into the image, or to the border colour.
//   4. The read mode turns a texel's channels into four 32-bit values.
#include "backend/cpu/texture.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "abi/texture_call.h"
#include "abi/texture_descriptor.h"
#include "backend/cpu/cpu_context.h"
#include "backend/cpu/engine.h"
#include "backend/cpu/texel_arithmetic.h"
#include "backend/texel_formats.h"

namespace heddle::cpu {
namespace {

using abi::Geometry;
using Texel = std::array<uint32_t, 4>;
using Index = std::array<int64_t, 3>;
using Point = std::array<float, 3>;

constexpr size_t kMaxTextures = size_t{1} << 20;

struct Level {
  std::byte* bytes;
  Index size;
  size_t pitch;
};

struct Image {
  backend::TextureSpec spec;
  cudaChannelFormatDesc format{};
  size_t texel_bytes = 0;
  std::vector<Level> levels;
  Texel border{};
};

/// Handles are small numbers, so that a kernel's stale or wild one is caught. Kernels read `images` with no lock.
struct HandleTable {
  std::mutex mutex;
  uint64_t next = 1;
  std::vector<uint64_t> free;
  const Image** images = static_cast<const Image**>(std::calloc(kMaxTextures, sizeof(void*)));
};

HandleTable& handle_table() {
  static auto* table = new HandleTable;
  return *table;
}

const Image* find_image(uint64_t handle) {
  AddressSpace& space = AddressSpace::get();
  // A CUDA 11 reference is a variable that holds a handle.
  if (space.is_device_pointer(handle)) std::memcpy(&handle, space.bytes_at(handle), sizeof handle);
  return handle < kMaxTextures ? std::atomic_ref(handle_table().images[handle]).load(std::memory_order_acquire)
                               : nullptr;
}

float as_float(uint32_t bits) { return std::bit_cast<float>(bits); }
uint32_t as_bits(float value) { return std::bit_cast<uint32_t>(value); }

float from_srgb(float value) { return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F); }

bool reads_floats(const Image& image) {
  return image.format.f == cudaChannelFormatKindFloat || image.spec.sampling.readMode == cudaReadModeNormalizedFloat;
}

Texel decode(const Image& image, const std::byte* bytes) {
  Texel texel{};
  int bits = image.format.x;
  if (bits == 32) {
    std::memcpy(texel.data(), bytes, image.texel_bytes);
    return texel;
  }
  bool is_signed = image.format.f == cudaChannelFormatKindSigned;
  for (size_t channel = 0; channel < image.texel_bytes * 8 / bits; ++channel) {
    uint32_t raw =
        bits == 8 ? uint32_t(bytes[channel]) : uint32_t(bytes[2 * channel]) | uint32_t(bytes[2 * channel + 1]) << 8;
    int32_t value = is_signed ? int32_t(raw << (32 - bits)) >> (32 - bits) : int32_t(raw);
    if (image.format.f == cudaChannelFormatKindFloat) {
      texel[channel] = as_bits(from_half(raw));
    } else if (reads_floats(image)) {
      float unit = std::max(float(value) / float((1 << (bits - is_signed)) - 1), -1.0F);
      texel[channel] =
          as_bits(image.spec.sampling.sRGB && bits == 8 && !is_signed && channel < 3 ? from_srgb(unit) : unit);
    } else {
      texel[channel] = value;
    }
  }
  return texel;
}

/// -1 stands for the border.
int64_t address(int64_t index, int64_t size, cudaTextureAddressMode mode) {
  if (index >= 0 && index < size) return index;
  if (mode == cudaAddressModeBorder) return -1;
  if (mode == cudaAddressModeClamp) return index < 0 ? 0 : size - 1;
  int64_t period = mode == cudaAddressModeWrap ? size : 2 * size;
  index = (index % period + period) % period;
  return index < size ? index : period - 1 - index;
}

int dimensions_of(Geometry geometry) {
  return geometry == Geometry::Volume ? 3 : geometry == Geometry::Line || geometry == Geometry::LayeredLine ? 1 : 2;
}

bool is_cube(Geometry geometry) { return geometry == Geometry::Cube || geometry == Geometry::LayeredCube; }

class Fetch {
 public:
  Fetch(const Image& image, const abi::ImageCall& call)
      : image_(image), call_(call), sampling_(image.spec.sampling), dimensions_(dimensions_of(call.form.geometry)) {
    for (int axis = 0; axis < 3; ++axis) point_[axis] = as_float(call.coordinates[axis]);
    bool cube = is_cube(call.form.geometry);
    int64_t layers = image.levels[0].size[2] / (cube ? 6 : 1);
    slice_ = std::min<int64_t>(call.layer, std::max<int64_t>(layers - 1, 0));  // A negative one is large.
    if (cube) slice_ = std::min(slice_ * 6 + project_onto_face(), image.levels[0].size[2] - 1);
    normalized_ = !call.form.integer_coordinates &&
                  (cube || sampling_.normalizedCoords || image.spec.resource.resType == cudaResourceTypeMipmappedArray);
    for (int axis = 0; axis < 3; ++axis) {
      cudaTextureAddressMode mode = sampling_.addressMode[axis];
      modes_[axis] = cube || (!normalized_ && mode != cudaAddressModeBorder) ? cudaAddressModeClamp : mode;
    }
  }

  Texel run() const {
    if (image_.spec.resource.resType == cudaResourceTypeLinear) {
      int64_t x = call_.form.integer_coordinates ? int32_t(call_.coordinates[0]) : to_index(std::floor(point_[0]));
      const Level& line = image_.levels[0];
      return x >= 0 && x < line.size[0] ? decode(image_, line.bytes + x * image_.texel_bytes) : Texel{};
    }
    if (call_.form.integer_coordinates)
      return texel(image_.levels[0],
                   {int32_t(call_.coordinates[0]), int32_t(call_.coordinates[1]), int32_t(call_.coordinates[2])});
    if (image_.levels.size() == 1) return sample(image_.levels[0]);
    float detail = level_of_detail();
    if (sampling_.mipmapFilterMode == cudaFilterModePoint || !reads_floats(image_))
      return sample(image_.levels[size_t(std::floor(detail + 0.5F))]);
    Texel finer = sample(image_.levels[size_t(detail)]), coarser = sample(image_.levels[size_t(std::ceil(detail))]);
    float weight = std::floor((detail - std::floor(detail)) * kWeightSteps) / kWeightSteps;
    for (size_t channel = 0; channel < 4; ++channel)
      finer[channel] = as_bits(std::lerp(as_float(finer[channel]), as_float(coarser[channel]), weight));
    return finer;
  }

 private:
  static int64_t to_index(double whole) { return std::isnan(whole) ? 0 : int64_t(std::clamp(whole, -0x1p52, 0x1p52)); }

  /// Turns a direction into a face, and a point on it.
  int project_onto_face() {
    auto [x, y, z] = point_;
    int axis = std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y) ? 2 : std::abs(y) >= std::abs(x);
    float length = std::abs(point_[axis]);
    int face = 2 * axis + (point_[axis] < 0);
    const float s[] = {-z, z, x, x, x, -x}, t[] = {-y, -y, z, -z, -y, -y};
    point_ = {(s[face] / length + 1) / 2, (t[face] / length + 1) / 2, 0};
    return face;
  }

  float level_of_detail() const {
    float detail = call_.form.mipmap == abi::Mipmap::Level ? as_float(call_.level) : 0;
    if (call_.form.mipmap == abi::Mipmap::Gradient) {
      float along_x = 0, along_y = 0;
      for (int axis = 0; axis < dimensions_; ++axis) {
        along_x = std::hypot(along_x, call_.gradient_x[axis] * float(image_.levels[0].size[axis]));
        along_y = std::hypot(along_y, call_.gradient_y[axis] * float(image_.levels[0].size[axis]));
      }
      detail = std::log2(std::max(along_x, along_y));
    }
    detail = std::fmin(std::fmax(detail + sampling_.mipmapLevelBias, sampling_.minMipmapLevelClamp),
                       sampling_.maxMipmapLevelClamp);
    return std::fmin(std::fmax(detail, 0.0F), float(image_.levels.size() - 1));
  }

  Texel texel(const Level& level, Index index) const {
    for (int axis = 0; axis < dimensions_; ++axis) {
      index[axis] = address(index[axis] + call_.offsets[axis], level.size[axis], modes_[axis]);
      if (index[axis] < 0) return image_.border;
    }
    if (dimensions_ < 2) index[1] = 0;
    if (dimensions_ < 3) index[2] = slice_;
    return decode(image_,
                  level.bytes + (index[2] * level.size[1] + index[1]) * level.pitch + index[0] * image_.texel_bytes);
  }

  Texel sample(const Level& level) const {
    bool blends = sampling_.filterMode == cudaFilterModeLinear || call_.form.gather;
    Index first{};
    std::array<int, 3> fractions{};
    for (int axis = 0; axis < dimensions_; ++axis) {
      double x =
          usable_coordinate(point_[axis], modes_[axis] == cudaAddressModeWrap || modes_[axis] == cudaAddressModeMirror);
      if (normalized_) x *= double(level.size[axis]);
      if (blends) x = std::floor((x - 0.5) * kWeightSteps + 0.5) / kWeightSteps;
      first[axis] = to_index(std::floor(x));
      fractions[axis] = std::isfinite(x) ? int((x - std::floor(x)) * kWeightSteps) : 0;
    }
    if (call_.form.gather) {
      auto at = [&](int right, int down) {
        return texel(level, {first[0] + right, first[1] + down, 0})[call_.form.gather - 1];
      };
      return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
    }
    if (!blends) return texel(level, first);

    size_t corners = size_t{1} << dimensions_;
    std::array<int, 8> weights = corner_weights(fractions);
    std::array<std::array<float, 8>, 4> values{};
    for (size_t corner = 0; corner < corners; ++corner) {
      Index index = first;
      for (int axis = 0; axis < dimensions_; ++axis) index[axis] += int64_t(corner >> axis & 1);
      Texel value = weights[corner] ? texel(level, index) : Texel{};
      for (size_t channel = 0; channel < 4; ++channel) values[channel][corner] = as_float(value[channel]);
    }
    // An sRGB texel is no longer a whole number of steps.
    cudaChannelFormatDesc format = sampling_.sRGB && image_.format.x == 8
                                       ? cudaChannelFormatDesc{32, 0, 0, 0, cudaChannelFormatKindFloat}
                                       : image_.format;
    Texel result;
    for (size_t channel = 0; channel < 4; ++channel)
      result[channel] = as_bits(blend(format, std::span(values[channel]).first(corners), weights));
    return result;
  }

  const Image& image_;
  const abi::ImageCall& call_;
  const cudaTextureDesc& sampling_;
  const int dimensions_;
  Point point_{};
  int64_t slice_ = 0;
  bool normalized_ = false;
  std::array<cudaTextureAddressMode, 3> modes_{};
};

Status access_surface(const Image& image, const abi::ImageCall& call, bool stores, uint64_t* loaded) {
  const Level& level = image.levels[0];
  int dimensions = dimensions_of(call.form.geometry);
  int64_t bytes = call.form.bytes;
  Index index{int32_t(call.coordinates[0]), dimensions > 1 ? int32_t(call.coordinates[1]) : 0,
              int32_t(dimensions > 2 ? call.coordinates[2] : call.layer)};
  Index last{(int64_t(level.size[0] * image.texel_bytes) / bytes - 1) * bytes, level.size[1] - 1, level.size[2] - 1};
  if (index[0] % bytes)
    return Status::error("it gave a surface an x, in bytes, that is not a multiple of the access's size",
                         int(Fault::IllegalAddress));
  for (int axis = 0; axis < 3; ++axis) {
    if (index[axis] >= 0 && index[axis] <= last[axis]) continue;
    if (call.form.boundary == abi::Boundary::Trap)
      return Status::error("it went outside a surface; its x counts bytes", int(Fault::IllegalAddress));
    if (call.form.boundary == abi::Boundary::Zero || last[axis] < 0) return {};
    index[axis] = index[axis] < 0 ? 0 : last[axis];
  }
  std::byte* place = level.bytes + (index[2] * level.size[1] + index[1]) * level.pitch + index[0];
  stores ? std::memcpy(place, call.data, bytes) : std::memcpy(loaded, place, bytes);
  return {};
}

Result<uint64_t> query(const Image& image, const abi::ImageCall& call) {
  const Level& level = image.levels[std::min<size_t>(call.level, image.levels.size() - 1)];
  bool is_stacked = !image.spec.levels.empty() && image.spec.levels[0]->shape.is_stacked();
  switch (call.form.query) {
    case abi::ImageQuery::Width: return level.size[0];
    case abi::ImageQuery::Height: return level.size[1];
    case abi::ImageQuery::Depth: return is_stacked ? 1 : level.size[2];
    case abi::ImageQuery::ArraySize: return is_stacked ? level.size[2] : 0;
    case abi::ImageQuery::NormalizedCoordinates: return image.spec.sampling.normalizedCoords != 0;
    case abi::ImageQuery::MipmapLevels: return image.levels.size();
    case abi::ImageQuery::Samples: return 0;
    default:
      return Status::error(
          "it asked for a texture's channel type, channel order or memory layout, which is not supported",
          int(Fault::Trap));
  }
}

void apply_view(Image& image, const cudaResourceViewDesc& view) {
  image.format = backend::viewed_format(view.format);
  image.levels.resize(view.lastMipmapLevel + 1);
  image.levels.erase(image.levels.begin(), image.levels.begin() + view.firstMipmapLevel);
  const backend::ArrayShape& shape = image.spec.levels[0]->shape;
  if (!(shape.flags & cudaArrayLayered)) return;
  for (Level& level : image.levels) {
    level.bytes += view.firstLayer * shape.slices_per_layer() * level.size[1] * level.pitch;
    level.size[2] = int64_t((view.lastLayer - view.firstLayer + 1) * shape.slices_per_layer());
  }
}

Image describe(const backend::TextureSpec& spec) {
  Image image{spec};
  const auto& resource = spec.resource.res;
  auto bytes_at = [](const void* pointer) { return AddressSpace::get().bytes_at(reinterpret_cast<uint64_t>(pointer)); };
  if (spec.resource.resType == cudaResourceTypeLinear) {
    image.format = resource.linear.desc;
    image.levels = {{bytes_at(resource.linear.devPtr),
                     {int64_t(resource.linear.sizeInBytes / backend::texel_bytes(image.format)), 1, 1},
                     0}};
  } else if (spec.resource.resType == cudaResourceTypePitch2D) {
    image.format = resource.pitch2D.desc;
    image.levels = {{bytes_at(resource.pitch2D.devPtr),
                     {int64_t(resource.pitch2D.width), int64_t(resource.pitch2D.height), 1},
                     resource.pitch2D.pitchInBytes}};
  }
  for (const auto& level : spec.levels) {
    const auto& array = static_cast<const CpuArray&>(*level);
    const cudaExtent& extent = array.shape.extent;
    image.format = array.shape.format;
    image.levels.push_back(
        {array.buffer->bytes(),
         {int64_t(extent.width), int64_t(array.slice_rows()), std::max<int64_t>(int64_t(extent.depth), 1)},
         array.pitch()});
  }
  if (spec.view) apply_view(image, *spec.view);
  image.format = backend::stored_format(image.format);
  image.texel_bytes = backend::texel_bytes(image.format);
  for (size_t channel = 0; channel < image.texel_bytes * 8 / image.format.x; ++channel)
    image.border[channel] = border_channel(image.format, reads_floats(image), spec.sampling.borderColor[channel]);
  return image;
}

abi::TextureDescriptor* descriptors() {
  static abi::TextureDescriptor table[abi::kTextureDescriptors];
  return table;
}

/// All zeros for a texture that only `Fetch` can read.
abi::TextureDescriptor descriptor_of(const Image& image) {
  const cudaTextureDesc& sampling = image.spec.sampling;
  const Level& level = image.levels[0];
  bool is_linear = image.spec.resource.resType == cudaResourceTypeLinear;
  bool is_half = image.format.f == cudaChannelFormatKindFloat && image.format.x == 16;
  size_t strides[] = {image.texel_bytes, level.pitch, level.pitch * level.size[1]};
  size_t bytes = std::max(strides[0] * level.size[0], strides[2] * level.size[2]);
  uint64_t texels = AddressSpace::get().address_of(level.bytes);
  if (image.spec.resource.resType == cudaResourceTypeMipmappedArray || is_half || sampling.sRGB || bytes == 0 ||
      bytes > INT32_MAX || texels % sizeof(uint32_t) != 0)
    return {};

  int bits = image.format.x;
  bool is_signed = image.format.f == cudaChannelFormatKindSigned, normalized = sampling.normalizedCoords && !is_linear;
  abi::TextureDescriptor descriptor = {
      .texels = texels,
      .blends = sampling.filterMode == cudaFilterModeLinear && !is_linear,
      .channels = uint32_t(image.texel_bytes * 8 / bits),
      .channel_bytes = uint32_t(bits / 8),
      .channel_mask = is_signed ? ~0U : ~0U >> (32 - bits),
      .unit = bits < 32 && reads_floats(image) ? float((1 << (bits - is_signed)) - 1) : 0};
  for (int axis = 0; axis < 3; ++axis) {
    cudaTextureAddressMode mode = sampling.addressMode[axis];
    auto size = uint32_t(level.size[axis]);
    uint32_t periods = !normalized ? 0 : mode == cudaAddressModeWrap ? 1 : mode == cudaAddressModeMirror ? 2 : 0;
    descriptor.axes[axis] = {normalized ? float(size) : 1, size, uint32_t(strides[axis]), periods * size,
                             is_linear ? axis == 0 : mode == cudaAddressModeBorder};
    descriptor.repeats |= periods;
  }
  if (!is_linear) std::ranges::copy(image.border, descriptor.border);
  return descriptor;
}

struct Published {
  explicit Published(const backend::TextureSpec& spec) : image(describe(spec)) {}
  Published(const Published&) = delete;
  ~Published() {
    HandleTable& table = handle_table();
    std::lock_guard lock(table.mutex);
    std::atomic_ref(table.images[handle]).store(nullptr);
    if (handle < abi::kTextureDescriptors) descriptors()[handle] = {};
    if (handle) table.free.push_back(handle);
  }

  Image image;
  uint64_t handle = 0;
};

}  // namespace

Result<std::shared_ptr<uint64_t>> publish_texture(const backend::TextureSpec& spec) {
  if (spec.sampling.seamlessCubemap && spec.sampling.filterMode == cudaFilterModeLinear)
    return refuse(cudaErrorNotSupported, "seamless filtering of cube maps is not supported on the CPU");
  auto published = std::make_shared<Published>(spec);
  HandleTable& table = handle_table();
  std::lock_guard lock(table.mutex);
  if (table.free.empty()) {
    HEDDLE_TRY(require(table.images && table.next < kMaxTextures, cudaErrorMemoryAllocation));
    table.free.push_back(table.next++);
  }
  published->handle = table.free.back();
  table.free.pop_back();
  std::atomic_ref(table.images[published->handle]).store(&published->image);
  if (published->handle < abi::kTextureDescriptors) descriptors()[published->handle] = descriptor_of(published->image);
  return std::shared_ptr<uint64_t>(published, &published->handle);
}

uint64_t texture_descriptor_table() { return AddressSpace::get().address_of(descriptors()); }

Status serve_image(abi::Service service, abi::ServiceCall& call) {
  abi::ImageCall request = abi::image_call(call);
  const Image* image = find_image(request.handle);
  if (!image)
    return Status::error("it used a texture or surface that was never made, never bound, or is destroyed",
                         int(Fault::IllegalAddress));
  call.results[0] = call.results[1] = 0;
  if (service == abi::Service::TextureFetch) {
    Texel texel = Fetch(*image, request).run();
    std::memcpy(call.results, texel.data(), sizeof texel);
    return {};
  }
  if (service == abi::Service::SurfaceLoad || service == abi::Service::SurfaceStore)
    return access_surface(*image, request, service == abi::Service::SurfaceStore, call.results);
  HEDDLE_ASSIGN(call.results[0], query(*image, request));
  return {};
}

}  // namespace heddle::cpu
