// Loads, stores, atomics, fences and addresses.
#include <bit>

#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

/// What one call of a function may take with `alloca`.
constexpr uint64_t kStackBytes = 8192;

Order order_of(const LoweringSite& site, Order otherwise) {
  int choice = site.form.choice({"relaxed", "acquire", "release", "acq_rel", "sc"});
  return choice < 0 ? otherwise : Order(int(Order::Relaxed) + choice);
}

MemoryRef ordered_access(LoweringSite& site, size_t index, Order otherwise) {
  MemoryRef access = site.access(index);
  access.order = order_of(site, otherwise);
  access.is_block_scoped = site.has("cta");
  return access;
}

/// A load's or a store's access, cut into pieces of `width` bits.
struct Transfer {
  MemoryRef access;
  unsigned width;
  unsigned count;
};

Transfer transfer_of(LoweringSite& site, size_t index) {
  MemoryRef access = ordered_access(site, index, Order::Plain);
  access.is_volatile = site.has("volatile") || site.has("cv") || site.has("mmio");
  unsigned total = site.width() * site.vector_length();
  if (total > 128) site.fail("an access of more than 16 bytes is not supported; the CPU runs PTX for sm_80");
  if (access.slot) {
    const Operand& variable = site.operand(index).elements[0];
    uint64_t size = site.frame.function.privates[variable.index].size, offset = variable.value;
    if (offset > size || total / 8 > size - offset) site.fail("the access is outside the parameter");
  }
  // A GPU makes an aligned vector access at once, and CUB relies on that to publish a value together with its flag.
  bool is_indivisible = (access.is_volatile || access.order != Order::Plain) && total <= 128;
  unsigned width = is_indivisible ? total : std::min(site.width(), 64u);
  if (width == 128 && access.order == Order::Plain) access.order = Order::Relaxed;
  return {access, width, total / width};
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
  auto [access, width, count] = transfer_of(site, 1);
  access.is_invariant = !access.is_volatile && (access.space == Space::Parameter || access.space == Space::Constant ||
                                                site.has("nc") || site.is("ldu"));
  bool is_float = ptx::is_float(site.type()) && width == site.width() && access.order == Order::Plain;
  std::vector<Val> pieces(count);
  for (unsigned i = 0; i < count; ++i) pieces[i] = site.emitter.load(access.plus(i * width / 8), width, is_float);
  site.write_vector(site.operand(0), regroup(pieces, site.width()), site.type());
}

void store(LoweringSite& site) {
  auto [access, width, count] = transfer_of(site, 0);
  if (access.space == Space::Parameter || access.space == Space::Constant)
    return site.fail("a kernel's parameters and constant variables cannot be written");
  std::vector<Val> values;
  for (const Operand* part : site.parts(site.operand(1), site.vector_length())) {
    Val value = site.read_bits(*part, site.type());
    values.push_back(access.order == Order::Plain ? value : value.as_integer());
  }
  std::vector<Val> pieces = regroup(values, width);
  for (unsigned i = 0; i < count; ++i) site.emitter.store(access.plus(i * width / 8), pieces[i]);
}

void atomic(LoweringSite& site) {
  size_t first = site.is("atom");
  MemoryRef access = ordered_access(site, first, Order::Relaxed);
  Val value = site.in(first + 1), old;
  auto add_half = [&](unsigned half) {
    return site.emitter.update(access.plus(2 * half), Update::Add, value.field(16 * half, 16).as_float()).as_integer();
  };
  if (ptx::element_of(site.type()) == Type::F16) {
    old = add_half(0);
    if (ptx::is_pair(site.type())) old = concatenate(old, add_half(1));  // PTX makes each half atomic, not the pair.
  } else {
    old = site.emitter.update(access, update_of(site), value);
  }
  if (site.is("atom")) site.out(old);
}

void compare_and_swap(LoweringSite& site) {
  MemoryRef access = ordered_access(site, 1, Order::Relaxed);
  Val expected = site.in(2);
  site.out(site.emitter.compare_and_swap(access, expected, site.in(3)));
}

void fence(LoweringSite& site) {
  site.emitter.fence(order_of(site, site.is("membar") ? Order::Sequential : Order::AcquireRelease), site.has("cta"));
}

