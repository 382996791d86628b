#include <cuda_runtime_api.h>

#include "bridge.h"

namespace heddle::bridge {
namespace {

/// The same for all of every CPU device's memory.
ptrdiff_t host_offset = 0;

}  // namespace

bool Stream::await_turn() const {
  int is_capturing = 0;
  C10_CUDA_CHECK(__heddleAwaitTurn(stream_, &is_capturing));
  return !is_capturing;
}

void Stream::fault(cudaError_t code, std::string reason) const {
  using Fault = std::pair<cudaError_t, std::string>;
  auto fail = [](void* data, void* const*, const char** text) {
    *text = static_cast<Fault*>(data)->second.c_str();
    return static_cast<Fault*>(data)->first;
  };
  auto release = [](void* data) { delete static_cast<Fault*>(data); };
  C10_CUDA_CHECK(__heddleSubmitHostWork(stream_, nullptr, 0, fail, new Fault(code, reason), release));
  await_turn();
  TORCH_CHECK(false, reason);  // The stream is being captured.
}

void locate_device_memory() {
  void *device = nullptr, *host = nullptr;
  C10_CUDA_CHECK(cudaMalloc(&device, 1));
  __heddleRows byte{device, 1, 1, 0, true};
  auto note = [](void* data, void* const* reached, const char**) {
    *static_cast<void**>(data) = reached[0];
    return cudaSuccess;
  };
  C10_CUDA_CHECK(__heddleSubmitHostWork(nullptr, &byte, 1, note, &host, nullptr));
  C10_CUDA_CHECK(cudaStreamSynchronize(nullptr));
  C10_CUDA_CHECK(cudaFree(device));
  host_offset = reinterpret_cast<intptr_t>(host) - reinterpret_cast<intptr_t>(device);
}

void* host_address(const void* device_address) {
  return device_address ? reinterpret_cast<void*>(reinterpret_cast<intptr_t>(device_address) + host_offset) : nullptr;
}

}  // namespace heddle::bridge
