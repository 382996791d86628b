// A GPU's streams and events.
#pragma once

#include "backend/gpu/gpu_context.h"

namespace heddle::gpu {

class GpuMarker final : public backend::Marker, public Owned<CUevent> {
 public:
  using Owned::Owned;

  Status query() override { return context->call(driver.cuEventQuery, handle); }
  Status synchronize() override { return context->call(driver.cuEventSynchronize, handle); }

  Result<float> milliseconds_since(Marker& start) override {
    float milliseconds = 0;
    HEDDLE_TRY(context->call(driver.elapsed_time, &milliseconds, static_cast<GpuMarker&>(start).handle, handle));
    return milliseconds;
  }

  Result<backend::SharingHandle> share() override {
    backend::SharingHandle shared{};
    HEDDLE_TRY(context->call(driver.export_event, &shared, handle));
    return shared;
  }
};

class GpuQueue final : public backend::Queue, public Owned<CUstream> {
 public:
  using Owned::Owned;

  Status submit(backend::Command command) override {
    return std::visit([this](const auto& work) { return issue(work); }, command);
  }
  Status record(backend::Marker& marker) override {
    return context->call(driver.cuEventRecordWithFlags, static_cast<GpuMarker&>(marker).handle, handle,
                         is_captured ? CU_EVENT_RECORD_EXTERNAL : CU_EVENT_RECORD_DEFAULT);
  }
  Status wait(backend::Marker& marker) override {
    return context->call(driver.cuStreamWaitEvent, handle, static_cast<GpuMarker&>(marker).handle,
                         is_captured ? CU_EVENT_WAIT_EXTERNAL : CU_EVENT_WAIT_DEFAULT);
  }
  Status query() override { return context->call(driver.cuStreamQuery, handle); }
  Status synchronize() override { return context->call(driver.cuStreamSynchronize, handle); }

  /// While the driver captures it, its work runs later, and any number of times.
  bool is_captured = false;

 private:
  Status issue(const backend::Launch& launch);
  Status issue(const backend::Copy& copy);
  Status issue(const backend::Fill& fill);
  Status issue(const backend::HostCall& call);
  Status issue(const backend::ValueSteps& values);
};

}  // namespace heddle::gpu
