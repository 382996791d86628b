#include "libraries/common/cpu.h"

namespace heddle::libraries {

cudaError_t submit_to_cpu(const char* function, cudaStream_t stream, std::function<void(Cpu&)> body) {
  auto work = std::make_shared<abi::LibraryWork>();
  work->run_on_cpu = [function, body = std::move(body)](abi::CpuWorkplace& place) {
    try {
      Cpu cpu(place);
      body(cpu);
      return Status();
    } catch (const Cpu::Fault& fault) {
      return Status::error(std::string(function) + " " + fault.what, fault.code);
    } catch (const std::bad_alloc&) {
      return Status::error(std::string(function) + " ran out of memory", cudaErrorLaunchOutOfResources);
    }
  };
  return __heddleSubmitWork(stream, work);
}

}  // namespace heddle::libraries
