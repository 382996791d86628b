// How host code that stands in for kernels takes its place in the streams of a CPU device. Heddle's Python package runs
// PyTorch's operators through these. They are plain C, since that code is compiled on the user's machine.
#pragma once

#include <driver_types.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Rows of device memory that some work reads or writes.
typedef struct __heddleRows {
  const void* first;
  size_t rowBytes, count, pitch;
  int isWritten;
} __heddleRows;

/// `reached` has the host's address of each `__heddleRows`. A failure is the context's fault, and sets `*reason`.
typedef cudaError_t (*__heddleHostWork)(void* data, void* const* reached, const char** reason);

/// Waits until work that was added to the stream now could start, so that the caller can do that work itself. A GPU's
/// host would not have waited, so the checker does not take this for a synchronisation. A stream that is being captured
/// is not waited for.
cudaError_t __heddleAwaitTurn(cudaStream_t stream, int* isCapturing);

/// Adds `work` to the stream, or to the graph that is capturing it, and tells the checker of the rows. With no `work`,
/// that is all that it does. `release` gets `data` once the work cannot run again, even if this call fails.
cudaError_t __heddleSubmitHostWork(cudaStream_t stream, const __heddleRows* rows, size_t count, __heddleHostWork work,
                                   void* data, void (*release)(void*));

#ifdef __cplusplus
}
#endif
