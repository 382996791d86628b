// The arguments of the services behind PTX's texture and surface instructions.
//
// Each service gets an `ImageCall` in `ServiceCall::arguments`, and fills the 16 bytes of `ServiceCall::results`:
//   TextureFetch   tex, tld4   four 32-bit channels, or a gather's four texels; floats or integers as the texture reads
//   TextureQuery   txq         the answer
//   SurfaceQuery   suq         the answer
//   SurfaceLoad    suld.b      `bytes` of data
//   SurfaceStore   sust.b      nothing
#pragma once

#include <cstdint>
#include <cstring>

#include "abi/kernel_abi.h"

namespace heddle::abi {

enum class Geometry : uint8_t { Line, Plane, Volume, LayeredLine, LayeredPlane, Cube, LayeredCube };

/// How a fetch picks its mipmap level.
enum class Mipmap : uint8_t { Base, Level, Gradient };

/// What a surface access outside the surface does.
enum class Boundary : uint8_t { Trap, Clamp, Zero };

enum class ImageQuery : uint8_t {
  Width,
  Height,
  Depth,
  ChannelDataType,
  ChannelOrder,
  NormalizedCoordinates,
  ArraySize,
  MipmapLevels,
  Samples,
  MemoryLayout,
};

/// What the instruction's modifiers say.
struct ImageForm {
  Geometry geometry;
  bool integer_coordinates;  ///< As in `tex1Dfetch`. Always so for a surface, whose x counts bytes.
  Mipmap mipmap;
  uint8_t gather;  ///< 0 for `tex`; for `tld4`, 1 plus the channel.
  Boundary boundary;
  uint8_t bytes;  ///< Of a surface access: 1, 2, 4, 8 or 16.
  ImageQuery query;
  uint8_t reserved;
};

/// What the instruction leaves out is zero.
struct ImageCall {
  ImageForm form;
  uint64_t handle;          ///< A texture or surface object.
  uint32_t coordinates[3];  ///< The bits of floats, or signed integers. A cube's are a direction.
  uint32_t layer;
  uint32_t level;      ///< For `Mipmap::Level`, of the coordinates' type; an integer in a query.
  int32_t offsets[3];  ///< Whole texels, added to the coordinates.
  float gradient_x[3];
  float gradient_y[3];
  uint64_t data[2];  ///< What a surface store writes.
};
static_assert(sizeof(ImageForm) == 8 && sizeof(ImageCall) <= sizeof(ServiceCall::arguments));

inline ImageCall image_call(const ServiceCall& call) {
  ImageCall image;
  std::memcpy(&image, call.arguments, sizeof image);
  return image;
}

}  // namespace heddle::abi
