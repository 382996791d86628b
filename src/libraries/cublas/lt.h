// cuBLASLt on a CPU.
#pragma once

#include <cublasLt.h>

#include "libraries/cublas/cublas.h"

template <>
inline constexpr bool heddle::libraries::kIsHandle<cublasLtContext> = true;

namespace heddle::cublas {

/// A descriptor's attributes, which lie one after another in its opaque bytes.
class Attributes {
 public:
  Attributes(const cublasLtMatmulDescOpaque_t& descriptor);
  Attributes(const cublasLtMatrixLayoutOpaque_t& descriptor);
  Attributes(const cublasLtMatrixTransformDescOpaque_t& descriptor);

  int64_t operator[](int name) const;

 private:
  const struct Schema& schema_;
  const void* bytes_;
};

Routine create_descriptor, init_descriptor, destroy_descriptor, set_attribute, get_attribute, get_capability;
Routine matmul, transform;

/// Takes a product's descriptor and its four layouts, and refuses what `matmul` would.
void check_product(Call& call);

}  // namespace heddle::cublas
