// The driver API: tensor maps. A GPU's are opaque, so its driver encodes them. What the CPU refuses is as on an H100.
#include <cstring>

#include "abi/tensor_map.h"
#include "runtime/clusters.h"
#include "runtime/driver_api/driver_call.h"

namespace heddle::runtime {
namespace {

using abi::TensorMap;
using std::to_string;
using enum abi::TensorElement;

/// By `CUtensorMapDataType`. The packed types after these need compute capability 10.0.
constexpr abi::TensorElement kElements[] = {U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16, F32Ftz, Tf32, Tf32Ftz};
constexpr uint64_t kMostElements = uint64_t{1} << 32, kStrideLimit = uint64_t{1} << 40;
constexpr uint32_t kMostInBox = 256, kLongestStep = 8, kMostPixels = 1024, kMostBoxBytes = 228 << 10;

Status wrong(const std::string& reason) {
  return refuse(cudaErrorInvalidValue, "cannot encode a tensor map: " + reason);
}

Status check_range(const char* name, int index, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return {};
  return wrong(name + (index < 0 ? "" : "[" + to_string(index) + "]") + " is " + to_string(value) +
               "; it must be from " + to_string(least) + " to " + to_string(most));
}

Status check_multiple(const std::string& name, uint64_t bytes, uint64_t unit) {
  return bytes % unit ? wrong(name + " must be a multiple of " + to_string(unit) + " bytes") : Status();
}

/// The arguments that both kinds of map have.
struct Tensor {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t *sizes, *strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

Result<TensorMap> encode_tensor(const Tensor& t, int least_rank) {
  HEDDLE_TRY(check_range("the data type", -1, t.type, 0, std::size(kElements) - 1));
  HEDDLE_TRY(check_range("the interleave", -1, t.interleave, 0, CU_TENSOR_MAP_INTERLEAVE_32B));
  HEDDLE_TRY(check_range("the swizzle", -1, t.swizzle, 0, CU_TENSOR_MAP_SWIZZLE_128B));
  HEDDLE_TRY(check_range("the L2 promotion", -1, t.promotion, 0, CU_TENSOR_MAP_L2_PROMOTION_L2_256B));
  HEDDLE_TRY(check_range("the fill", -1, t.fill, 0, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA));
  HEDDLE_TRY(check_range("the rank", -1, t.rank, t.interleave ? 3 : least_rank, abi::kMaxTensorRank));
  if (!t.sizes || !t.steps || !t.strides) return wrong("one of its arrays is null");
  TensorMap map{.address = address_of(t.address),
                .last_dimension = uint8_t(t.rank - 1),
                .element = kElements[t.type],
                .interleave = uint8_t(t.interleave),
                .swizzle = uint8_t(t.swizzle),
                .fills_with_nan = uint8_t(t.fill)};
  if (t.fill && map.element < F16) return wrong("only a floating-point type can be filled with NaN");
  uint64_t alignment = t.interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
  HEDDLE_TRY(check_multiple("the address", map.address, alignment));
  for (int axis = 0; axis < int(t.rank); ++axis) {
    HEDDLE_TRY(check_range("globalDim", axis, int64_t(t.sizes[axis]), 1, kMostElements));
    HEDDLE_TRY(check_range("elementStrides", axis, t.steps[axis], 1, kLongestStep));
    map.last_index[axis] = uint32_t(t.sizes[axis] - 1);
    map.skipped[axis] = uint8_t(t.steps[axis] - 1);
    if (axis == 0) continue;
    uint64_t stride = map.strides[axis - 1] = t.strides[axis - 1];
    HEDDLE_TRY(check_range("globalStrides", axis - 1, int64_t(stride), 0, kStrideLimit - 1));
    if (stride % alignment) return check_multiple("globalStrides[" + to_string(axis - 1) + "]", stride, alignment);
  }
  return map;
}

Status check_box(const TensorMap& map, uint64_t rows) {
  uint32_t row_bytes = (map.last_in_box[0] + 1) * abi::element_bytes(map.element);
  HEDDLE_TRY(check_multiple("the box's inner dimension", row_bytes, 16));
  if (uint32_t span = 16U << map.swizzle; !map.interleave && map.swizzle && row_bytes > span)
    return wrong("the box's inner dimension has " + to_string(row_bytes) + " bytes, and the swizzle spans " +
                 to_string(span));
  return rows * row_bytes > kMostBoxBytes ? wrong("the box is larger than shared memory") : Status();
}

Result<TensorMap> encode_tiled(const Tensor& tensor, const cuuint32_t* box) {
  HEDDLE_ASSIGN(TensorMap map, encode_tensor(tensor, 1));
  if (!box) return wrong("one of its arrays is null");
  uint64_t rows = 1;
  for (int axis = 0; axis < int(tensor.rank); ++axis) {
    HEDDLE_TRY(check_range("boxDim", axis, box[axis], 1, kMostInBox));
    map.last_in_box[axis] = uint8_t(box[axis] - 1);
    if (axis > 0) rows *= box[axis] / tensor.steps[axis];
  }
  HEDDLE_TRY(check_box(map, rows));
  return map;
}

Result<TensorMap> encode_im2col(const Tensor& tensor, const int* lower, const int* upper, cuuint32_t channels,
                                cuuint32_t pixels) {
  HEDDLE_ASSIGN(TensorMap map, encode_tensor(tensor, 3));
  if (!lower || !upper) return wrong("one of its arrays is null");
  HEDDLE_TRY(check_range("channelsPerPixel", -1, channels, 1, kMostInBox));
  HEDDLE_TRY(check_range("pixelsPerColumn", -1, pixels, 1, kMostPixels));
  int axes = int(tensor.rank) - 2, reach = 1 << (16 / axes - 1);
  for (int axis = 0; axis < axes; ++axis) {
    HEDDLE_TRY(check_range("pixelBoxLowerCorner", axis, lower[axis], -reach, reach - 1));
    HEDDLE_TRY(check_range("pixelBoxUpperCorner", axis, upper[axis], -reach, reach - 1));
    int spatial = abi::first_spatial_axis(map) + axis;
    HEDDLE_TRY(check_range("globalDim", spatial, int64_t(tensor.sizes[spatial]), 1, INT32_MAX));
    if (int64_t(tensor.sizes[spatial]) + upper[axis] <= lower[axis])
      return wrong("the box between its corners is empty");
    map.lower_corner[axis] = int16_t(lower[axis]);
    map.upper_corner[axis] = int16_t(upper[axis]);
  }
  map.is_im2col = 1;
  map.last_in_box[0] = uint8_t(channels - 1);
  map.last_pixel = uint16_t(pixels - 1);
  HEDDLE_TRY(check_box(map, pixels));
  return map;
}

/// Has a GPU's driver make the call that `caller` names, or else stores what `encode` gives.
template <class Encode, class... Arguments>
CUresult make_map(Caller caller, Encode encode, CUtensorMap* out, Arguments... arguments) {
  return in_context(
      [&](Call& call) -> Status {
        Context& context = call.context();
        HEDDLE_TRY(require_hopper(context.device, cudaErrorNotSupported, "tensor maps"));
        HEDDLE_ASSIGN(bool is_gpu, context.backend->enter_driver());
        if (is_gpu) {
          auto* function =
              reinterpret_cast<int (*)(CUtensorMap*, Arguments...)>(context.backend->driver_function(caller.name));
          int code = function ? function(out, arguments...) : cudaErrorNotSupported;
          return require(code == cudaSuccess, cudaError_t(code));
        }
        HEDDLE_TRY(require(out));
        HEDDLE_ASSIGN(TensorMap map, encode());
        std::memcpy(static_cast<void*>(out), &map, sizeof map);
        return {};
      },
      caller);
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  Tensor tensor{type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill};
  return make_map(
      {}, [&] { return encode_tiled(tensor, box); }, map, type, rank, address, sizes, strides, box, steps, interleave,
      swizzle, promotion, fill);
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                 const cuuint64_t* sizes, const cuuint64_t* strides, const int* lowerCorner,
                                 const int* upperCorner, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t* steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  Tensor tensor{type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill};
  return make_map(
      {}, [&] { return encode_im2col(tensor, lowerCorner, upperCorner, channels, pixels); }, map, type, rank, address,
      sizes, strides, lowerCorner, upperCorner, channels, pixels, steps, interleave, swizzle, promotion, fill);
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* map, void* address) {
  auto replaced = [&]() -> Result<TensorMap> {
    if (!address) return wrong("the address is null");
    HEDDLE_TRY(check_multiple("the address", address_of(address), 16));
    TensorMap changed;
    std::memcpy(&changed, static_cast<const void*>(map), sizeof changed);
    changed.address = address_of(address);
    return changed;
  };
  return make_map({}, replaced, map, address);
}

}  // extern "C"
}  // namespace heddle::runtime
