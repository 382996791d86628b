#include "toolkit/programs.h"

#include "support/files.h"

namespace heddle::toolkit {

Result<image::Image> read_image_file(const std::string& path) {
  HEDDLE_ASSIGN(std::string bytes, read_file(path == "-" ? "/dev/stdin" : path));
  Result<image::Image> image = image::read_image(bytes);
  return image.ok() ? image : Status::error("`" + path + "`: " + image.status().message(), image.status().code());
}

Result<image::Target> read_target(const std::string& name) {
  if (std::optional<image::Target> target = image::parse_target(name)) return *target;
  return Status::error("expected a GPU architecture such as sm_80, not `" + name + "`");
}

Result<image::Code> code_for(const image::Image& image, const image::Target& target, const std::string& path) {
  if (const image::Code* code = image::code_for_gpu(image.codes, target.capability)) return *code;
  return Status::error("`" + path + "` is for " + image.codes[0].target.name() + ", which does not run on " +
                       target.name());
}

std::string describe_resources(const ptx::Function& kernel) {
  return std::to_string(kernel.local_bytes) + " bytes stack frame, " + std::to_string(kernel.declared_shared_bytes) +
         " bytes smem, " + std::to_string(kernel.parameter_bytes) + " bytes of parameters";
}

}  // namespace heddle::toolkit
