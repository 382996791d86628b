#include "backend/cpu/cpu_context.h"

#include <unistd.h>

#include <cstdio>

#include "backend/cpu/cpu_module.h"
#include "backend/cpu/launch_run.h"
#include "backend/cpu/library_run.h"
#include "backend/cpu/registered_memory.h"
#include "backend/cpu/sharing.h"
#include "backend/cpu/stream_values.h"
#include "backend/cpu/texture.h"
#include "backend/cpu/transfer.h"
#include "backend/graph.h"
#include "os/memory.h"

namespace heddle::cpu {
namespace {

using backend::Address;
using backend::MemoryKind;

constexpr size_t kHeapAlignment = 16;
constexpr size_t kMaxStackBytes = 512 * 1024;
/// A copy from pageable memory up to this size is set aside, so that the call need not wait for its stream.
constexpr size_t kMaxStagedBytes = 2 << 20;
/// A GPU's buffer holds a call's arguments, where this one holds its longer text.
constexpr size_t kTextBytesPerFifoByte = 4;

std::atomic<pid_t> owning_process{0};
std::atomic<bool> text_is_unseen{false};

/// Runs after the program's static destructors, which may still use the device.
__attribute__((destructor)) void stop_at_exit() {
  if (owning_process != getpid()) return;
  if (Timeline::get().stop() || text_is_unseen)
    hint(
        "the program ended without waiting for the device, so work or printf output was lost; call "
        "cudaDeviceSynchronize first");
}

class CpuMarker final : public backend::Marker {
 public:
  CpuMarker(std::shared_ptr<CpuContext> context, std::shared_ptr<SharedEvent> shared)
      : shared(std::move(shared)), context_(std::move(context)) {}

  std::shared_ptr<Timeline::Stamp> stamp() {
    std::lock_guard lock(mutex_);
    return stamp_;
  }

  void set(std::shared_ptr<Timeline::Stamp> stamp) {
    std::lock_guard lock(mutex_);
    stamp_.swap(stamp);
  }

  Status query() override {
    auto current = stamp();
    HEDDLE_TRY(require(!current || Timeline::is_reached(current->point), cudaErrorNotReady));
    HEDDLE_TRY(require(!shared || shared->is_complete() || !context_->health().ok(), cudaErrorNotReady));
    if (device_observer) device_observer->synchronized(*this);
    return context_->health();
  }

  Status synchronize() override {
    if (auto current = stamp()) Timeline::get().reach(current->point);
    if (shared && context_->health().ok()) shared->synchronize();
    if (device_observer) device_observer->synchronized(*this);
    return context_->after_waiting();
  }

  Result<float> milliseconds_since(Marker& start) override {
    auto first = static_cast<CpuMarker&>(start).stamp(), last = stamp();
    HEDDLE_TRY(require(first && last, cudaErrorInvalidResourceHandle));
    HEDDLE_TRY(require(Timeline::is_reached(first->point) && Timeline::is_reached(last->point), cudaErrorNotReady));
    if (auto estimated = device_observer ? device_observer->milliseconds_between(start, *this) : std::nullopt)
      return *estimated;
    if (static std::atomic<bool> has_told = false; last->launches != first->launches && !has_told.exchange(true))
      hint(
          "events time kernels on this CPU, which can rank them otherwise than a GPU does; under `heddle profile "
          "--gpu-time` they follow an estimate for a GPU");
    return std::chrono::duration<float, std::milli>(last->time - first->time).count();
  }

  Result<backend::SharingHandle> share() override { return shared->handle(); }

  const std::shared_ptr<SharedEvent> shared;  ///< Null unless other processes may use it.

 private:
  std::shared_ptr<CpuContext> context_;
  std::mutex mutex_;
  std::shared_ptr<Timeline::Stamp> stamp_;
};

class CpuQueue final : public backend::Queue {
 public:
  CpuQueue(const std::shared_ptr<CpuContext>& context, backend::QueueKind kind)
      : context_(*context), lane_(std::make_shared<Timeline::Lane>(context, kind)) {
    if (device_observer) device_observer->queue_created(*this, kind, context_);
  }

