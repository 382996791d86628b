// PyTorch's wheel has its operators only as machine code for GPUs. The bridge takes their place in the dispatcher, and
// runs each operator's CPU kernel on the device's own bytes, in the order of the current stream.
//
// It is compiled against the user's PyTorch, on first use (../bridge.py). It is C++ so that an operator costs
// microseconds and needs no GIL: a graph's operators run on whichever thread waits for the stream.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <heddle/host_work.h>

#include <vector>

namespace heddle::bridge {

using at::Tensor;
using c10::IValue;
using torch::jit::Stack;

/// Where an operator on a GPU differs from the same on a CPU. ../rules.py has these fields too, and their values.
struct Rule {
  uint64_t host_arguments;  ///< A bit for each argument that may be on the CPU, whatever its shape.
  uint64_t refused_types;   ///< A bit for each `ScalarType` that the GPU's kernel lacks.
  bool widens;              ///< Computes 16-bit floats in 32 bits.
  bool widens_complex;      ///< The same, but only where some are complex.
  bool asserts;             ///< The GPU checks values, such as indices, in the kernel.
  bool synchronizes;        ///< The GPU's host waits for the stream, to learn a size or a value.
  bool copies;              ///< Its tensors are sparse or nested, so it works on copies of them.
};

/// What is worked out once for each operator.
struct Operator {
  Operator(const c10::OperatorHandle& handle, const Rule& rule);

  const std::string& name() const { return handle.schema().name(); }
  bool writes(size_t argument) const { return written >> argument & 1; }

  c10::OperatorHandle handle;
  Rule rule;
  uint64_t written = 0;
  int generator = -1;         ///< The argument's index.
  std::vector<int> returned;  ///< For each result, the argument that it is, or -1.
};

inline bool is_list_of_tensors(const IValue& value) {
  return value.isList() && (value.isTensorList() || value.isOptionalTensorList());
}

/// Visits the value if it is a tensor, or else the tensors that it lists.
template <class Visit>
void for_each_tensor(const IValue& value, const Visit& visit) {
  if (value.isTensor() && value.toTensor().defined()) return visit(value.toTensor());
  if (is_list_of_tensors(value))
    for (const IValue& element : value.toListRef()) for_each_tensor(element, visit);
}

template <class Change>
IValue map_tensors(const IValue& value, const Change& change) {
  if (value.isTensor() && value.toTensor().defined()) return change(value.toTensor());
  if (!is_list_of_tensors(value)) return value;
  c10::impl::GenericList list(value.toList().elementType());
  list.reserve(value.toListRef().size());
  for (const IValue& element : value.toListRef()) list.push_back(map_tensors(element, change));
  return list;
}

/// Visits the tensors of `first`, each with its counterpart in `second`.
template <class Visit>
void for_each_pair(const IValue& first, const IValue& second, const Visit& visit) {
  if (first.isTensor() && first.toTensor().defined()) return visit(first.toTensor(), second.toTensor());
  if (is_list_of_tensors(first))
    for (size_t i = 0; i < first.toListRef().size(); ++i)
      for_each_pair(first.toListRef()[i], second.toListRef().at(i), visit);
}

// checks.cpp

/// The device that a call runs on. Raises what a GPU raises for a mixture of devices, or a type that it lacks.
c10::Device check_arguments(const Operator& op, const Stack& arguments);
/// Whether a GPU's host would wait for the stream in this call.
bool synchronizes(const Operator& op, const Stack& arguments);
/// Whether a GPU would have found this error in a kernel, and so not at once.
bool is_device_assertion(const Operator& op, const c10::Error& error);

// stream.cpp

/// The current stream of a device, which is the current device while this lives.
class Stream {
 public:
  explicit Stream(c10::Device device) : guard_(device), stream_(c10::cuda::getCurrentCUDAStream().stream()) {}

  /// Waits for the work before. Returns false, at once, if the stream is being captured.
  bool await_turn() const;
  /// Stops the context as a kernel's fault does, and raises that.
  [[noreturn]] void fault(cudaError_t code, std::string reason) const;
  operator cudaStream_t() const { return stream_; }

 private:
  c10::cuda::CUDAGuard guard_;
  cudaStream_t stream_;
};

/// Finds how far from its device address a byte lies for the host.
void locate_device_memory();
void* host_address(const void* device_address);

// host_views.cpp

/// Gives CPU tensors over the bytes of device tensors. They alias as those do, so that kernels still see overlaps.
class HostViews {
 public:
  explicit HostViews(const Stream& stream) : stream_(stream) {}
  Tensor operator()(const Tensor& tensor);
  Stack operator()(const Stack& arguments);

 private:
  c10::Storage storage_for(const Tensor& tensor);

  const Stream& stream_;
  c10::SmallVector<std::pair<const c10::StorageImpl*, c10::Storage>, 4> storages_;
  c10::SmallVector<std::pair<const c10::TensorImpl*, Tensor>, 4> tensors_;
};

/// How many elements lie from a tensor's first to its last.
int64_t span(const Tensor& tensor);
/// A result of a CPU kernel, moved to the current device with its strides.
Tensor to_device(const Tensor& host, const Stream& stream);
/// A kernel may resize its `out` argument, and so move it off the device's bytes. This puts that right.
void write_back(const Tensor& device, const Tensor& host, const Stream& stream);
/// Gives `device` the sizes and strides of `host`, with storage enough.
void resize_like(const Tensor& device, const Tensor& host);

// host_call.cpp

/// While it lives, operators go straight to the CPU's kernels, whatever modes and autocasting the program has on.
struct PlainCpuScope {
  PlainCpuScope();
  c10::impl::ForceDispatchKeyGuard keys;
  c10::AutoGradMode gradients{false};
};

/// A place in the sequence of a CUDA generator. In a graph, it is read from the device at each replay.
struct Draw {
  uint64_t seed = 0, offset = 0;
  const int64_t *replay_seed = nullptr, *replay_offset = nullptr;
};
Draw draw_from_generator(const Operator& op, const Stack& arguments);

/// Replaces CPU arguments by the results.
void call_on_host(const Operator& op, Stack& stack, const Draw& draw);

// footprints.cpp

inline bool is_checked = false;
/// What a call reads and writes, for the checker. Nothing, if there is none.
std::vector<__heddleRows> footprint(const Operator& op, const Stack& arguments, const Stack& results);

// capture.cpp and run.cpp

/// Makes the call a node of the graph that is capturing the stream, and gives the results that each replay fills.
Stack capture(const Operator& op, const Stack& arguments, const Stream& stream);
/// Replaces the arguments on top of the stack by the results.
void run(const Operator& op, Stack& stack);
/// For `copy_`, which has no CUDA kernel of its own but reaches one.
void run_copy(const Operator& op, Stack& stack);

}  // namespace heddle::bridge
