// Textures and surfaces. The runtime serves them (abi/texture_call.h), but for the plain fetches of direct_fetch.h.
#include <bit>

#include "abi/texture_call.h"
#include "compiler/lower/direct_fetch.h"
#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

using abi::Geometry;
using abi::ImageCall;
using Kind = Operand::Kind;

/// An `ImageCall` in the making, as 32-bit words.
class Request {
 public:
  /// `[handle, coordinates]` is operand `index`.
  Request(LoweringSite& site, size_t index) : site_(site), words_(sizeof(ImageCall) / 4, site.emitter.word(0)) {
    const Operand& image = site.operand(index);
    int geometry = site.form.choice({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
    if (image.kind != Kind::Address || image.elements.size() != (geometry < 0 ? 1 : 2)) {
      site.fail("expected a texture or surface object in brackets, with no separate sampler");
      return;
    }
    if (image.elements[0].kind == Kind::Variable)
      site.fail("texture and surface references are not supported; use an object");
    plain.handle = site.read(image.elements[0], Type::B64).as_integer();
    set(offsetof(ImageCall, handle), plain.handle);
    if (geometry < 0) return;
    form.geometry = Geometry(geometry);
    form.integer_coordinates = site.type(1) != Type::F32;
    read_coordinates(image.elements[1]);
  }

  abi::ImageForm form{};
  PlainFetch plain;

  Type coordinate_type() const { return form.integer_coordinates ? Type::S32 : Type::F32; }

  void set(size_t offset, Val value) {
    for (unsigned first = 0; first < value.bits(); first += 32)
      words_[(offset + first / 8) / 4] = value.field(first, 32);
  }

  /// Reads one number for each dimension, from `operand`'s element `first`. A vector may have spare elements.
  std::vector<Val> set_per_dimension(size_t offset, const Operand& operand, Type type, size_t first = 0) {
    constexpr unsigned kDimensions[] = {1, 2, 3, 1, 2, 3, 3};
    std::vector<Val> numbers(kDimensions[int(form.geometry)]);
    for (unsigned i = 0; i < numbers.size(); ++i) set(offset + 4 * i, numbers[i] = element(operand, first + i, type));
    return numbers;
  }

  Val send(abi::Service service) {
    set(offsetof(ImageCall, form), site_.emitter.integer(64, std::bit_cast<uint64_t>(form)));
    std::vector<Val> arguments;
    for (size_t i = 0; i < words_.size(); i += 2) arguments.push_back(concatenate(words_[i], words_[i + 1]));
    return site_.emitter.service(service, arguments);
  }

 private:
  Val element(const Operand& operand, size_t index, Type type) {
    if (operand.kind == Kind::Vector && index < operand.elements.size())
      return site_.read(operand.elements[index], type);
    if (index > 0) site_.fail("a vector has too few elements for the geometry");
    return site_.read(operand, type);
  }

  void read_coordinates(const Operand& vector) {
    bool is_layered = form.geometry == Geometry::LayeredLine || form.geometry == Geometry::LayeredPlane ||
                      form.geometry == Geometry::LayeredCube;
    if (is_layered) set(offsetof(ImageCall, layer), plain.layer.emplace(element(vector, 0, Type::U32)));
    plain.coordinates = set_per_dimension(offsetof(ImageCall, coordinates), vector, coordinate_type(), is_layered);
  }

  LoweringSite& site_;
  std::vector<Val> words_;
};

Request surface_request(LoweringSite& site, size_t index) {
  Request request(site, index);
  request.form.boundary = abi::Boundary(site.form.choice({"trap", "clamp", "zero"}));
  request.form.bytes = site.width() / 8 * site.vector_length();
  if (request.form.bytes > sizeof(ImageCall::data)) site.fail("a surface access is at most 16 bytes");
  return request;
}

unsigned channels_read(LoweringSite& site) {
  const Operand& result = site.operand(0);
  if (result.kind != Kind::Vector || result.elements.size() != 4) return 4;
  unsigned count = 1;
  for (auto [index, element] : llvm::enumerate(result.elements))
    if (element.kind == Kind::Register && site.frame.is_read(element.index)) count = index + 1;
  return std::bit_ceil(count);
}

void write_texel(LoweringSite& site, const Texel& texel) {
  bool is_half = ptx::element_of(site.type()) == Type::F16;
  std::vector<Val> channels;
  for (Val channel : texel)
    channels.push_back(is_half ? pack_float(site, channel.as_float(), Type::F16, Rounding::Nearest) : channel);
  if (ptx::is_pair(site.type()))
    channels = {concatenate(channels[0], channels[1]), concatenate(channels[2], channels[3])};
  const Operand& result = site.operand(0);
  if (result.kind != Kind::Pair) return site.write_vector(result, channels, site.type());
  site.write_vector(result.elements[0], channels, site.type());
  site.write(result.elements[1], site.emitter.integer(1, 1), Type::Pred);  // Every texel is resident.
}

}  // namespace

void texture_fetch(LoweringSite& site) {
  Request request(site, 1);
  request.form.gather = site.form.choice({"r", "g", "b", "a"}) + 1;
  size_t next = 2;
  if (site.has("level")) {
    request.form.mipmap = abi::Mipmap::Level;
    request.set(offsetof(ImageCall, level), site.read(site.operand(next++), request.coordinate_type()));
  } else if (site.has("grad")) {
    request.form.mipmap = abi::Mipmap::Gradient;
    request.set_per_dimension(offsetof(ImageCall, gradient_x), site.operand(next++), Type::F32);
    request.set_per_dimension(offsetof(ImageCall, gradient_y), site.operand(next++), Type::F32);
  }
  if (next < site.count() && site.operand(next).kind == Kind::Vector)
    request.set_per_dimension(offsetof(ImageCall, offsets), site.operand(next++), Type::S32);
  if (next < site.count()) site.fail("depth comparison is not supported");
  if (!site.failure().empty()) return;
  auto by_service = [&] {
    Val texel = request.send(abi::Service::TextureFetch);
    return Texel{texel.field(0, 32), texel.field(32, 32), texel.field(64, 32), texel.field(96, 32)};
  };
  request.plain.channels = channels_read(site);
  bool is_plain = next == 2 && request.form.gather == 0 && request.form.geometry < Geometry::Cube;
  write_texel(site, is_plain ? fetch_directly(site, request.plain, by_service) : by_service());
}

void image_query(LoweringSite& site) {
  Request request(site, 1);
  request.form.query = abi::ImageQuery(
      site.form.choice({"width", "height", "depth", "channel_data_type", "channel_order", "normalized_coords",
                        "array_size", "num_mipmap_levels", "num_samples", "memory_layout"}));
  if (site.has("level")) {
    request.form.mipmap = abi::Mipmap::Level;
    request.set(offsetof(ImageCall, level), site.in(2));
  }
  site.out(request.send(site.is("txq") ? abi::Service::TextureQuery : abi::Service::SurfaceQuery).resize(32));
}

void surface_load(LoweringSite& site) {
  Request request = surface_request(site, 1);
  if (!site.failure().empty()) return;
  Val data = request.send(abi::Service::SurfaceLoad);
  std::vector<Val> values(site.vector_length());
  for (unsigned i = 0; i < values.size(); ++i) values[i] = data.field(i * site.width(), site.width());
  site.write_vector(site.operand(0), values, site.type());
}

void surface_store(LoweringSite& site) {
  Request request = surface_request(site, 0);
  if (!site.failure().empty()) return;
  std::vector<Val> values = site.read_vector(site.operand(1), site.vector_length(), site.type());
  unsigned width = std::max(8u * request.form.bytes, 32u);
  Val data = site.emitter.integer(width, 0);
  for (unsigned i = 0; i < values.size(); ++i) data = values[i].resize(width) << (i * site.width()) | data;
  request.set(offsetof(ImageCall, data), data);
  request.send(abi::Service::SurfaceStore);
}

}  // namespace heddle::compiler::lower
