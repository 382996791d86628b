#include <heddle/host_work.h>

#include "abi/library_work.h"
#include "runtime/api/api_call.h"
#include "runtime/stream.h"

namespace heddle::runtime {
namespace {

struct HostWork {
  Status operator()(abi::CpuWorkplace& place) const {
    std::vector<void*> reached;
    for (const __heddleRows& part : rows) {
      reached.push_back(place.reach({part.first, part.rowBytes, part.count, part.pitch}, part.isWritten));
      if (!reached.back())
        return Status::error("an operator was given memory that is not the device's", cudaErrorIllegalAddress);
    }
    const char* reason = "";
    cudaError_t code = run ? run(data.get(), reached.data(), &reason) : cudaSuccess;
    return code == cudaSuccess ? Status() : Status::error(reason, code);
  }

  std::vector<__heddleRows> rows;
  __heddleHostWork run;
  std::shared_ptr<void> data;
};

}  // namespace

extern "C" {

cudaError_t __heddleAwaitTurn(cudaStream_t stream, int* isCapturing) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    HEDDLE_TRY(store(isCapturing, int(found->capture != nullptr)));
    return found->capture ? Status() : call.unlocked([&] { return found->queue->synchronize(); });
  });
}

cudaError_t __heddleSubmitHostWork(cudaStream_t stream, const __heddleRows* rows, size_t count, __heddleHostWork work,
                                   void* data, void (*release)(void*)) {
  std::shared_ptr<void> owned(data, release ? release : [](void*) {});
  return api_call([&](Call& call) -> Status {
    HEDDLE_TRY(require(rows || count == 0));
    if (!call.context().device.backend->is_cpu())
      return refuse(cudaErrorNotSupported, "host code can stand in for kernels only on a CPU device");
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    auto whole = std::make_shared<abi::LibraryWork>();
    whole->run_on_cpu = HostWork{{rows, rows + count}, work, owned};
    return enqueue(call, *found, backend::HostCall{.work = whole});
  });
}

}  // extern "C"
}  // namespace heddle::runtime
