// CUDA promises a kernel nothing about when the work that it launches starts, except that tail launches come last and
// that the kernel is not complete until all of it is. So children are kept while their parent runs, and then run one
// at a time in the order of their launches, which honours every stream and event that the parent could have used.
#include "backend/cpu/launch_run.h"

#include <algorithm>

#include "backend/cpu/cpu_module.h"
#include "backend/cpu/texture.h"

namespace heddle::cpu {
namespace {

using abi::Service;
using backend::Command;
using backend::MemoryKind;

cudaError_t error_of(Fault fault) {
  switch (fault) {
    case Fault::IllegalAddress:
    case Fault::StackOverflow: return cudaErrorIllegalAddress;
    case Fault::MisalignedAddress: return cudaErrorMisalignedAddress;
    case Fault::IllegalInstruction: return cudaErrorIllegalInstruction;
    case Fault::Assertion: return cudaErrorAssert;
    case Fault::BadCall: return cudaErrorInvalidPc;
    case Fault::Deadlock: return cudaErrorLaunchTimeout;
    case Fault::OutOfMemory: return cudaErrorLaunchOutOfResources;
    case Fault::Compile: return cudaErrorInvalidPtx;
    default: return cudaErrorLaunchFailure;
  }
}

/// One grid's run, and what its threads leave to be done.
class GridHost final : public DeviceHost {
 public:
  GridHost(CpuContext& context, const backend::Launch& launch)
      : context_(context), launch_(launch), kernel_(static_cast<CpuKernel&>(*launch.kernel)) {}

  /// Leaves the children on `later`, the first to run last.
  Status run(std::vector<Command>& later, CommandObserver* command_observer) {
    std::unique_ptr<GridObserver> observer = command_observer ? command_observer->observe_grid(launch_) : nullptr;
    alignas(64) std::byte parameters[backend::kMaxParameterBytes];
    std::ranges::copy(launch_.parameters, parameters);
    Status status = run_grid({.kernel = &kernel_.code,
                              .host = this,
                              .memory_offset = AddressSpace::get().offset(),
                              .parameters = {parameters, launch_.parameters.size()},
                              .variables = kernel_.module->addresses(),
                              .grid = launch_.grid,
                              .block = launch_.block,
                              .dynamic_shared_bytes = launch_.dynamic_shared_bytes,
                              .workers = context_.device().workers,
                              .sm_count = context_.device().sm_count(),
                              .stack_bytes = context_.limit_value(cudaLimitStackSize),
                              .cooperative = launch_.cooperative,
                              .cluster = launch_.cluster,
                              .explicit_cluster = launch_.is_cluster_explicit,
                              .observer = observer.get()});
    if (!status.ok()) return Status::error(status.message(), error_of(Fault(status.code())));
    for (std::vector<Command>* list : {&tail_children_, &children_})
      std::move(list->rbegin(), list->rend(), std::back_inserter(later));
    return {};
  }

  void print(std::string_view text) override { context_.print(text); }

  Status serve(Service service, abi::ServiceCall& call) override {
    uint64_t argument = call.arguments[0];
    switch (service) {
      case Service::Malloc: call.results[0] = context_.heap_allocate(argument); return {};
      case Service::Free:
        if (!argument || context_.heap_release(argument)) return {};
        return Status::error("it freed a pointer that device `malloc` did not return, or that is already free",
                             int(Fault::Trap));
      case Service::ErrorText: {
        const char* text = uint32_t(call.arguments[1]) ? error_name(int(argument)) : error_text(int(argument));
        call.results[0] = AddressSpace::get().address_of(text ? text : "unrecognized error code");
        return {};
      }
      case Service::ChildParameters:
      case Service::ChildLaunch:
      case Service::ChildCopy:
      case Service::ChildFill:
      case Service::LastError: call.results[0] = serve_device_runtime(service, call); return {};
      default: return serve_image(service, call);
    }
  }

 private:
  using ThreadKey = std::array<uint32_t, 4>;

