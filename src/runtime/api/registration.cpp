// The calls that clang emits to register device code and to launch it.
#include <cuda_runtime_api.h>

#include "runtime/module.h"

namespace heddle::runtime {
namespace {

void register_symbol(void** program, const void* host_address, const char* name) {
  Call().runtime.symbols[host_address] = {reinterpret_cast<Program*>(program), name};
}

}  // namespace

extern "C" {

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
  ThreadState::get().configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

unsigned __cudaPushCallConfiguration_ptsz(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  return __cudaPushCallConfiguration(grid, block, shared_bytes, stream ? stream : cudaStreamPerThread);
}

/// A kernel that is called through a pointer, with no chevrons, gets an empty grid and so fails to launch.
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  std::vector<CallConfiguration>& stack = ThreadState::get().configurations;
  CallConfiguration top = stack.empty() ? CallConfiguration{0, 0} : stack.back();
  std::tie(*grid, *block, *shared_bytes, *stream) = std::tie(top.grid, top.block, top.shared_bytes, top.stream);
  if (stack.empty()) return cudaErrorMissingConfiguration;
  stack.pop_back();
  return cudaSuccess;
}

// NVIDIA's compiler emits these three. Its code has no PTX that Heddle reads, but must fail here, with a reason, and
// not in NVIDIA's runtime. A kernel's handle is its stub.

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) { return cudaError_t(store(kernel, stub).code()); }

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

/// Managed variables were placed as they were registered.
char __cudaInitModule(void**) { return 1; }

}  // extern "C"
}  // namespace heddle::runtime
