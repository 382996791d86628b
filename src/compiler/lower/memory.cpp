// Loads, stores, atomics, fences and addresses.
#include <bit>

#include "compiler/lower/float_formats.h"

namespace heddle::compiler::lower {
namespace {

/// A load's or a store's access, cut into pieces of `width` bits.
struct Transfer {
  MemoryRef access;
  unsigned width;
  unsigned count;
};

Transfer transfer_of(LoweringSite& site) {
  MemoryRef access = site.access();
  unsigned total = 8 * site.effect().bytes;
  if (total > 128) site.fail("an access of more than 16 bytes is not supported; the CPU runs PTX up to sm_90a");
  if (access.slot) {
    const Operand& variable = site.operand(*site.effect().subject).elements[0];
    uint64_t size = padded_size(site.frame.function.privates[variable.index]), offset = variable.value;
    if (offset > size || total / 8 > size - offset) site.fail("the access is outside the parameter");
  }
  // A GPU makes an aligned vector access at once, and CUB relies on that to publish a value together with its flag.
  bool is_indivisible = (access.is_volatile || access.order != Order::Plain) && total <= 128;
  unsigned width = is_indivisible ? total : std::min(site.width(), 64u);
  if (width == 128 && access.order == Order::Plain) access.order = Order::Relaxed;
  return {access, width, total / width};
}

/// The bytes that a GPU loads together with those at `offset`. NVIDIA's assembler leaves out the halves of a vector
/// that are not used, and loads two lone quarters apart. On an H200, `ld.v4.u32` at byte 4 faults only if more than x
/// is used, and at byte 8 only if more than x and y.
uint32_t bytes_loaded_together(LoweringSite& site, uint32_t offset) {
  constexpr uint32_t kWord = 4;
  const ptx::Effect& effect = site.effect();
  std::vector<const Operand*> targets = site.parts(site.operand(*effect.value), site.vector_length());
  uint32_t used_words = 0;
  for (uint32_t byte = 0; byte < effect.bytes; ++byte) {
    const Operand& target = *targets[byte / effect.element_bytes];
    if (target.kind == Operand::Kind::Register && site.frame.is_read(target.index)) used_words |= 1U << byte / kWord;
  }
  if (std::popcount(used_words) > 2) return effect.bytes;
  return std::min(effect.bytes, (used_words >> (offset / kWord & 2) & 3) == 3 ? 2 * kWord : kWord);
}

/// Cuts or joins `values` into pieces of `width` bits.
std::vector<Val> regroup(const std::vector<Val>& values, unsigned width) {
  std::vector<Val> pieces;
  unsigned filled = 0;
  for (Val value : values) {
    if (value.bits() == width) {
      pieces.push_back(value);
    } else if (value.bits() > width) {
      for (unsigned first = 0; first < value.bits(); first += width) pieces.push_back(value.field(first, width));
    } else {
      if (filled == 0) pieces.push_back(value.resize(width));
      if (filled != 0) pieces.back() = pieces.back() | value.resize(width) << filled;
      filled = (filled + value.bits()) % width;
    }
  }
  return pieces;
}

Update update_of(const LoweringSite& site) {
  if (site.has("min")) return site.is_signed() ? Update::SignedMin : Update::UnsignedMin;
  if (site.has("max")) return site.is_signed() ? Update::SignedMax : Update::UnsignedMax;
  return Update(site.form.choice({"exch", "add", "and", "or", "xor", "inc", "dec"}));
}

/// The generic address of address 0 of `space`.
Val window_of(LoweringSite& site, Space space) {
  if (space == Space::Shared) return site.emitter.primitive(Primitive::SharedWindow);
  if (space == Space::Parameter) return site.emitter.primitive(Primitive::ParameterWindow);
  return site.emitter.integer(64, 0);
}

/// Only in global memory does a GPU flush subnormals, so a generic address takes one path for each space.
Val add_float_anywhere(LoweringSite& site, MemoryRef access, Val value) {
  Emitter& emitter = site.emitter;
  MemoryRef in_shared = access, old{Space::Local, emitter.integer(64, 0), emitter.slot(sizeof(float))};
  access.space = Space::Global;
  in_shared.space = Space::Shared;
  in_shared.address = access.address - window_of(site, Space::Shared);
  Block shared = emitter.new_block(), global = emitter.new_block(), done = emitter.new_block();
  emitter.branch(emitter.primitive(Primitive::IsShared, {access.address}), shared, global);
  for (const auto& [block, place] : {std::pair(shared, in_shared), {global, access}}) {
    emitter.continue_in(block);
    emitter.store(old, emitter.update(place, Update::Add, value));
    emitter.jump(done);
  }
  emitter.continue_in(done);
  return emitter.load(old, 32, /*is_float=*/true);
}

/// Thread IR has no such update, so it is a loop around a compare-and-swap.
Val update_short_float(LoweringSite& site, const MemoryRef& access, Val value) {
  Emitter& emitter = site.emitter;
  Type type = ptx::element_of(site.type());
  MemoryRef guess{Space::Local, emitter.integer(64, 0), emitter.slot(sizeof(uint16_t))}, peek = access;
  peek.order = Order::Relaxed;
  emitter.store(guess, emitter.load(peek, 16));
  Block attempt = emitter.new_block(), done = emitter.new_block();
  emitter.continue_in(attempt);
  Val old = emitter.load(guess, 16), a = unpack_float(site, old, type), b = unpack_float(site, value, type);
  Val result = site.has("add") ? a + b : site.has("min") ? min(a, b) : max(a, b);
  Val found = emitter.compare_and_swap(access, old, pack_float(site, result, type, Rounding::Nearest));
  emitter.store(guess, found);
  emitter.branch(equal(found, old), done, attempt);
  emitter.continue_in(done);
  return old;
}

Val is_constant_address(LoweringSite& site, Val address) {
  Val found = site.emitter.integer(1, 0);
  const std::vector<ptx::Variable>& variables = site.frame.program.module.variables;
  for (uint32_t i = 0; i < variables.size(); ++i) {
    if (variables[i].space != ptx::StateSpace::Constant || variables[i].linkage == ptx::Linkage::Extern) continue;
    Val start = site.variable({.kind = Operand::Kind::Variable, .index = i}).address;
    found = (address - start < variables[i].size) | found;
  }
  return found;
}

}  // namespace

void load(LoweringSite& site) {
  auto [access, width, count] = transfer_of(site);
  if (!site.failure().empty()) return;
  access.is_invariant = !access.is_volatile && (access.space == Space::Parameter || access.space == Space::Constant ||
                                                site.effect().caching != ptx::Caching::Usual);
  bool is_float = ptx::is_float(site.type()) && width == site.width() && access.order == Order::Plain;
  std::vector<Val> pieces(count);
  for (unsigned i = 0, offset = 0; i < count; ++i, offset += width / 8) {
    uint32_t together = std::max(width / 8, bytes_loaded_together(site, offset));
    pieces[i] = site.emitter.load(access.part(offset, together), width, is_float);
  }
  site.write_vector(site.operand(*site.effect().value), regroup(pieces, site.width()), site.type());
}

void store(LoweringSite& site) {
  auto [access, width, count] = transfer_of(site);
  if (access.space == Space::Parameter || access.space == Space::Constant)
    return site.fail("a kernel's parameters and constant variables cannot be written");
  if (!site.failure().empty()) return;
  std::vector<Val> values;
  for (const Operand* part : site.parts(site.operand(*site.effect().value), site.vector_length())) {
    Val value = site.read_bits(*part, site.type());
    values.push_back(access.order == Order::Plain ? value : value.as_integer());
  }
  std::vector<Val> pieces = regroup(values, width);
  for (unsigned i = 0; i < count; ++i) site.emitter.store(access.part(i * width / 8, site.effect().bytes), pieces[i]);
}

void atomic(LoweringSite& site) {
  MemoryRef access = site.access();
  Type type = site.type(), element = ptx::element_of(type);
  // Only global memory has vector atomics.
  if (site.vector_length() > 1) access.space = Space::Global;
  // PTX makes each element atomic, not the vector or the pair.
  uint32_t offset = 0;
  auto update_next = [&](Val value) {
    MemoryRef place = access.part(offset, site.effect().bytes);
    offset += value.bits() / 8;
    if (element == Type::F16 && site.has("add"))
      return site.emitter.update(place, Update::Add, value.as_float()).as_integer();
    if (element == Type::F16 || element == Type::BF16) return update_short_float(site, place, value);
    if (element == Type::F32 && place.space == Space::Generic) return add_float_anywhere(site, place, value);
    return site.emitter.update(place, update_of(site), value);
  };
  std::vector<Val> old;
  for (Val value : site.read_vector(site.operand(*site.effect().value), site.vector_length(), type)) {
    old.push_back(update_next(ptx::is_pair(type) ? value.field(0, 16) : value));
    if (ptx::is_pair(type)) old.back() = concatenate(old.back(), update_next(value.field(16, 16)));
  }
  if (site.is("atom")) site.write_vector(site.operand(0), old, type);
}

void compare_and_swap(LoweringSite& site) {
  MemoryRef access = site.access();
  Val expected = site.in(2);
  site.out(site.emitter.compare_and_swap(access, expected, site.in(3)));
}

void fence(LoweringSite& site) { site.emitter.fence(site.effect().order, site.effect().is_block_scoped); }

void convert_address(LoweringSite& site) {
  Val address = site.in(1), window = window_of(site, site.named_space());
  if (site.named_space() == Space::Local && !site.has("to") && site.frame.program.has_short_local_addresses)
    address = site.frame.widen_local_address(address);
  if (window.known()) return site.out(address);
  if (site.named_space() == Space::Shared) window = site.shared_offset(window);
  site.out(site.has("to") ? address - window : window + address);
}

void is_in_space(LoweringSite& site) {
  Val address = site.in(1);
  auto holds = [&](Primitive test) { return site.emitter.primitive(test, {address}); };
  switch (site.named_space()) {
    case Space::Shared:
      return site.out(site.has("shared::cluster") ? is_in_cluster(site, address) : holds(Primitive::IsShared));
    case Space::Local: return site.out(holds(Primitive::IsLocal));
    case Space::Constant: return site.out(is_constant_address(site, address));
    case Space::Parameter:
      return site.out(address - window_of(site, Space::Parameter) < site.frame.program.kernel.parameter_bytes);
    default: break;
  }
  Val elsewhere = is_in_cluster(site, address);
  elsewhere = elsewhere | holds(Primitive::IsLocal);
  site.out(~(elsewhere | is_constant_address(site, address)));
}

void stack_allocate(LoweringSite& site) {
  uint64_t alignment = std::max<uint64_t>(site.count() > 2 ? site.immediate(2) : 0, 16);
  if (!std::has_single_bit(alignment) || alignment > 1 << 23)
    return site.fail("an alignment must be a power of two, of at most 2^23");
  Val bytes = site.in(1);
  site.fault_if(bytes > site.emitter.special(Special::StackBytes).resize(64), abi::Violation::StackOverflow);
  site.out(site.emitter.allocate_on_stack(bytes, alignment));
}

void stack_save(LoweringSite& site) { site.out(site.emitter.save_stack()); }
void stack_restore(LoweringSite& site) { site.emitter.restore_stack(site.in(0)); }

/// A cache policy is opaque, and no access looks at it.
void create_policy(LoweringSite& site) { site.out(site.emitter.integer(64, 0)); }

}  // namespace heddle::compiler::lower
