// Checks copies and fills, and turns each of the API's many forms into one command.
#pragma once

#include "runtime/stream.h"

namespace heddle::runtime {

/// Every copy is a case of the 3-D one. Where an array takes part, CUDA's 3-D form counts x in texels and its others
/// count in bytes.
enum class ArrayUnit { Texels, Bytes };
Result<backend::Copy> make_copy(Call& call, const cudaMemcpy3DParms& copy, ArrayUnit unit = ArrayUnit::Texels);
Result<backend::Copy> make_copy(Call& call, void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
cudaMemcpy3DParms describe(const backend::Copy& copy);

/// A copy between `bytes` at `offset` in a device variable and `other`.
Result<backend::Copy> make_symbol_copy(Call& call, const void* symbol, const void* other, size_t bytes, size_t offset,
                                       bool to_symbol, cudaMemcpyKind kind);

/// The extent's width is in elements.
Result<backend::Fill> make_fill(Call& call, cudaPitchedPtr to, uint32_t value, uint32_t element_bytes,
                                cudaExtent extent);

/// With no stream, these are the synchronous calls: in the default stream, and waited for if the host can see the
/// result.
using OptionalStream = std::optional<cudaStream_t>;
Status run_copy(Call& call, Result<backend::Copy> copy, OptionalStream stream);
Status run_fill(Call& call, Result<backend::Fill> fill, OptionalStream stream);

}  // namespace heddle::runtime
