// libNVVM's entry points. The modules go to the front end as files (frontend/nvvm_ir.h).
#include <nvvm.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "nvcc/frontend_command.h"
#include "nvcc/toolkit.h"
#include "os/filter.h"
#include "support/files.h"

struct _nvvmProgram {  // NOLINT(bugprone-reserved-identifier): CUDA's name.
  struct Module {
    std::string name, bytes;
    bool is_lazy;
  };
  std::vector<Module> modules;
  std::string log, ptx;
};

namespace heddle::nvvm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kResults[] = {"NVVM_SUCCESS",
                                    "NVVM_ERROR_OUT_OF_MEMORY",
                                    "NVVM_ERROR_PROGRAM_CREATION_FAILURE",
                                    "NVVM_ERROR_IR_VERSION_MISMATCH",
                                    "NVVM_ERROR_INVALID_INPUT",
                                    "NVVM_ERROR_INVALID_PROGRAM",
                                    "NVVM_ERROR_INVALID_IR",
                                    "NVVM_ERROR_INVALID_OPTION",
                                    "NVVM_ERROR_NO_MODULE_IN_PROGRAM",
                                    "NVVM_ERROR_COMPILATION",
                                    "NVVM_ERROR_CANCELLED"};

/// Gives nvcc's flag for an option, which is empty if the option changes no result.
Result<std::string> flag_for(const std::string& option) {
  std::string name = option.substr(0, option.find('=')), value = option.substr(name.size());
  if (name == "-arch" || name == "-generate-line-info") return name == "-arch" ? option : "-lineinfo";
  if (name == "-g") return std::string("-G");
  if ((name == "-ftz" || name == "-prec-sqrt" || name == "-prec-div" || name == "-fma") &&
      (value == "=0" || value == "=1"))
    return (name == "-fma" ? "-fmad" : name) + (value == "=1" ? "=true" : "=false");
  if (name == "-opt" || name == "-gen-lto" || name == "-jump-table-density" || name == "-split-compile")
    return std::string();
  return Status::error("`" + option + "` is not an option of libNVVM");
}

Result<std::string> run_frontend(const _nvvmProgram& program, nvcc::Arguments flags) {
  HEDDLE_ASSIGN(TemporaryDirectory scratch, TemporaryDirectory::create());
  nvcc::FrontendCommand frontend{"nvvm", {}, "-", std::move(flags)};
  for (const auto& module : program.modules) {
    std::string name = std::to_string(frontend.inputs.size()) + "-" + fs::path(module.name).filename().string();
    frontend.inputs.push_back(scratch.path() / (name + (module.is_lazy ? ".lazy" : ".ir")));
    HEDDLE_TRY(write_file_atomically(frontend.inputs.back(), module.bytes));
  }
  return run_filter(frontend.words(nvcc::home_of_library(kResults)), "");
}

nvvmResult compile(nvvmProgram program, int count, const char** options, nvvmResult failure) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  if (count < 0 || (count && (!options || std::count(options, options + count, nullptr))))
    return NVVM_ERROR_INVALID_INPUT;
  if (program->modules.empty()) return NVVM_ERROR_NO_MODULE_IN_PROGRAM;
  program->log = program->ptx = "";
  nvcc::Arguments flags = {"-ptx"};
  for (const char* option : std::span(options, count)) {
    Result<std::string> flag = flag_for(option);
    if (!flag.ok()) return program->log = flag.status().message(), NVVM_ERROR_INVALID_OPTION;
    if (!flag->empty()) flags.push_back(*flag);
  }
  Result<std::string> ptx = run_frontend(*program, std::move(flags));
  if (!ptx.ok()) return program->log = ptx.status().message(), failure;
  program->ptx = std::move(*ptx);
  return NVVM_SUCCESS;
}

nvvmResult add(nvvmProgram program, const char* buffer, size_t size, const char* name, bool is_lazy) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  if (!buffer) return NVVM_ERROR_INVALID_INPUT;
  program->modules.push_back({name ? name : "unnamed", {buffer, size}, is_lazy});
  return NVVM_SUCCESS;
}

nvvmResult give_size(nvvmProgram program, std::string _nvvmProgram::* part, size_t* size) {
  if (!program || !size) return program ? NVVM_ERROR_INVALID_INPUT : NVVM_ERROR_INVALID_PROGRAM;
  *size = (program->*part).size() + 1;
  return NVVM_SUCCESS;
}

nvvmResult give_text(nvvmProgram program, std::string _nvvmProgram::* part, char* buffer) {
  if (!program || !buffer) return program ? NVVM_ERROR_INVALID_INPUT : NVVM_ERROR_INVALID_PROGRAM;
  std::memcpy(buffer, (program->*part).c_str(), (program->*part).size() + 1);
  return NVVM_SUCCESS;
}

}  // namespace

extern "C" {

const char* nvvmGetErrorString(nvvmResult result) {
  return unsigned(result) < std::size(kResults) ? kResults[result] : nullptr;
}

nvvmResult nvvmVersion(int* major, int* minor) { return nvvmIRVersion(major, minor, nullptr, nullptr); }

nvvmResult nvvmIRVersion(int* majorIR, int* minorIR, int* majorDbg, int* minorDbg) {
  for (auto [out, value] : {std::pair(majorIR, 2), {minorIR, 0}, {majorDbg, 3}, {minorDbg, 1}})
    if (out) *out = value;
  return NVVM_SUCCESS;
}

nvvmResult nvvmCreateProgram(nvvmProgram* program) {
  if (program) *program = new _nvvmProgram;
  return program ? NVVM_SUCCESS : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmDestroyProgram(nvvmProgram* program) {
  if (!program || !*program) return NVVM_ERROR_INVALID_PROGRAM;
  delete std::exchange(*program, nullptr);
  return NVVM_SUCCESS;
}

nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char* buffer, size_t size, const char* name) {
  return add(program, buffer, size, name, false);
}
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char* buffer, size_t size, const char* name) {
  return add(program, buffer, size, name, true);
}

nvvmResult nvvmCompileProgram(nvvmProgram program, int numOptions, const char** options) {
  return compile(program, numOptions, options, NVVM_ERROR_COMPILATION);
}
nvvmResult nvvmVerifyProgram(nvvmProgram program, int numOptions, const char** options) {
  return compile(program, numOptions, options, NVVM_ERROR_INVALID_IR);
}

nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t* size) {
  return give_size(program, &_nvvmProgram::ptx, size);
}
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char* buffer) {
  return give_text(program, &_nvvmProgram::ptx, buffer);
}
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t* size) {
  return give_size(program, &_nvvmProgram::log, size);
}
nvvmResult nvvmGetProgramLog(nvvmProgram program, char* buffer) {
  return give_text(program, &_nvvmProgram::log, buffer);
}

}  // extern "C"
}  // namespace heddle::nvvm
