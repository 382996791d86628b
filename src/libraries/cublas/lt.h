// cuBLASLt's descriptors, and its product on a CPU.
#pragma once

#include <cublasLt.h>

#include <map>

#include "libraries/cublas/routine.h"

namespace heddle::cublas {

/// Every attribute is a number or a pointer of 4 or 8 bytes.
struct Descriptor {
  struct Attribute {
    size_t bytes = sizeof(int32_t);
    int64_t value = 0;
    bool was_set = false;
  };

  int64_t operator[](int name) const { return attributes.at(name).value; }

  std::map<int, Attribute> attributes;
};

/// The arguments of `cublasLtMatmul`, as they were at the call.
struct Matmul {
  struct Operand {
    const void* first;
    Descriptor layout;
  };

  Descriptor how;
  Input alpha, beta;
  Operand a, b, c, d;
};

/// 0 for a type that the CPU's product does not take.
size_t element_bytes(int64_t type);
cublasStatus_t submit_matmul(Call& call, const Matmul& matmul);

}  // namespace heddle::cublas
