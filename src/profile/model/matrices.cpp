#include "profile/model/matrices.h"

#include <sstream>

namespace heddle::profile {
namespace {

struct ProductShape {
  uint32_t m = 0, n = 0, k = 0;
};

ProductShape shape_of(const ptx::Form& form) {
  for (std::string_view modifier : form.modifiers) {
    std::istringstream text{std::string(modifier)};  // Such as m16n8k16.
    ProductShape shape;
    if (char letter = 0; text >> letter >> shape.m >> letter >> shape.n >> letter >> shape.k) return shape;
  }
  return {};
}

unsigned stored_bits(ptx::Type type) { return ptx::name_of(type) == "tf32" ? 32 : ptx::bits_of(type); }

}  // namespace

MatrixProduct matrix_product(const ptx::Form& form) {
  bool is_asynchronous = form.has("mma_async");
  if (form.mnemonic != "mma" && !form.has("mma") && !is_asynchronous) return {};
  auto [m, n, k] = shape_of(form);
  // WMMA does not name the type of halves.
  unsigned bits = form.types[2] == ptx::Type::None ? 16 : stored_bits(form.types[1]);
  MatrixProduct product{uint64_t{2} * m * n * k, float(bits), is_asynchronous};
  if (form.choice({"sp", "sp::ordered_metadata"}) >= 0) product.input_bits /= 2;
  // In this one shape, each quarter of the warp has matrices of its own.
  if (form.has("m8n8k4") && form.types[0] != ptx::Type::F64) product.operations *= 4;
  if (is_asynchronous) {
    constexpr unsigned kWarpsInGroup = 4;
    product.operations /= kWarpsInGroup;
    product.left_bytes = uint32_t(float(m * k) * product.input_bits) / 8 / kWarpsInGroup;
    product.right_bytes = n * k * bits / 8 / kWarpsInGroup;
  }
  return product;
}

MatrixLayout matrix_layout(const ptx::Form& form) {
  auto [m, n, k] = shape_of(form);
  uint32_t rows = form.has("b") ? k : m, columns = form.has("a") ? k : n, bits = stored_bits(form.types[0]);
  if (form.has("col")) std::swap(rows, columns);
  bool is_factor = form.has("a") || form.has("b");
  return {rows, columns * bits / 8, bits, uint8_t(bits == 64 || (bits == 32 && !is_factor) ? 8 : 4)};
}

}  // namespace heddle::profile
