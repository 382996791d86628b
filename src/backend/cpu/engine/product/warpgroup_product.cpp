#include "backend/cpu/engine/product/warpgroup_product.h"

#include "backend/cpu/engine.h"

namespace heddle::cpu {

void multiply_rows(abi::Product& product, unsigned part, const std::byte* shared) {
#if defined(__x86_64__)
  static const auto multiply = [] {
    std::string isa = *vector_isa_name();  // The kernel that calls was compiled for it.
    return isa == "avx512" ? multiply_rows_by<16> : isa == "avx2" ? multiply_rows_by<8> : multiply_rows_by<4>;
  }();
  multiply(product, part, shared);
#else
  multiply_rows_by<4>(product, part, shared);
#endif
}

}  // namespace heddle::cpu
