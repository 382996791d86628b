#include <cstdio>
#include <filesystem>

#include "image/relocatable.h"
#include "nvcc/output.h"
#include "ptx/parser.h"
#include "support/files.h"
#include "toolkit/programs.h"

namespace heddle::toolkit {
namespace {

/// A GPU's text is shown where there are two, since that is what NVIDIA's driver is given.
const std::string& shown_text(const image::Code& code) { return code.gpu_text.empty() ? code.text : code.gpu_text; }

void print_symbols(const ptx::Module& module) {
  auto print = [](const char* type, ptx::Linkage linkage, const char* kind, const std::string& name) {
    const char* binding = linkage == ptx::Linkage::Internal ? "STB_LOCAL"
                          : linkage == ptx::Linkage::Weak   ? "STB_WEAK"
                                                            : "STB_GLOBAL";
    std::printf("%-16s %-10s %-11s %s\n", type, binding, linkage == ptx::Linkage::Extern ? "U" : kind, name.c_str());
  };
  std::printf("symbols:\n");
  for (const ptx::Variable& variable : module.variables) print("STT_OBJECT", variable.linkage, "", variable.name);
  for (const ptx::Function& function : module.functions)
    print("STT_FUNC", function.linkage, function.is_kernel ? "STO_ENTRY" : "", function.name);
}

void print_resources(const ptx::Module& module) {
  std::printf("Resource usage:\n");
  for (const ptx::Function& function : module.functions)
    if (function.is_kernel)
      std::printf(" Function %s:\n  %s\n", function.name.c_str(), describe_resources(function).c_str());
}

Status dump(const CommandLine& line, const image::Code& code, const std::string& name, int number) {
  if (line.has("list-ptx")) std::printf("PTX file %4d: %s\n", number, name.c_str());
  if (std::string wanted = line.value("extract-ptx");
      line.has("extract-ptx") && (wanted == "all" || name.find(wanted) != std::string::npos)) {
    std::printf("Extracting PTX file %4d: %s\n", number, name.c_str());
    HEDDLE_TRY(nvcc::write_output(name, shown_text(code)));
  }
  if (line.has("list-ptx") || line.has("extract-ptx") || line.has("list-elf")) return {};

  HEDDLE_ASSIGN(ptx::Module module, ptx::parse_declarations(shown_text(code)));
  std::printf("\nFatbin ptx code:\n================\narch = %s\ncode version = [%u,%u]\nhost = linux\n",
              code.target.name().c_str(), module.version / 10, module.version % 10);
  std::printf("compile_size = 64bit\n%s\n", code.target.is_stand_in ? "added for the CPU\n" : "");
  if (line.has("dump-ptx")) std::fputs(shown_text(code).c_str(), stdout);
  if (line.has("dump-elf-symbols")) print_symbols(module);
  if (line.has("dump-resource-usage")) print_resources(module);
  return {};
}

Status dump_file(const CommandLine& line, const std::string& path) {
  HEDDLE_ASSIGN(std::string bytes, read_file(path));
  HEDDLE_ASSIGN(std::vector<image::Image> images, image::find_images(bytes));
  if (images.empty() && bytes.find(image::kRelocatableSection) != std::string::npos)
    return Status::error("`" + path + "` holds relocatable code, which becomes PTX in a link; dump what -dlink writes");
  if (images.empty()) return Status::error("`" + path + "` does not contain device code that Heddle built");
  HEDDLE_ASSIGN(image::Target wanted,
                line.has("gpu-architecture") ? read_target(line.value("gpu-architecture")) : image::Target());
  int number = 0;
  for (const image::Image& image : images) {
    for (const image::Code& code : image.codes) {
      if (code.text.empty()) continue;
      std::string name = std::filesystem::path(path).stem().string() + "." + std::to_string(++number) + "." +
                         code.target.name() + ".ptx";
      if (!wanted.capability || wanted.order() == code.target.order()) HEDDLE_TRY(dump(line, code, name, number));
    }
  }
  return {};
}

Status run(const CommandLine& line) {
  if (line.inputs.empty()) return Status::error("no input file; try `cuobjdump -ptx program`");
  for (const char* flag : {"dump-sass", "dump-elf", "extract-elf"})
    if (line.has(flag))
      return Status::error("`--" + std::string(flag) + "`: Heddle keeps PTX, and no machine code for a GPU; use -ptx");
  for (const std::string& path : line.inputs) HEDDLE_TRY(dump_file(line, path));
  return {};
}

}  // namespace

const Program kCuobjdump = {
    "cuobjdump",
    "[flags] FILE...   Shows the device code of programs, libraries, objects and cubins. It is all PTX.",
    "fat binary listing tool",
    "dump-elf|elf dump-elf-symbols|symbols dump-ptx|ptx dump-resource-usage|res-usage dump-sass|sass extract-elf|xelf= "
    "extract-ptx|xptx= gpu-architecture|arch= list-elf|lelf list-ptx|lptx",
    "all-fatbin|all sort-functions|sort",
    run};

}  // namespace heddle::toolkit
