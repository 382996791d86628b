#include "runtime/device_code.h"

#include "ptx/parser.h"
#include "support/gpu_models.h"

namespace heddle::runtime {
namespace {

Result<const image::Code*> choose_for_gpu(const std::vector<image::Code>& codes, int capability) {
  std::string gpu = image::Target{capability}.name();
  const image::Code* code = image::code_for_gpu(codes, capability);
  if (!code) {
    std::string targets;
    for (const image::Code& other : codes) targets += (targets.empty() ? "" : ", ") + other.target.name();
    return refuse(cudaErrorNoKernelImageForDevice,
                  "this device code is for " + targets + ", and the GPU is " + gpu + "; build it with -arch=" + gpu);
  }
  if (const image::Code* wanted = image::code_for_gpu(codes, capability, true); wanted != code)
    hint("some device code could not be compiled for " + wanted->target.name() +
         ", as its build warned, so the GPU runs it as for " + code->target.name());
  return code;
}

Status check_constants(const ptx::Module& module) {
  size_t bytes = 0;
  for (const ptx::Variable& variable : module.variables)
    if (variable.space == ptx::StateSpace::Constant) bytes += variable.size;
  if (bytes <= models::kConstantBytes) return {};
  return refuse(cudaErrorInvalidPtx, "the __constant__ variables take " + std::to_string(bytes) +
                                         " bytes, and the limit is " + std::to_string(models::kConstantBytes) +
                                         "; make some __device__");
}

}  // namespace

Result<image::Image> with_cuda_error(Result<image::Image> image) {
  if (image.ok()) return image;
  bool is_foreign = image.status().code() == image::kTooNew || image.status().code() == image::kMachineCode;
  return refuse(is_foreign ? cudaErrorNoKernelImageForDevice : cudaErrorInvalidKernelImage, image.status().message());
}

Result<int> capability_of(backend::Device& device) {
  HEDDLE_ASSIGN(int major, device.attribute(cudaDevAttrComputeCapabilityMajor));
  HEDDLE_ASSIGN(int minor, device.attribute(cudaDevAttrComputeCapabilityMinor));
  return major * 10 + minor;
}

Result<const image::Code*> choose_code(const image::Image& image, backend::Device* device) {
  // With nothing to choose from, it is for the back end to say whether the code suits it.
  if (image.codes.size() == 1) return image.codes.data();
  if (!device) return &image::code_for_cpu(image.codes, models::kNewestOnCpu);
  HEDDLE_ASSIGN(int capability, capability_of(*device));
  return device->is_cpu() ? &image::code_for_cpu(image.codes, capability) : choose_for_gpu(image.codes, capability);
}

Result<std::shared_ptr<backend::Image>> DeviceCode::image_for(backend::Device* device) {
  HEDDLE_ASSIGN(const image::Code* code, choose_code(image_, device));
  if (auto known = parsed_.find(code); known != parsed_.end()) return known->second;
  Result<ptx::Module> declarations = ptx::parse_declarations(code->text);
  if (!declarations.ok()) return refuse(cudaErrorInvalidPtx, "cannot load PTX: " + declarations.status().message());
  HEDDLE_TRY(check_constants(*declarations));
  return parsed_[code] = std::make_shared<backend::Image>(backend::Image{.ptx = code->text,
                                                                         .gpu_ptx = code->gpu_text,
                                                                         .home = image_.home,
                                                                         .debug = image_.debug,
                                                                         .declarations = std::move(*declarations),
                                                                         .is_unchecked = is_unchecked_,
                                                                         .hollow_kernels = code->hollow_kernels});
}

}  // namespace heddle::runtime