  Status submit(backend::Command command) override {
    const auto* values = std::get_if<backend::ValueSteps>(&command);
    if (!values) return add(std::move(command));
    // The timeline and the tools take one step at a time. Each command already ends with a fence.
    for (const backend::ValueStep& step : values->steps)
      if (step.action != backend::ValueStep::Action::Fence) HEDDLE_TRY(add(backend::ValueSteps{{step}}));
    return {};
  }

  Status record(backend::Marker& marker) override {
    if (const auto& shared = static_cast<CpuMarker&>(marker).shared) timeline_.add(lane_, shared->record(), nullptr);
    if (device_observer) device_observer->recorded(*this, marker);
    static_cast<CpuMarker&>(marker).set(timeline_.add_stamp(lane_));
    return {};
  }

  Status wait(backend::Marker& marker) override {
    if (device_observer) device_observer->awaited(*this, marker);
    if (auto stamp = static_cast<CpuMarker&>(marker).stamp()) timeline_.add_wait(lane_, stamp->point);
    if (const auto& shared = static_cast<CpuMarker&>(marker).shared) timeline_.add(lane_, shared->wait(), nullptr);
    return {};
  }

  Status query() override {
    HEDDLE_TRY(require(timeline_.is_finished(*lane_), cudaErrorNotReady));
    if (device_observer) device_observer->synchronized(*this);
    return context_.health();
  }

  Status synchronize() override {
    timeline_.finish(*lane_);
    if (device_observer) device_observer->synchronized(*this);
    return context_.after_waiting();
  }

 private:
  static bool is_pageable(const backend::CopyEnd& end) { return end.kind == MemoryKind::Pageable; }

  Status add(backend::Command command) {
    std::unique_ptr<CommandObserver> observer = device_observer ? device_observer->submitted(*this, command) : nullptr;
    auto* copy = std::get_if<backend::Copy>(&command);
    if (copy && !copy->deferred && (is_pageable(copy->to) || is_pageable(copy->from)))
      return copy_pageable(std::move(*copy), std::move(observer));
    timeline_.add(lane_, std::move(command), std::move(observer));
    return {};
  }

  /// The program may reuse pageable memory as soon as the call returns.
  Status copy_pageable(backend::Copy copy, std::unique_ptr<CommandObserver> observer) {
    if (timeline_.is_clear(*lane_)) {
      HEDDLE_TRY(context_.health());
      if (observer) observer->begin(copy);
      run_copy(copy);
      if (observer) observer->end();
    } else if (!is_pageable(copy.to) && copy.extent.width * copy.extent.height * copy.extent.depth <= kMaxStagedBytes) {
      HEDDLE_TRY(stage_source(copy, context_.device()));
      timeline_.add(lane_, std::move(copy), std::move(observer));
    } else {
      timeline_.reach(timeline_.add(lane_, std::move(copy), std::move(observer)));
    }
    return context_.health();
  }

