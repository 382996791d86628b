#include <algorithm>

#include "nvcc/build.h"
#include "nvcc/output.h"
#include "nvcc/toolkit.h"
#include "ptx/link.h"
#include "support/files.h"
#include "toolkit/programs.h"

namespace heddle::toolkit {
namespace {

Result<bool> is_host_code(const std::string& path) {
  HEDDLE_ASSIGN(std::string bytes, read_file(path));
  return bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>");
}

/// Objects hold bitcode, so the compiler's device link does it.
Result<image::Image> link_objects(const CommandLine& line) {
  HEDDLE_ASSIGN(TemporaryDirectory scratch, TemporaryDirectory::create());
  Arguments flags = {"-dlink", "-o", scratch.path() / "linked.o"};
  nvcc::append(flags, line.inputs);
  for (const std::string& folder : line.values("library-path")) flags.push_back("-L" + folder);
  for (const std::string& library : line.values("library")) flags.push_back("-l" + library);
  HEDDLE_ASSIGN(nvcc::Options options, nvcc::parse_options(flags));
  HEDDLE_TRY(nvcc::build(options));
  HEDDLE_ASSIGN(std::string object, read_file(options.output));
  HEDDLE_ASSIGN(std::vector<image::Image> images, image::find_images(object));
  if (images.empty()) return Status::error("the objects hold no relocatable device code; compile them with -dc");
  return images[0];
}

Result<image::Image> link_ptx(const CommandLine& line, const image::Target& target) {
  std::vector<ptx::LinkInput> inputs;
  bool debug = line.has("debug");
  for (const std::string& path : line.inputs) {
    HEDDLE_ASSIGN(image::Image image, read_image_file(path));
    HEDDLE_ASSIGN(image::Code code, code_for(image, target, path));
    inputs.push_back({path, std::move(code.text)});
    debug |= image.debug;
  }
  HEDDLE_ASSIGN(std::string ptx, ptx::link(inputs));
  return image::image_of_ptx(std::move(ptx), nvcc::home(), debug);
}

Status run(const CommandLine& line) {
  if (line.inputs.empty() || !line.has("arch") || !line.has("output-file"))
    return Status::error("try `nvlink -arch=sm_80 a.cubin b.cubin -o linked.cubin`");
  HEDDLE_ASSIGN(image::Target target, read_target(line.value("arch")));
  size_t objects = 0;
  for (const std::string& path : line.inputs) {
    HEDDLE_ASSIGN(bool is_object, is_host_code(path));
    objects += is_object;
  }
  if (objects != 0 && objects != line.inputs.size())
    return Status::error(
        "objects hold LLVM bitcode and cubins hold PTX, so they do not link together; build each "
        "source with -dc, or each with -cubin -rdc=true");
  HEDDLE_ASSIGN(image::Image image, objects ? link_objects(line) : link_ptx(line, target));
  HEDDLE_TRY(code_for(image, target, line.inputs[0]).status());
  return nvcc::write_output(line.value("output-file"), image::write_image(image));
}

}  // namespace

const Program kNvlink = {
    "nvlink",
    "-arch=sm_NN -o FILE INPUT...   Links PTX and cubins, or objects and archives, into one cubin.",
    "Cuda linker",
    "arch= debug|g library|l= library-path|L= output-file|o=",
    "Ofast-compile|Ofc= Xnvvm= Xptxas= cpu-arch= disable-infos disable-warnings|w dlto extra-warnings|extrawarn "
    "ignore-host-info keep-system-libraries kernels-used= link-time-opt|lto machine|m= maxrregcount= preserve-relocs "
    "report-arch split-compile= suppress-arch-warning suppress-debug-info suppress-stack-size-warning use-host-info "
    "variables-used= verbose|v warning-as-error|Werror",
    run};

}  // namespace heddle::toolkit
