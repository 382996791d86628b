#include "compiler/lower/site.h"

#include "ptx/expression.h"

namespace heddle::compiler::lower {
namespace {

using Kind = Operand::Kind;

bool is_held_as_float(Type type) { return type == Type::F32 || type == Type::F64; }

bool is_variable(const Operand& operand) {
  return operand.kind == Kind::Variable || operand.kind == Kind::Shared || operand.kind == Kind::Private;
}

Space space_of(ptx::StateSpace space) {
  switch (space) {
    case ptx::StateSpace::Global: return Space::Global;
    case ptx::StateSpace::Shared: return Space::Shared;
    case ptx::StateSpace::Local: return Space::Local;
    case ptx::StateSpace::Constant: return Space::Constant;
    case ptx::StateSpace::Parameter: return Space::Parameter;
    default: return Space::Generic;
  }
}

}  // namespace

void LoweringSite::fail(std::string message) {
  if (failure_.empty()) failure_ = std::move(message);
}

const Operand& LoweringSite::operand(size_t index) {
  static const Operand missing;
  if (index < count()) return instruction.operands[index];
  fail("an operand is missing");
  return missing;
}

uint64_t LoweringSite::immediate(size_t index) {
  if (operand(index).kind == Kind::Integer) return operand(index).value;
  fail("operand " + std::to_string(index + 1) + " must be a constant integer");
  return 0;
}

bool LoweringSite::only_moves_value() const {
  return !form.effects.empty() && effect().value && effect().action != ptx::Action::Update;
}

bool LoweringSite::fits(const Operand& operand, Type type) {
  unsigned held = frame.registers.width(operand.index), needed = ptx::bits_of(type);
  bool may_be_wider = only_moves_value() || is("cvt") || is("suld") || is("sust") || is("call");
  if (!operand.text.empty() && !(form.mnemonic.starts_with('v') && !is("vote")))
    fail(ptx::backquoted("." + operand.text) + " cannot follow a register here");
  if (held == needed || (held > needed && needed > 1 && may_be_wider)) return true;
  fail("a `." + std::string(ptx::name_of(frame.function.registers[operand.index])) + "` register cannot be a `." +
       std::string(ptx::name_of(type)) + "` operand");
  return false;
}

Val LoweringSite::read_register(const Operand& operand, Type type) {
  unsigned width = ptx::bits_of(type);
  if (!fits(operand, type)) return emitter.integer(width, 0);
  Val value = frame.registers.read(operand.index, is_held_as_float(type));
  if (value.bits() != width) value = value.resize(width);
  if (operand.value) value = value.as_integer() + operand.value;
  if (operand.negated && type == Type::Pred) return ~value;
  if (operand.negated && !is("vmad")) fail("only a predicate can be negated here");
  return value;
}

Val LoweringSite::read_constant(const Operand& operand, Type type) {
  unsigned width = ptx::bits_of(type);
  if (type == Type::Pred) return emitter.integer(1, operand.value != 0);
  if (operand.kind == Kind::Integer && width > 64) return emitter.integer(64, operand.value).resize(width, true);
  if (operand.kind != Kind::Integer && width != 32 && width != 64)
    fail("a floating-point constant cannot be a `." + std::string(ptx::name_of(type)) + "` operand");
  return emitter.integer(width, ptx::constant_bits({operand.kind, uint64_t(operand.value)}, type));
}

Val LoweringSite::read_bits(const Operand& operand, Type type) {
  unsigned width = ptx::bits_of(type);
  switch (operand.kind) {
    case Kind::Register: return read_register(operand, type);
    case Kind::Integer:
    case Kind::Single:
    case Kind::Double: return read_constant(operand, type);
    case Kind::Function: return emitter.integer(width, ptx::function_address(operand.index));
    case Kind::Variable:
    case Kind::Shared:
    case Kind::Private: {
      MemoryRef start = variable(operand);
      if (start.slot) fail("a `.param` variable cannot be used as a value here");
      return (start.space == Space::Shared ? shared_address(start.address) : start.address).resize(width);
    }
    case Kind::Special:
      if (std::optional<Val> value = special_register(frame, operand.text)) return value->resize(width);
      fail(ptx::backquoted(operand.text) + " is not supported on the CPU");
      break;
    default: fail("expected a register, a constant or a variable as an operand");
  }
  return emitter.integer(width, 0);
}

Val LoweringSite::read(const Operand& operand, Type type) {
  // nvcc's headers write a single operand in braces at times.
  bool is_braced = operand.kind == Kind::Vector && operand.elements.size() == 1;
  Val value = read_bits(is_braced ? operand.elements[0] : operand, type);
  return is_held_as_float(type) ? value.as_float() : value.as_integer();
}

void LoweringSite::write(const Operand& operand, Val value, Type type) {
  assert(value.bits() == ptx::bits_of(type) && "a lowering must give the type that its row says");
  if (operand.kind == Kind::Sink) return;
  if (operand.kind == Kind::Vector && operand.elements.size() == 1) return write(operand.elements[0], value, type);
  if (operand.kind != Kind::Register || operand.negated || operand.value) return fail("a result must be a register");
  if (!fits(operand, type)) return;
  unsigned held = frame.registers.width(operand.index);
  write_register(operand.index, held == value.bits() ? value : value.resize(held, ptx::is_signed(type)));
}

void LoweringSite::out(Val value, Val predicate) {
  if (operand(0).kind != Kind::Pair) return out(value);
  write(operand(0).elements[0], value, form.operands[0].type);
  write(operand(0).elements[1], predicate, Type::Pred);
}

std::vector<const Operand*> LoweringSite::parts(const Operand& operand, size_t length) {
  std::vector<const Operand*> result(length, &operand);
  if (operand.kind == Kind::Vector && operand.elements.size() == length) {
    for (size_t i = 0; i < length; ++i) result[i] = &operand.elements[i];
  } else if (length != 1) {
    fail("expected a vector of " + std::to_string(length) + " elements");
  }
  return result;
}

std::vector<Val> LoweringSite::read_vector(const Operand& operand, size_t length, Type type) {
  std::vector<Val> values;
  for (const Operand* part : parts(operand, length)) values.push_back(read(*part, type));
  return values;
}

void LoweringSite::write_vector(const Operand& operand, const std::vector<Val>& values, Type type) {
  std::vector<const Operand*> targets = parts(operand, values.size());
  for (size_t i = 0; i < values.size(); ++i) write(*targets[i], values[i], type);
}

MemoryRef LoweringSite::variable(const Operand& operand) {
  if (operand.kind == Kind::Private) return frame.private_variable(operand.index).plus(operand.value);
  if (operand.kind == Kind::Shared) {
    if (frame.program.module.shared_variables[operand.index].name == ptx::kReservedShared &&
        frame.program.options.abi_version < 2)
      fail("reserved shared memory needs a newer runtime than the program's; rebuild the program");
    return {Space::Shared, emitter.integer(64, frame.program.shared_offsets.at(operand.index) + operand.value)};
  }
  const ptx::Variable& variable = frame.program.module.variables[operand.index];
  if (variable.linkage == ptx::Linkage::Extern)
    fail("variable " + ptx::backquoted(variable.name) + " is declared but not defined");
  return {variable.space == ptx::StateSpace::Constant ? Space::Constant : Space::Global,
          emitter.primitive(Primitive::VariableAddress, {emitter.word(operand.index)}) + operand.value};
}

Space LoweringSite::named_space() const { return space_of(ptx::space_named_by(form)); }

MemoryRef LoweringSite::access(const ptx::Effect& effect) {
  MemoryRef access = locate(position_of(effect.subject).value_or(count()), space_of(effect.space));
  access.order = effect.order;
  if (has("sys")) emitter.mark_module(kSystemScopeMetadata);
  access.is_block_scoped = effect.is_block_scoped;
  access.is_volatile = effect.is_volatile || effect.caching == ptx::Caching::Never;
  return access;
}

void LoweringSite::fault_if(Val condition, abi::Violation violation, uint32_t bytes) {
  if (frame.program.options.has_guards())
    emitter.primitive(Primitive::FaultIf, {condition, emitter.word(uint32_t(violation)), emitter.word(bytes)});
}

MemoryRef LoweringSite::locate(size_t index, Space space) {
  const Operand& brackets = operand(index);
  if (is_variable(brackets) && brackets.kind != Kind::Private) return variable(brackets);  // `array[2]`
  if (brackets.kind != Kind::Address || brackets.elements.size() != 1) {
    fail("operand " + std::to_string(index + 1) + " must be an address in brackets");
    return {space, emitter.integer(64, 0)};
  }
  const Operand& base = brackets.elements[0];
  if (is_variable(base)) {
    MemoryRef result = variable(base);
    bool is_parameter =
        base.kind == Kind::Private && frame.function.privates[base.index].space != ptx::StateSpace::Local;
    if (space != Space::Generic && space != result.space && !(is_parameter && space == Space::Parameter))
      fail("the variable is in another state space");
    if (result.slot && !only_moves_value()) fail("a `.param` variable can only be loaded and stored");
    return result;
  }
  // A device function's parameters are in local memory once their address is taken.
  if (space == Space::Parameter && !frame.function.is_kernel && !has("param::entry")) space = Space::Local;
  bool is_short = base.kind == Kind::Register && frame.registers.width(base.index) == 32;
  Val address = read(base, is_short ? Type::U32 : Type::U64);
  if (space == Space::Local && (is_short || frame.program.has_short_local_addresses))
    return {space, frame.widen_local_address(address + brackets.value)};
  if (space != Space::Shared) return {space, (address + brackets.value).resize(64)};
  Val offset = shared_offset(address) + brackets.value;
  if (frame.program.has_cluster_addresses && !has("shared::cluster"))
    fault_if(unequal(offset.resize(32) >> abi::kPeerDistanceBits, 0), abi::Violation::PeerAddress);
  return {space, offset.resize(64)};
}

Val LoweringSite::shared_offset(Val address) {
  return frame.program.has_cluster_addresses ? address - shared_address(address.constant(0)) : address;
}

Val LoweringSite::shared_address(Val offset) {
  if (!frame.program.has_cluster_addresses) return offset;
  return (cluster_rank(frame) << abi::kPeerDistanceBits).resize(offset.bits()) + offset;
}

MemoryRef LoweringSite::in_shared(MemoryRef access) {
  if (access.space == Space::Generic) access.address = access.address - emitter.primitive(Primitive::SharedWindow);
  access.space = Space::Shared;
  return access;
}

Val LoweringSite::generic_address(const MemoryRef& access) {
  if (access.space != Space::Shared) return access.address;
  return emitter.primitive(Primitive::SharedWindow) + access.address.resize(32).resize(64, /*is_signed=*/true);
}

void LoweringSite::require_cooperation() {
  if (!frame.program.options.has_cooperation())
    fail("this needs a newer runtime than the program's; rebuild the program");
}

Val LoweringSite::guard() {
  Val predicate = frame.registers.read(*instruction.guard);
  return instruction.guard_negated ? ~predicate : predicate;
}

void LoweringSite::commit(std::optional<Val> condition) {
  for (auto [index, value] : writes_) {
    if (condition) {
      Val old = frame.registers.read(index, value.is_float());
      value = select(*condition, value, value.is_float() ? old.as_float() : old.as_integer());
    }
    frame.registers.write(index, value);
  }
  writes_.clear();
}

}  // namespace heddle::compiler::lower
