// `wgmma`, which each warp hands to the engine (backend/cpu/engine/product/), and which is done when that returns.
#include <charconv>

#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

using abi::MatrixElement;
using abi::Product;

unsigned tiles_of(LoweringSite& site) {
  constexpr std::string_view kRows = "m64n";
  auto shape = *std::ranges::find_if(site.form.modifiers, [&](auto word) { return word.starts_with(kRows); });
  unsigned columns = 0;
  std::from_chars(shape.data() + kRows.size(), shape.data() + shape.size(), columns);
  if (columns > 0 && columns <= 256 && columns % 8 == 0) return columns / 8;
  site.fail("n must be a multiple of 8, up to 256");
  return 1;
}

/// `next` is the position of the first constant after the predicate.
void read_scales_and_layouts(LoweringSite& site, size_t next, abi::ProductForm& form) {
  auto flag = [&](int64_t no, int64_t yes) {
    auto value = int64_t(site.immediate(next++));
    if (value != no && value != yes)
      site.fail("operand " + std::to_string(next) + " must be " + std::to_string(no) + " or " + std::to_string(yes));
    return value == yes;
  };
  if (ptx::is_float(site.type())) {
    bool negates_a = flag(1, -1), negates_b = flag(1, -1);
    form.negates = negates_a != negates_b;
  }
  if (ptx::bits_of(site.type(1)) == 16) {
    form.a_transposed = !form.a_in_registers && flag(0, 1);
    form.b_transposed = flag(0, 1);
  }
  if (next != site.count()) site.fail("it takes " + std::to_string(next) + " operands here");
}

}  // namespace

MatrixElement matrix_element(Type type) {
  constexpr Type kTypes[] = {Type::F16, Type::BF16, Type::TF32, Type::E4M3, Type::E5M2,
                             Type::S8,  Type::U8,   Type::B1,   Type::F32,  Type::S32};
  return MatrixElement(std::ranges::find(kTypes, type) - std::begin(kTypes));
}

void warpgroup_product(LoweringSite& site) {
  site.require_cooperation();
  Emitter& emitter = site.emitter;
  abi::ProductForm form{.a = matrix_element(site.type(1)),
                        .b = matrix_element(site.type(2)),
                        .sum = matrix_element(site.type()),
                        .tiles = uint8_t(tiles_of(site)),
                        .a_in_registers = site.operand(1).kind == Operand::Kind::Vector,
                        .saturates = site.has("satfinite"),
                        .is_sparse = site.has("sp")};
  size_t predicate = form.is_sparse ? 5 : 3;
  read_scales_and_layouts(site, predicate + 1, form);
  auto put = [&](uint32_t first, size_t index, size_t count) {
    for (Val value : site.read_vector(site.operand(index), count, Type::B32))
      emitter.primitive(Primitive::PutRegister, {emitter.word(first++), value});
  };

  std::vector<Val> sums(size_t{form.tiles} * site.width() / 8);
  Val accumulates = site.read(site.operand(predicate), Type::Pred);
  if (accumulates.known() != 0) put(Product::kSums, 0, sums.size());
  if (form.a_in_registers) put(Product::kA, 1, 4);
  if (form.is_sparse) {
    put(Product::kMetadata, 3, 1);
    form.selector = site.immediate(4);
  }
  Val a = form.a_in_registers ? emitter.integer(64, 0) : site.read(site.operand(1), Type::B64);
  Val b = site.read(site.operand(2), Type::B64);
  emitter.primitive(Primitive::Multiply,
                    {emitter.integer(64, std::bit_cast<uint64_t>(form)), a, b, accumulates.resize(64)});
  for (uint32_t i = 0; i < sums.size(); ++i)
    sums[i] = emitter.primitive(Primitive::GetRegister, {emitter.word(Product::kSums + i)});
  site.write_vector(site.operand(0), sums, Type::B32);
}

/// A GPU's four warps make a product together, so after the wait one thread may free its operands for them all.
void warpgroup_wait(LoweringSite& site) {
  site.require_cooperation();
  site.emitter.primitive(Primitive::Barrier, {site.emitter.word(abi::kWarpgroupBarrier)});
}

}  // namespace heddle::compiler::lower
