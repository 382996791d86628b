// The instructions with which a kernel makes a tensor map, on the CPU's layout of one.
#include "abi/tensor_map.h"
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

using abi::TensorMap;

struct Field {
  std::string_view name;
  uint32_t offset, bytes, count;
  bool is_less_one;
  uint32_t limit = 0;  ///< If not 0, the value is a constant below this.
};

#define HEDDLE_FIELD(member) offsetof(TensorMap, member), sizeof(TensorMap::member), 1
#define HEDDLE_ARRAY(member) \
  offsetof(TensorMap, member), sizeof(TensorMap::member[0]), std::extent_v<decltype(TensorMap::member)>
constexpr Field kFields[] = {
    {"global_address", HEDDLE_FIELD(address), false},
    {"rank", HEDDLE_FIELD(last_dimension), false},  // The operand is one less already.
    {"box_dim", HEDDLE_ARRAY(last_in_box), true},
    {"global_dim", HEDDLE_ARRAY(last_index), true},
    {"global_stride", HEDDLE_ARRAY(strides), false},
    {"element_stride", HEDDLE_ARRAY(skipped), true},
    {"elemtype", HEDDLE_FIELD(element), false, uint32_t(abi::TensorElement::Count)},
    {"interleave_layout", HEDDLE_FIELD(interleave), false, 3},
    {"swizzle_mode", HEDDLE_FIELD(swizzle), false, 4},
    {"fill_mode", HEDDLE_FIELD(fills_with_nan), false, 2},
};
#undef HEDDLE_FIELD
#undef HEDDLE_ARRAY

}  // namespace

void replace_in_map(LoweringSite& site) {
  const Field& field = *std::ranges::find_if(kFields, [&](const Field& one) { return site.has(one.name); });
  size_t last = *site.effect().value;
  uint64_t axis = field.count > 1 ? site.immediate(1) : 0;
  if (axis >= abi::kMaxTensorRank) return site.fail("a tensor has at most five dimensions");
  if (field.limit && site.immediate(last) >= field.limit)
    return site.fail("the value must be less than " + std::to_string(field.limit));
  MemoryRef map = site.access();
  Val value = field.is_less_one ? site.in(last)-1 : site.in(last);
  // CUTLASS sets a fifth stride, which no copy uses.
  if (axis < field.count)
    site.emitter.store(map.plus(field.offset + axis * field.bytes), value.resize(8 * field.bytes));
}

/// Every lane copies all of it, so that a warp need not be full.
void copy_map(LoweringSite& site) {
  if (site.immediate(2) != sizeof(TensorMap)) return site.fail("a tensor map has 128 bytes");
  bool has_spaces = site.has("global");
  MemoryRef to = site.access({.subject = 0, .space = has_spaces ? ptx::StateSpace::Global : ptx::StateSpace::Generic});
  MemoryRef from =
      site.access({.subject = 1, .space = has_spaces ? ptx::StateSpace::Shared : ptx::StateSpace::Generic});
  Val everyone = site.emitter.word(~0U);
  site.emitter.primitive(Primitive::SyncWarp, {everyone});
  for (uint32_t offset = 0; offset < sizeof(TensorMap); offset += sizeof(uint64_t))
    site.emitter.store(to.plus(offset), site.emitter.load(from.plus(offset), 64));
  site.emitter.fence(Order::Release, site.effect().is_block_scoped);
  site.emitter.primitive(Primitive::SyncWarp, {everyone});
}

}  // namespace heddle::compiler::lower
