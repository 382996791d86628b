// The container in which an object, a program, a cubin or a fatbin carries its device code.
//
// Users keep these, so every release loads every earlier version. An image is written in the oldest version that can
// hold it, since a program with an old static runtime may load what today's NVRTC makes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "image/code.h"
#include "support/status.h"

namespace heddle::image {

inline constexpr size_t kImageAlignment = 8;

struct Image {
  std::vector<Code> codes;
  std::string home;    ///< The prefix of the Heddle that built it: one place to look for an install.
  bool debug = false;  ///< Built with -G: keep the kernels steppable.
};

/// What a program passes to `__cudaRegisterFatBinary`, in the layout that clang and nvcc give it.
struct Wrapper {
  static constexpr uint32_t kMagic = 0x466243b1;

  uint32_t magic, version;
  const void* image;
};

/// The code of a failed `Status`.
enum Fault : uint8_t { kDamaged = 1, kTooNew, kMachineCode, kNotDeviceCode };

Image image_of_ptx(std::string ptx, std::string home = {}, bool debug = false);

std::string write_image(const Image& image);

/// Takes an image or bare PTX. The bytes need no alignment.
Result<Image> read_image(std::string_view bytes);
/// The same where CUDA's API gives no size. It may also be a `Wrapper`.
Result<Image> read_image_at(const void* start);

/// The images anywhere in the bytes of an object, an archive or a program. Fails only for one that is too new.
Result<std::vector<Image>> find_images(std::string_view file);

/// The targets for which an image has code. Empty if there is no image at `start`.
std::vector<Target> targets_of(const void* start);

/// The `home` of an image of any version. Empty if there is no image at `start`.
std::string_view home_of(const void* start);

}  // namespace heddle::image
