// A container of device code, and the part of it that each device takes.
#pragma once

#include <map>

#include "backend/backend.h"
#include "image/image.h"

namespace heddle::runtime {

/// Gives a failure to read an image its CUDA error and its hint.
Result<image::Image> with_cuda_error(Result<image::Image> image);

/// 86 for 8.6.
Result<int> capability_of(backend::Device& device);

/// The code of an image that suits the device. With no device, the CPU's.
Result<const image::Code*> choose_code(const image::Image& image, backend::Device* device);

class DeviceCode {
 public:
  /// See `backend::Image::is_unchecked`.
  DeviceCode(image::Image image, bool is_unchecked) : image_(std::move(image)), is_unchecked_(is_unchecked) {}

  /// Devices that take the same target get the same object.
  Result<std::shared_ptr<backend::Image>> image_for(backend::Device* device);

 private:
  image::Image image_;
  bool is_unchecked_;
  std::map<const image::Code*, std::shared_ptr<backend::Image>> parsed_;
};

}  // namespace heddle::runtime