void convert_address(LoweringSite& site) {
  Val address = site.in(1), window = window_of(site, site.named_space());
  site.out(window.known() ? address : site.has("to") ? address - window : window + address);
}

void is_in_space(LoweringSite& site) {
  Val address = site.in(1);
  auto holds = [&](Primitive test) { return site.emitter.primitive(test, {address}); };
  switch (site.named_space()) {
    case Space::Shared: return site.out(holds(Primitive::IsShared));
    case Space::Local: return site.out(holds(Primitive::IsLocal));
    case Space::Constant: return site.out(is_constant_address(site, address));
    case Space::Parameter:
      return site.out(address - window_of(site, Space::Parameter) < site.frame.program.kernel.parameter_bytes);
    default: break;
  }
  Val elsewhere = holds(Primitive::IsShared);
  elsewhere = elsewhere | holds(Primitive::IsLocal);
  site.out(~(elsewhere | is_constant_address(site, address)));
}

void stack_allocate(LoweringSite& site) {
  uint64_t alignment = std::max<uint64_t>(site.count() > 2 ? site.immediate(2) : 0, 8);
  if (!std::has_single_bit(alignment)) return site.fail("an alignment must be a power of two");
  Val base = site.frame.stack(kStackBytes), size = site.in(1);
  Val start = (base + site.frame.registers.read(site.frame.stack_used) + (alignment - 1)) & -alignment;
  Val used = start - base + size;
  Block overflow = site.emitter.new_block(), enough = site.emitter.new_block();
  site.emitter.branch(max(size, used) > kStackBytes, overflow, enough);
  site.emitter.continue_in(overflow);
  site.emitter.fault(abi::Service::Trap);
  site.emitter.continue_in(enough);
  site.write_register(site.frame.stack_used, used);
  site.out(start);
}

void stack_save(LoweringSite& site) { site.out(site.frame.registers.read(site.frame.stack_used)); }
void stack_restore(LoweringSite& site) { site.write_register(site.frame.stack_used, site.in(0)); }

/// A cache policy is opaque, and no access looks at it.
void create_policy(LoweringSite& site) { site.out(site.emitter.integer(64, 0)); }

/// Copies at once. Bytes past those present are zero, and are not read.
void copy_async(LoweringSite& site) {
  Emitter& emitter = site.emitter;
  MemoryRef to = site.access(0, Space::Shared), from = site.access(1, Space::Global);
  uint64_t size = site.immediate(2);
  if (size != 4 && size != 8 && size != 16) return site.fail("the size must be 4, 8 or 16");
  auto copy_all = [&] {
    std::vector<Val> words(size / 4);
    for (size_t i = 0; i < words.size(); ++i) words[i] = emitter.load(from.plus(4 * i), 32);
    for (size_t i = 0; i < words.size(); ++i) emitter.store(to.plus(4 * i), words[i]);
  };
  if (site.count() - site.has("L2::cache_hint") <= 3) return copy_all();
  const Operand& limit = site.operand(3);
  bool is_predicate = limit.kind == Operand::Kind::Register && site.frame.registers.width(limit.index) == 1;
  Val present = is_predicate ? select(site.read(limit, Type::Pred), 0, emitter.word(size)) : site.in(3);
  if (present.known() >= size) return copy_all();

  // The source is aligned, so if its first byte is there, the rest lies in the same page.
  Block some = emitter.new_block(), none = emitter.new_block(), done = emitter.new_block();
  emitter.branch(equal(present, 0), none, some);
  emitter.continue_in(some);
  for (uint64_t offset = 0; offset < size; offset += 4) {
    Val bytes = max(present, offset) - offset;
    Val word = emitter.load(from.plus(select(equal(bytes, 0), 0, emitter.integer(64, offset))), 32);
    emitter.store(to.plus(offset), select(bytes < 4, word & ~(-1 << ((bytes & 3) * 8)), word));
  }
  emitter.jump(done);
  emitter.continue_in(none);
  for (uint64_t offset = 0; offset < size; offset += 4) emitter.store(to.plus(offset), emitter.word(0));
  emitter.continue_in(done);
}

}  // namespace heddle::compiler::lower
