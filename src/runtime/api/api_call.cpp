// Error codes, and the calls that clang emits to register device code and to launch it.
#include "runtime/api/api_call.h"

#include <system_error>

#include "backend/cpu/tool.h"
#include "runtime/module.h"

namespace heddle::runtime {
namespace {

cudaError_t run_body(Body body, bool needs_context) noexcept {
  cudaError_t code = cudaSuccess;
  Call call;
  try {
    Status status = call.start();
    if (status.ok() && needs_context) status = call.enter_context();
    if (status.ok()) status = body(call);
    code = cudaError_t(status.code());
    if (cpu::tool) cpu::tool->call_ended(status);
  } catch (const std::bad_alloc&) {
    code = cudaErrorMemoryAllocation;
  } catch (const std::system_error& error) {
    hint(std::string("the system refused a resource: ") + error.what());
    code = cudaErrorOperatingSystem;
  }
  if (call.thread.is_in_driver_api) return code;
  if (!call.thread.contexts.empty()) call.thread.contexts.back()->is_used_by_runtime = true;
  // Success leaves the last error in place, and polling unfinished work is not a failure.
  if (code != cudaSuccess && code != cudaErrorNotReady) call.thread.last_error = code;
  return code;
}

ThreadState& thread_state() { return Runtime::get().thread_state(); }

cudaError_t& last_error() {
  cudaError_t& error = thread_state().last_error;
  if (cpu::tool && error != cudaSuccess) cpu::tool->last_error_read();
  return error;
}

void register_symbol(void** program, const void* host_address, const char* name) {
  Call().runtime.symbols[host_address] = {reinterpret_cast<Program*>(program), name};
}

}  // namespace

cudaError_t api_call(Body body) noexcept { return run_body(body, true); }
cudaError_t device_call(Body body) noexcept { return run_body(body, false); }

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error(); }
const char* cudaGetErrorName(cudaError_t error) {
  return error_name(error) ? error_name(error) : "unrecognized error code";
}
const char* cudaGetErrorString(cudaError_t error) {
  return error_text(error) ? error_text(error) : "unrecognized error code";
}

void** __cudaRegisterFatBinary(const image::Wrapper* wrapper) {
  Call call;
  return reinterpret_cast<void**>(register_program(call, wrapper->image));
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void** program) {
  Call call;
  unregister_program(call, *reinterpret_cast<Program*>(program));
}

int __cudaRegisterFunction(void** program, const void* stub, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                           int*) {
  register_symbol(program, stub, name);
  return 0;
}

void __cudaRegisterVar(void** program, const void* variable, char*, const char* name, int, size_t, int, int) {
  register_symbol(program, variable, name);
}
void __cudaRegisterTexture(void** program, const void* reference, char*, const char* name, int, int, int) {
  register_symbol(program, reference, name);
}
void __cudaRegisterSurface(void** program, const void* reference, char*, const char* name, int, int) {
  register_symbol(program, reference, name);
}

void __cudaRegisterManagedVar(void** handle, void** slot, char*, const char* name, int, size_t, int, int) {
  Call call;
  auto& program = *reinterpret_cast<Program*>(handle);
  program.managed_variables.emplace_back(slot, name);
  place_managed_variable(call, program, slot, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  thread_state().configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  return __cudaPushCallConfiguration(grid, block, shared_bytes, stream ? stream : cudaStreamPerThread);
}

/// A kernel that is called through a pointer, with no chevrons, gets an empty grid and so fails to launch.
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  std::vector<CallConfiguration>& stack = thread_state().configurations;
  CallConfiguration top = stack.empty() ? CallConfiguration{0, 0} : stack.back();
  std::tie(*grid, *block, *shared_bytes, *stream) = std::tie(top.grid, top.block, top.shared_bytes, top.stream);
  if (stack.empty()) return cudaErrorMissingConfiguration;
  stack.pop_back();
  return cudaSuccess;
}

}  // extern "C"
}  // namespace heddle::runtime
