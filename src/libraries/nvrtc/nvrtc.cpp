// NVRTC's entry points.
#include <algorithm>
#include <atomic>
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
  return (program.*part).size() + (part == &Program::log || part == &Program::ptx);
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

nvrtcResult get_no_size(nvrtcProgram handle, size_t* bytes) {
  return handle ? store(bytes, size_t{0}) : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult get_no_bytes(nvrtcProgram handle, const char* out) {
  return !handle ? NVRTC_ERROR_INVALID_PROGRAM : out ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult compile_unless_cancelled(Program& program, const Settings& settings) {
  auto is_cancelled = [&] { return program.wants_to_cancel && program.wants_to_cancel(program.payload, nullptr) == 1; };
  if (is_cancelled()) return NVRTC_ERROR_CANCELLED;
  nvrtcResult result = compile(program, settings);
  if (!is_cancelled()) return result;
  program.has_compiled = false;
  program.ptx = program.cubin = program.lto_ir = "";
  return NVRTC_ERROR_CANCELLED;
}

std::atomic<size_t> unused_heap_size = 256 << 20;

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
  target.log = target.ptx = target.cubin = target.lto_ir = "";
  Result<Settings> settings = read_options({options, options + numOptions});
  if (settings.ok()) return compile_unless_cancelled(target, *settings);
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

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*callback)(void*, void*), void* payload) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!callback) return NVRTC_ERROR_INVALID_INPUT;
  from_handle(program)->wants_to_cancel = callback;
  from_handle(program)->payload = payload;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* bytes) {
  return get_size(program, &Program::lto_ir, bytes);
}
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* ir) { return get_bytes(program, &Program::lto_ir, ir); }
nvrtcResult nvrtcGetOptiXIRSize(nvrtcProgram program, size_t* bytes) { return get_no_size(program, bytes); }
nvrtcResult nvrtcGetOptiXIR(nvrtcProgram program, char* ir) { return get_no_bytes(program, ir); }
nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t* bytes) { return get_no_size(program, bytes); }
nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program) {
  return program ? NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED : NVRTC_ERROR_INVALID_PROGRAM;
}
nvrtcResult nvrtcGetPCHHeapSize(size_t* bytes) { return store(bytes, unused_heap_size.load()); }
nvrtcResult nvrtcSetPCHHeapSize(size_t bytes) {
  unused_heap_size = bytes;
  return NVRTC_SUCCESS;
}

}  // extern "C"
}  // namespace heddle::nvrtc
