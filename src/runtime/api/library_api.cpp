// The calls by which Heddle's libraries and headers reach the core.
#include <heddle/texture_references.h>

#include "abi/library_work.h"
#include "runtime/api/api_call.h"
#include "runtime/texture.h"

namespace heddle::runtime {
extern "C" {

cudaError_t __heddleEnterDevice(bool* is_gpu) {
  return api_call([&](Call& call) { return store(is_gpu, call.context().backend->enter_driver()); });
}

cudaError_t __heddleSubmitWork(cudaStream_t stream, const std::shared_ptr<const abi::LibraryWork>& work) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
    return enqueue(call, *found, backend::HostCall{.work = work});
  });
}

void __heddleHint(const char* text) { hint(text); }

cudaError_t __heddleBindReference(const void* reference, const cudaResourceDesc* resource,
                                  const cudaTextureDesc* settings, size_t* offset) {
  return api_call([&](Call& call) {
    return resource ? bind_reference(call, reference, *resource, settings, offset) : unbind_reference(call, reference);
  });
}

}  // extern "C"
}  // namespace heddle::runtime
