#include <cstdio>

#include "nvcc/output.h"
#include "nvcc/toolkit.h"
#include "ptx/instructions.h"
#include "ptx/link.h"
#include "ptx/targets.h"
#include "support/gpu_models.h"
#include "toolkit/programs.h"

namespace heddle::toolkit {
namespace {

/// An instruction that the CPU lacks may be a GPU's, or a slip, so it draws a warning.
Status check_function(const ptx::Function& function, const std::string& path, const CommandLine& line) {
  if (function.declared_shared_bytes > models::kStaticSharedBytes)
    return Status::error(
        "`" + path + "`: kernel `" + function.name + "` has " + std::to_string(function.declared_shared_bytes) +
        " bytes of static shared memory, and the limit is " + std::to_string(models::kStaticSharedBytes));
  for (const ptx::Instruction& instruction : function.instructions) {
    Status known = ptx::decode(instruction.opcode).status();
    if (known.ok() || line.has("disable-warnings")) continue;
    std::fprintf(stderr, "ptxas: warning: `%s`: line %u: `%s` cannot run on the CPU: %s\n", path.c_str(),
                 instruction.line, function.name.c_str(), known.message().c_str());
    break;
  }
  return {};
}

Status run(const CommandLine& line) {
  Arguments texts = line.values("input-as-string");
  if (line.inputs.size() + texts.size() != 1) return Status::error("give one PTX file; nvlink joins several");
  std::string path = texts.empty() ? line.inputs[0] : "--input-as-string";
  HEDDLE_ASSIGN(image::Image image, texts.empty() ? read_image_file(path) : image::image_of_ptx(texts[0]));
  Result<ptx::Module> module = ptx::parse_for_own_target(image.codes[0].text);
  if (!module.ok()) return Status::error("`" + path + "`: " + module.status().message());
  HEDDLE_ASSIGN(image::Target target,
                line.has("gpu-name") ? read_target(line.value("gpu-name")) : image.codes[0].target);
  HEDDLE_TRY(code_for(image, target, path).status());
  if (!line.has("compile-only")) {
    ptx::LinkInput alone{path, image.codes[0].text};
    if (Status whole = ptx::link({&alone, 1}).status(); !whole.ok())
      return Status::error(whole.message() + "; give -c, and link with nvlink");
  }
  for (const ptx::Function& function : module->functions) {
    HEDDLE_TRY(check_function(function, path, line));
    if (function.is_kernel && line.has("verbose"))
      std::fprintf(stderr, "ptxas info    : Compiling entry function '%s' for '%s'\nptxas info    : %s\n",
                   function.name.c_str(), target.name().c_str(), describe_resources(function).c_str());
  }
  image.home = nvcc::home();
  image.debug = line.has("device-debug");
  return nvcc::write_output(line.value("output-file", "elf.o"), image::write_image(image));
}

}  // namespace

const Program kPtxas = {
    "ptxas",
    "[flags] FILE.ptx   Checks the PTX, and writes it as a cubin for Heddle's loader.",
    "Ptx optimizing assembler",
    "compile-only|c device-debug|g disable-warnings|w gpu-name|arch= input-as-string|ias= output-file|o= verbose|v",
    "Ofast-compile|Ofc= allow-expensive-optimizations= def-load-cache|dlcm= def-store-cache|dscm= "
    "device-function-maxrregcount|func-maxrregcount= disable-optimizer-constants|disable-optimizer-consts "
    "dont-merge-basicblocks|no-bb-merge entry|e= extensible-whole-program|ewp fmad= force-load-cache|flcm= "
    "force-store-cache|fscm= generate-line-info|lineinfo machine|m= maxrregcount= minnctapersm= opt-level|O= "
    "position-independent-code|pic= preserve-relocs regAllocOptLevel= register-usage-level|regUsageLevel= "
    "return-at-end|ret-end "
    "split-compile= suppress-debug-info suppress-double-demote-warning suppress-sparse-mma-advisory-info "
    "suppress-stack-size-warning warn-on-double-precision-use|warn-double-usage "
    "warn-on-local-memory-usage|warn-lmem-usage warn-on-spills|warn-spills warning-as-error|Werror",
    run};

}  // namespace heddle::toolkit
