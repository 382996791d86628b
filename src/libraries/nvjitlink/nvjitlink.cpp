// nvJitLink's entry points. Every input is PTX, bare or in Heddle's image, and so is the result.
#include <nvJitLink.h>

#include <algorithm>
#include <cstring>

#include "image/image.h"
#include "nvcc/toolkit.h"
#include "ptx/link.h"
#include "ptx/parser.h"
#include "support/files.h"

struct nvJitLink {
  std::optional<heddle::image::Target> target;
  bool is_lto = false, gives_ptx = false, debug = false, has_archive = false;
  std::vector<heddle::ptx::LinkInput> inputs;
  std::string errors, ptx, cubin;
};

namespace heddle::nvjitlink {
namespace {

/// They tune NVIDIA's compiler. Arithmetic was settled when the PTX was made.
constexpr std::string_view kIgnored[] = {"-maxrregcount",
                                         "-time",
                                         "-verbose",
                                         "-O0",
                                         "-O1",
                                         "-O2",
                                         "-O3",
                                         "-O",
                                         "-lineinfo",
                                         "-ftz",
                                         "-prec-div",
                                         "-prec-sqrt",
                                         "-fma",
                                         "-kernels-used",
                                         "-variables-used",
                                         "-optimize-unused-variables",
                                         "-Xptxas",
                                         "-Xnvvm",
                                         "-split-compile",
                                         "-split-compile-extended",
                                         "-jump-table-density",
                                         "-no-cache",
                                         "-device-stack-protector"};

nvJitLinkResult fail(nvJitLink& link, nvJitLinkResult result, const std::string& why) {
  link.errors += "error: " + why + "\n";
  return result;
}

nvJitLinkResult take_option(nvJitLink& link, const std::string& option) {
  std::string name = option.substr(0, option.find('='));
  if (name == "-arch") {
    link.target = image::parse_target(option.substr(option.find('=') + 1));
    return link.target ? NVJITLINK_SUCCESS
                       : fail(link, NVJITLINK_ERROR_UNRECOGNIZED_ARCH, "`" + option + "` names no architecture");
  }
  bool* flag = name == "-lto" ? &link.is_lto : name == "-ptx" ? &link.gives_ptx : name == "-g" ? &link.debug : nullptr;
  if (flag) *flag = true;
  if (flag != nullptr || std::ranges::count(kIgnored, name)) return NVJITLINK_SUCCESS;
  return fail(link, NVJITLINK_ERROR_UNRECOGNIZED_OPTION, "unknown option `" + option + "`");
}

nvJitLinkResult add(nvJitLink& link, nvJitLinkInputType type, std::string_view bytes, const std::string& name) {
  auto refuse = [&](nvJitLinkResult result, const std::string& why) {
    return fail(link, result, "cannot link `" + name + "`: " + why);
  };
  if (!link.target) return refuse(NVJITLINK_ERROR_MISSING_ARCH, "no -arch was given");
  // Programs add libcudadevrt.a as a habit, and the loader has what it defines. Any other shows as a missing symbol.
  if (bytes.starts_with("!<arch>\n")) return link.has_archive = true, NVJITLINK_SUCCESS;
  if (type == NVJITLINK_INPUT_LTOIR && !link.is_lto) return refuse(NVJITLINK_ERROR_LTO_NOT_ENABLED, "it needs -lto");
  Result<image::Image> image = image::read_image(bytes);
  if (!image.ok())
    return refuse(NVJITLINK_ERROR_UNRECOGNIZED_INPUT,
                  image.status().message() + "; Heddle links PTX, its own cubins and fatbins, and its NVRTC's LTO IR");
  const image::Code* code = image::code_for_gpu(image->codes, link.target->capability);
  if (!code) return refuse(NVJITLINK_ERROR_ARCH_MISMATCH, "it has no code that runs on " + link.target->name());
  if (Status parsed = ptx::parse_declarations(code->text).status(); !parsed.ok())
    return refuse(NVJITLINK_ERROR_PTX_COMPILE, parsed.message());
  link.inputs.push_back({name, code->text});
  return NVJITLINK_SUCCESS;
}

/// Text counts its final NUL, unless it is an empty log.
size_t text_size(const std::string& text) { return text.size() + !text.empty(); }

nvJitLinkResult give(nvJitLinkHandle link, void* out, const void* bytes, size_t size) {
  if (!link || (!out && size)) return NVJITLINK_ERROR_NULL_INPUT;
  if (size) std::memcpy(out, bytes, size);
  return NVJITLINK_SUCCESS;
}

enum class Wanted : uint8_t { Size, Bytes };

nvJitLinkResult give_part(nvJitLinkHandle link, std::string nvJitLink::* part, Wanted wanted, void* out) {
  if (!link) return NVJITLINK_ERROR_NULL_INPUT;
  const std::string& bytes = link->*part;
  if (bytes.empty() && part != &nvJitLink::errors)
    return fail(*link, NVJITLINK_ERROR_INVALID_INPUT,
                link->cubin.empty() ? "nvJitLinkComplete has not succeeded" : "PTX is given only with -lto and -ptx");
  size_t size = part == &nvJitLink::cubin ? bytes.size() : text_size(bytes);
  return wanted == Wanted::Size ? give(link, out, &size, sizeof size) : give(link, out, bytes.c_str(), size);
}

}  // namespace

extern "C" {

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned* minor) {
  if (!major || !minor) return NVJITLINK_ERROR_NULL_INPUT;
  *major = nvcc::kCudaMajor, *minor = nvcc::kCudaMinor;
  return NVJITLINK_SUCCESS;
}

/// Gives a handle even as it fails, for the sake of its log.
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* handle, uint32_t numOptions, const char** options) {
  if (!handle || (numOptions && (!options || std::count(options, options + numOptions, nullptr))))
    return NVJITLINK_ERROR_NULL_INPUT;
  nvJitLink& link = *(*handle = new nvJitLink);
  for (const char* option : std::span(options, numOptions))
    if (nvJitLinkResult result = take_option(link, option)) return result;
  if (link.gives_ptx && !link.is_lto) return fail(link, NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS, "-ptx needs -lto");
  return link.target ? NVJITLINK_SUCCESS : fail(link, NVJITLINK_ERROR_MISSING_ARCH, "give -arch=sm_80, or another");
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* handle) {
  if (!handle || !*handle) return NVJITLINK_ERROR_NULL_INPUT;
  delete std::exchange(*handle, nullptr);
  return NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle handle, nvJitLinkInputType type, const void* data, size_t size,
                                 const char* name) {
  if (!handle || !data) return NVJITLINK_ERROR_NULL_INPUT;
  return add(*handle, type, {static_cast<const char*>(data), size},
             name && *name ? name : "input " + std::to_string(handle->inputs.size() + 1));
}

nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle handle, nvJitLinkInputType type, const char* fileName) {
  if (!handle || !fileName) return NVJITLINK_ERROR_NULL_INPUT;
  Result<std::string> bytes = read_file(fileName);
  return bytes.ok() ? add(*handle, type, *bytes, fileName)
                    : fail(*handle, NVJITLINK_ERROR_INVALID_INPUT, bytes.status().message());
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle handle) {
  if (!handle) return NVJITLINK_ERROR_NULL_INPUT;
  if (handle->inputs.empty()) return fail(*handle, NVJITLINK_ERROR_INVALID_INPUT, "there is nothing to link");
  Result<std::string> ptx = ptx::link(handle->inputs);
  if (!ptx.ok())
    return fail(
        *handle, NVJITLINK_ERROR_INTERNAL,
        ptx.status().message() + (handle->has_archive ? "; static libraries are not read, so add their PTX" : ""));
  handle->cubin = image::write_image(image::image_of_ptx(*ptx, {}, handle->debug));
  if (handle->gives_ptx) handle->ptx = std::move(*ptx);
  return NVJITLINK_SUCCESS;
}

#define HEDDLE_RESULT(name, part, Byte)                                                                            \
  nvJitLinkResult nvJitLinkGet##name##Size(nvJitLinkHandle handle, size_t* size) {                                 \
    return give_part(handle, &nvJitLink::part, Wanted::Size, size);                                                \
  }                                                                                                                \
  nvJitLinkResult nvJitLinkGet##name(nvJitLinkHandle handle, Byte* out) { /* NOLINT(bugprone-macro-parentheses) */ \
    return give_part(handle, &nvJitLink::part, Wanted::Bytes, out);                                                \
  }
HEDDLE_RESULT(LinkedCubin, cubin, void)
HEDDLE_RESULT(LinkedPtx, ptx, char)
HEDDLE_RESULT(ErrorLog, errors, char)

nvJitLinkResult nvJitLinkGetInfoLogSize(nvJitLinkHandle handle, size_t* size) {
  size_t none = 0;
  return give(handle, size, &none, sizeof none);
}
nvJitLinkResult nvJitLinkGetInfoLog(nvJitLinkHandle handle, char* log) { return give(handle, log, "", 0); }

}  // extern "C"
}  // namespace heddle::nvjitlink