  uint64_t serve_device_runtime(Service service, const abi::ServiceCall& call) {
    std::lock_guard lock(mutex_);
    const uint64_t* arguments = call.arguments;
    ThreadKey thread{call.block[0], call.block[1], call.block[2], call.thread};
    if (service == Service::LastError) {
      auto entry = errors_.find(thread);
      if (entry == errors_.end()) return cudaSuccess;
      return uint32_t(arguments[0]) ? errors_.extract(entry).mapped() : entry->second;
    }
    if (service == Service::ChildParameters) {
      std::vector<std::byte> buffer(std::clamp<uint64_t>(arguments[0], 1, backend::kMaxParameterBytes));
      uint64_t address = AddressSpace::get().address_of(buffer.data());
      parameter_buffers_[address] = std::move(buffer);
      return address;
    }
    Result<Command> child =
        service == Service::ChildLaunch ? make_launch(arguments) : make_transfer(service, arguments);
    if (!child.ok()) return errors_[thread] = cudaError_t(child.status().code());
    bool is_tail = uint32_t(arguments[service == Service::ChildLaunch ? 9 : 3]);
    (is_tail ? tail_children_ : children_).push_back(std::move(*child));
    return cudaSuccess;
  }

  Result<Command> make_launch(const uint64_t* arguments) {
    auto buffer = parameter_buffers_.extract(arguments[1]);
    const ptx::Function* function = ptx::function_at(kernel_.module->declarations(), arguments[0]);
    HEDDLE_TRY(require(function && function->is_kernel && function->is_defined, cudaErrorInvalidDeviceFunction));
    HEDDLE_ASSIGN(auto kernel, kernel_.module->kernel(*function));
    auto shape = [](const uint64_t* sizes) {
      return backend::Dimensions{uint32_t(sizes[0]), uint32_t(sizes[1]), uint32_t(sizes[2])};
    };
    backend::Launch child{kernel, shape(arguments + 2), shape(arguments + 5), uint32_t(arguments[8])};
    if (!backend::is_valid_grid(child.grid) || !backend::is_valid_block(child.block) ||
        int(child.block[0] * child.block[1] * child.block[2]) > static_cast<CpuKernel&>(*kernel).max_threads() ||
        function->declared_shared_bytes + child.dynamic_shared_bytes > kSharedBytesPerBlock) {
      return refuse(cudaErrorInvalidConfiguration,
                    "kernel " + quoted_name(kernel_.function.name) + " could not launch " +
                        quoted_name(function->name) +
                        ": its grid, block or shared memory is outside the device's limits");
    }
    child.is_cluster_explicit = function->required_cluster[0] != 0;
    if (child.is_cluster_explicit) child.cluster = function->required_cluster;
    HEDDLE_TRY(require(backend::divides(child.cluster, child.grid), cudaErrorInvalidClusterSize));
    if (buffer) child.parameters = std::move(buffer.mapped());
    child.parameters.resize(function->parameter_bytes);
    return Command(std::move(child));
  }

  static Result<Command> make_transfer(Service service, const uint64_t* arguments) {
    size_t bytes = arguments[2];
    auto is_usable = [&](uint64_t address) { return bytes == 0 || AddressSpace::get().is_mapped(address, bytes); };
    HEDDLE_TRY(require(is_usable(arguments[0]) && (service == Service::ChildFill || is_usable(arguments[1]))));
    backend::CopyEnd to{MemoryKind::Device, arguments[0]};
    if (service == Service::ChildFill) return Command(backend::Fill{to, uint8_t(arguments[1]), 1, {bytes, 1, 1}});
    return Command(backend::Copy{to, {MemoryKind::Device, arguments[1]}, {bytes, 1, 1}});
  }

  CpuContext& context_;
  const backend::Launch& launch_;
  CpuKernel& kernel_;
  std::mutex mutex_;
  std::vector<Command> children_, tail_children_;
  std::map<uint64_t, std::vector<std::byte>> parameter_buffers_;
  std::map<ThreadKey, cudaError_t> errors_;
};

}  // namespace

Status run_launch(CpuContext& context, const backend::Launch& launch, CommandObserver* observer) {
  std::vector<Command> later;
  HEDDLE_TRY(GridHost(context, launch).run(later, observer));
  while (!later.empty()) {
    Command command = std::move(later.back());
    later.pop_back();
    if (const auto* child = std::get_if<backend::Launch>(&command)) {
      HEDDLE_TRY(child->kernel->prepare(child->block));
      HEDDLE_TRY(GridHost(context, *child).run(later, observer));
    } else {
      if (observer) observer->child_transfer(command);
      context.execute(command, nullptr);
    }
  }
  return {};
}

}  // namespace heddle::cpu