  Timeline& timeline_ = Timeline::get();
  CpuContext& context_;
  std::shared_ptr<Timeline::Lane> lane_;
};

}  // namespace

Result<std::unique_ptr<Buffer>> Buffer::create(DeviceShare& device, size_t bytes, Visibility visibility) {
  HEDDLE_TRY(require(bytes <= device.total_bytes, cudaErrorMemoryAllocation));
  bool fits = (device.used_bytes += bytes) <= device.total_bytes;
  Result<Address> address =
      fits ? AddressSpace::get().allocate(bytes + guard_bytes(), visibility) : fail(cudaErrorMemoryAllocation);
  if (address.ok()) return std::unique_ptr<Buffer>(new Buffer(device, *address, bytes, visibility));
  device.used_bytes -= bytes;
  return address.status();
}

Buffer::~Buffer() {
  size_t reserved = size_ + guard_bytes();
  if (!device_observer || !device_observer->keeps_freed(address_, reserved, visibility_))
    AddressSpace::get().release(address_, reserved, visibility_);
  device_.used_bytes -= size_;
}

Status CpuContext::health() { return fault_ == cudaSuccess ? Status() : fail(cudaError_t(fault_.load())); }

Status CpuContext::synchronize() {
  Timeline::get().finish(*this);
  if (device_observer) device_observer->synchronized(*this);
  return after_waiting();
}

void CpuContext::close() {
  std::lock_guard lock(mutex_);
  buffers_.clear();
  heap_.reset();
}

Result<size_t> CpuContext::limit(cudaLimit limit) {
  HEDDLE_TRY(require(size_t(limit) < limits_.size()));
  return limit_value(limit);
}

Status CpuContext::set_limit(cudaLimit limit, size_t value) {
  HEDDLE_TRY(require(size_t(limit) < limits_.size()));
  std::lock_guard lock(mutex_);
  if (limit == cudaLimitStackSize) {
    HEDDLE_TRY(require(value <= kMaxStackBytes));
    value = round_up(value, 16);
  } else if (limit == cudaLimitMallocHeapSize) {
    if (heap_)
      return refuse(cudaErrorInvalidValue, "cudaLimitMallocHeapSize must be set before any kernel calls malloc");
    HEDDLE_TRY(require(value <= device_.total_bytes, cudaErrorMemoryAllocation));
  }
  limits_[limit] = value;
  return {};
}

Result<Address> CpuContext::allocate(MemoryKind kind, size_t bytes, unsigned) {
  HEDDLE_ASSIGN(auto buffer,
                Buffer::create(device_, bytes, kind == MemoryKind::Device ? Visibility::DeviceOnly : Visibility::Both));
  Address address = buffer->address();
  std::lock_guard lock(mutex_);
  buffers_.emplace(address, std::move(buffer));
  return address;
}

Status CpuContext::release(MemoryKind kind, Address address, size_t) {
  std::lock_guard lock(mutex_);
  if (kind == MemoryKind::Registered)
    unregister_host_memory(address);
  else
    buffers_.erase(address);
  return {};
}

Result<Address> CpuContext::register_memory(Address host, size_t bytes, unsigned) {
  HEDDLE_TRY(require(os::is_mapped(reinterpret_cast<void*>(host), bytes)));
  return register_host_memory(host, bytes);
}

Result<backend::MemoryInfo> CpuContext::memory_info() {
  return backend::MemoryInfo{device_.total_bytes - std::min(device_.total_bytes, device_.used_bytes.load()),
                             device_.total_bytes};
}

Result<backend::SharingHandle> CpuContext::export_memory(Address address, size_t bytes) {
  // The bytes move to a file, along with their neighbours, so no work may be writing them.
  Result<SharedPlace> place = fail(cudaErrorUnknown);
  Timeline::get().while_idle([&] { place = AddressSpace::get().share(address, bytes); });
  HEDDLE_TRY(place.status());
  return make_handle(*place);
}

Result<std::pair<Address, size_t>> CpuContext::import_memory(const backend::SharingHandle& handle) {
  HEDDLE_ASSIGN(SharedPlace place, open_handle(handle));
  Result<Address> address = AddressSpace::get().map_shared(place);
  ::close(place.file);
  HEDDLE_TRY(address.status());
  return std::pair<Address, size_t>(*address, place.bytes);
}

Status CpuContext::close_imported(Address address) {
  AddressSpace::get().unmap_shared(address);
  return {};
}

Result<std::shared_ptr<backend::Queue>> CpuContext::create_queue(backend::QueueKind kind, int) {
  owning_process = getpid();
  return {std::make_shared<CpuQueue>(shared_from_this(), kind)};
}

Result<std::shared_ptr<backend::Marker>> CpuContext::create_marker(unsigned event_flags) {
  HEDDLE_ASSIGN(auto shared,
                event_flags& cudaEventInterprocess ? SharedEvent::create() : std::shared_ptr<SharedEvent>());
  return {std::make_shared<CpuMarker>(shared_from_this(), shared)};
}

Result<std::shared_ptr<backend::Marker>> CpuContext::import_marker(const backend::SharingHandle& handle) {
  HEDDLE_ASSIGN(auto shared, SharedEvent::open(handle));
  return {std::make_shared<CpuMarker>(shared_from_this(), shared)};
}

Result<std::shared_ptr<backend::Module>> CpuContext::load(const std::shared_ptr<backend::Image>& image) {
  return CpuModule::load(device_, image);
}

// Handing a command to a lane costs little, so there is nothing to gain by building more.
std::shared_ptr<backend::Graph> CpuContext::create_graph() { return backend::create_replayed_graph(); }

Result<backend::Levels> CpuContext::create_array(const backend::ArrayShape& shape, unsigned mipmap_levels) {
  backend::Levels levels;
  for (unsigned index = 0; index < std::max(mipmap_levels, 1U); ++index) {
    backend::ArrayShape level = shape.level(index);
    size_t texels =
        level.extent.width * std::max<size_t>(level.extent.height, 1) * std::max<size_t>(level.extent.depth, 1);
    HEDDLE_ASSIGN(auto buffer,
                  Buffer::create(device_, texels * backend::texel_bytes(shape.format), Visibility::DeviceOnly));
    levels.push_back(std::make_shared<CpuArray>(level, std::move(buffer)));
  }
  return levels;
}

Result<std::shared_ptr<uint64_t>> CpuContext::create_texture(const backend::TextureSpec& spec, bool) {
  return publish_texture(spec);
}

void CpuContext::execute(const backend::Command& command, CommandObserver* observer) {
  const auto* call = std::get_if<backend::HostCall>(&command);
  if (call && !call->work) return call->run(cudaError_t(after_waiting().code()));
  if (fault_ != cudaSuccess) return;
  if (const auto* copy = std::get_if<backend::Copy>(&command)) return run_copy(*copy);
  if (const auto* values = std::get_if<backend::ValueSteps>(&command)) return run_value_step(*this, values->steps[0]);
  if (const auto* fill = std::get_if<backend::Fill>(&command)) return run_fill(*fill);
  Status status =
      call ? run_library_work(*call->work, observer) : run_launch(*this, std::get<backend::Launch>(command), observer);
  if (status.ok()) return;
  hint(status.message());
  int healthy = cudaSuccess;
  fault_.compare_exchange_strong(healthy, status.code());
}

void CpuContext::print(std::string_view text) {
  std::lock_guard lock(mutex_);
  text_is_unseen = true;
  printed_.emplace_back(text);
  printed_bytes_ += text.size();
  // As on a GPU, the newest text overwrites the oldest.
  for (; printed_bytes_ / kTextBytesPerFifoByte > limits_[cudaLimitPrintfFifoSize]; printed_.pop_front()) {
    printed_bytes_ -= printed_.front().size();
    printed_too_much_ = true;
  }
}

Status CpuContext::after_waiting() {
  std::lock_guard lock(mutex_);
  if (!printed_.empty()) {
    if (std::exchange(printed_too_much_, false))
      hint(
          "kernels printed more than the device's buffer holds, so the oldest text is lost; raise "
          "cudaLimitPrintfFifoSize");
    for (const std::string& text : printed_) std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    printed_.clear();
    printed_bytes_ = 0;
    text_is_unseen = false;
  }
  return health();
}

Address CpuContext::heap_allocate(size_t bytes) {
  std::lock_guard lock(mutex_);
  size_t heap_bytes = round_up(limits_[cudaLimitMallocHeapSize], kHeapAlignment);
  if (bytes > heap_bytes) return 0;
  if (!heap_) {
    auto buffer = Buffer::create(device_, heap_bytes, Visibility::DeviceOnly);
    if (!buffer.ok()) return 0;
    heap_ = std::move(*buffer);
    heap_ranges_.give(heap_->address(), heap_bytes);
  }
  bytes = round_up(std::max<size_t>(bytes, 1), kHeapAlignment);
  Address address = heap_ranges_.take(bytes).value_or(0);
  if (address) heap_blocks_.emplace(address, bytes);
  return address;
}

bool CpuContext::heap_release(Address address) {
  std::lock_guard lock(mutex_);
  auto block = heap_blocks_.extract(address);
  if (block) heap_ranges_.give(address, block.mapped());
  return bool(block);
}

}  // namespace heddle::cpu
