#include <ATen/Parallel.h>
#include <ATen/cuda/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>

#include <cstring>

#include "bridge.h"

namespace heddle::bridge {
namespace {

/// Below this, waking the other threads costs more than they save. It is ATen's own grain, in floats.
constexpr int64_t kCopyGrainBytes = 32768 * sizeof(float);

bool is_plain(const Tensor& tensor) {
  return tensor.layout() == at::kStrided && !tensor.is_nested() && !tensor.is_quantized();
}

/// Memory that PyTorch did not allocate, as from `from_blob`, may be the host's.
bool is_reachable(const c10::Storage& storage) {
  if (storage.allocator()) return true;
  cudaPointerAttributes attributes{};
  C10_CUDA_CHECK(cudaPointerGetAttributes(&attributes, storage.data()));
  return attributes.type != cudaMemoryTypeUnregistered;
}

}  // namespace

int64_t span(const Tensor& tensor) {
  if (tensor.numel() == 0) return 0;
  int64_t last = 0;
  for (int64_t i = 0; i < tensor.dim(); ++i) last += (tensor.sizes()[i] - 1) * tensor.strides()[i];
  return last + 1;
}

c10::Storage HostViews::storage_for(const Tensor& tensor) {
  const c10::Storage& device = tensor.storage();
  size_t end = (tensor.storage_offset() + span(tensor)) * tensor.element_size();
  if (tensor.numel() && (end > device.nbytes() || !is_reachable(device)))
    stream_.fault(cudaErrorIllegalAddress, "an operator was given a tensor whose storage is freed, or is the host's");
  for (const auto& [known, host] : storages_)
    if (known == device.unsafeGetStorageImpl()) return host;
  c10::Storage host({}, device.nbytes(), c10::DataPtr(host_address(device.data()), at::kCPU), c10::GetCPUAllocator(),
                    device.resizable());
  return storages_.emplace_back(device.unsafeGetStorageImpl(), std::move(host)).second;
}

Tensor HostViews::operator()(const Tensor& tensor) {
  if (!tensor.is_cuda()) return tensor;
  for (const auto& [known, host] : tensors_)
    if (known == tensor.unsafeGetTensorImpl()) return host;
  Tensor host;
  if (is_plain(tensor)) {
    host = at::detail::make_tensor<c10::TensorImpl>(storage_for(tensor), c10::DispatchKeySet(c10::DispatchKey::CPU),
                                                    tensor.dtype());
    host.unsafeGetTensorImpl()->set_sizes_and_strides(tensor.sizes(), tensor.strides(), tensor.storage_offset());
    if (tensor.is_conj()) host._set_conj(true);
    if (tensor.is_neg()) host._set_neg(true);
  } else {
    PlainCpuScope scope;
    host = tensor.to(at::kCPU);
  }
  return tensors_.emplace_back(tensor.unsafeGetTensorImpl(), std::move(host)).second;
}

Stack HostViews::operator()(const Stack& arguments) {
  Stack host;
  host.reserve(arguments.size());
  for (const IValue& argument : arguments) {
    host.push_back(argument.isDevice() ? IValue(c10::Device(at::kCPU))
                                       : map_tensors(argument, [&](const Tensor& tensor) { return (*this)(tensor); }));
  }
  return host;
}

Tensor to_device(const Tensor& host, const Stream& stream) {
  c10::Device device(at::kCUDA, c10::cuda::current_device());
  if (!is_plain(host) || host.is_conj() || host.is_neg()) {
    PlainCpuScope scope;
    return is_plain(host) ? to_device(host.resolve_conj().resolve_neg(), stream) : host.to(device);
  }
  Tensor result = at::detail::empty_strided_cuda(host.sizes(), host.strides(), host.scalar_type(), device);
  // The allocator may give a block that another thread has just used in this stream.
  stream.await_turn();
  auto* to = static_cast<char*>(host_address(result.const_data_ptr()));
  const auto* from = static_cast<const char*>(host.const_data_ptr());
  at::parallel_for(0, span(host) * host.element_size(), kCopyGrainBytes,
                   [&](int64_t begin, int64_t end) { std::memcpy(to + begin, from + begin, end - begin); });
  return result;
}

void resize_like(const Tensor& device, const Tensor& host) {
  if (device.sizes() == host.sizes() && device.strides() == host.strides()) return;
  PlainCpuScope scope;
  device.resize_({span(host)});
  device.unsafeGetTensorImpl()->set_sizes_and_strides(host.sizes(), host.strides());
}

void write_back(const Tensor& device, const Tensor& host, const Stream& stream) {
  if (!device.is_cuda()) return;
  if (!is_plain(device)) {
    PlainCpuScope scope;
    if (device.layout() != at::kSparse) device.resize_as_sparse_(host);
    device.copy_(host);
    return;
  }
  bool has_moved = host.const_data_ptr() != host_address(device.const_data_ptr());
  resize_like(device, host);
  if (!has_moved || host.numel() == 0) return;
  stream.await_turn();
  PlainCpuScope scope;
  HostViews views(stream);
  views(device).copy_(host);
}

}  // namespace heddle::bridge
