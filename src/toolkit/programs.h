// The toolkit's programs. Where NVIDIA's write machine code, these write an image of PTX, which Heddle's loader reads.
#pragma once

#include <string_view>

#include "image/image.h"
#include "ptx/module.h"
#include "toolkit/command_line.h"

namespace heddle::toolkit {

/// The flags are lists for `CommandLine::parse`.
struct Program {
  std::string_view name, usage, summary;
  std::string_view flags;
  std::string_view ignored_flags;  ///< They tune what has no counterpart here.
  Status (*run)(const CommandLine&);
};

extern const Program kBin2c, kCuobjdump, kFatbinary, kNvlink, kPtxas;

/// PTX, a cubin or a fatbin. An error names the file.
Result<image::Image> read_image_file(const std::string& path);

/// The value of a flag such as `-arch`.
Result<image::Target> read_target(const std::string& name);

/// The code of `image` for a GPU of that capability.
Result<image::Code> code_for(const image::Image& image, const image::Target& target, const std::string& path);

/// What PTX says that a kernel needs. Its registers are for a GPU's driver to decide.
std::string describe_resources(const ptx::Function& kernel);

}  // namespace heddle::toolkit
