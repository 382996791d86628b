// NVRTC's entry points.
#include <algorithm>
#include <cstring>

#include "libraries/nvrtc/program.h"
#include "nvcc/toolkit.h"

namespace heddle::nvrtc {
namespace {

constexpr int kArchitectures[] = {75, 80, 86, 87, 89, 90};

Program* from_handle(nvrtcProgram handle) { return reinterpret_cast<Program*>(handle); }

template <class T>
nvrtcResult store(T* out, T value) {
  if (out) *out = value;
  return out ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

/// Text counts its final NUL.
size_t size_of(const Program& program, std::string Program::* part) {
  return (program.*part).size() + (part != &Program::cubin);
}

nvrtcResult get_size(nvrtcProgram handle, std::string Program::* part, size_t* bytes) {
  return handle ? store(bytes, size_of(*from_handle(handle), part)) : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult get_bytes(nvrtcProgram handle, std::string Program::* part, char* out) {
  if (!handle) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!out) return NVRTC_ERROR_INVALID_INPUT;
  std::memcpy(out, (from_handle(handle)->*part).c_str(), size_of(*from_handle(handle), part));
  return NVRTC_SUCCESS;
}

bool is_list(int count, const char* const* texts) {
  return count == 0 || (count > 0 && texts && !std::count(texts, texts + count, nullptr));
}

}  // namespace

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result) {
  switch (result) {
#define __HEDDLE_NVRTC_RESULT(name) \
  case name: return #name;
#include <heddle/nvrtc_results.def>
  }
  return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  nvrtcResult result = store(major, nvcc::kCudaMajor);
  return result ? result : store(minor, nvcc::kCudaMinor);
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return store(count, int(std::size(kArchitectures))); }

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  if (architectures) std::ranges::copy(kArchitectures, architectures);
  return architectures ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int numHeaders,
                               const char* const* headers, const char* const* includeNames) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!source || !is_list(numHeaders, headers) || !is_list(numHeaders, includeNames)) return NVRTC_ERROR_INVALID_INPUT;
  auto* created = new Program{{name && *name ? name : "default_program", source}};
  for (int index = 0; index < numHeaders; ++index) created->headers.push_back({includeNames[index], headers[index]});
  return store(program, reinterpret_cast<nvrtcProgram>(created));
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
  delete from_handle(std::exchange(*program, nullptr));
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression) return NVRTC_ERROR_INVALID_INPUT;
  if (from_handle(program)->has_compiled) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  from_handle(program)->lowered_names.try_emplace(expression);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int numOptions, const char* const* options) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!is_list(numOptions, options)) return NVRTC_ERROR_INVALID_INPUT;
  Program& target = *from_handle(program);
  target.has_compiled = false;
  target.log = target.ptx = target.cubin = "";
  Result<Settings> settings = read_options({options, options + numOptions});
  if (settings.ok()) return compile(target, *settings);
  target.log = "nvrtc: error: " + settings.status().message() + "\n";
  return NVRTC_ERROR_INVALID_OPTION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes) {
  return get_size(program, &Program::log, bytes);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return get_bytes(program, &Program::log, log); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes) { return get_size(program, &Program::ptx, bytes); }
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return get_bytes(program, &Program::ptx, ptx); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes) { return get_size(program, &Program::cubin, bytes); }
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return get_bytes(program, &Program::cubin, cubin); }

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** loweredName) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression) return NVRTC_ERROR_INVALID_INPUT;
  if (!from_handle(program)->has_compiled) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  auto entry = from_handle(program)->lowered_names.find(expression);
  if (entry == from_handle(program)->lowered_names.end()) return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
  return store(loweredName, entry->second.c_str());
}

}  // extern "C"
}  // namespace heddle::nvrtc
