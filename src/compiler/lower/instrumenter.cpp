#include "compiler/lower/instrumenter.h"

#include "abi/check_abi.h"

namespace heddle::compiler::lower {

using ptx::Probe;
using ptx::Reading;

Instrumenter::Instrumenter(LoweringSite& site, const ptx::Probes& probes) : site_(site), emitter_(site.emitter) {
  if (auto found = probes.find(&site.instruction); found != probes.end()) probes_ = found->second;
}

void Instrumenter::before() {
  send_all(Probe::Time::Before);
  for (const Probe& probe : probes_)
    if (probe.time == Probe::Time::After) pending_.emplace_back(&probe, read_all(probe));
}

void Instrumenter::after() {
  for (auto& [probe, values] : pending_) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (probe->readings[i] == Reading::Result) values[i] = first_of_list(site_.operand(0));
      if (probe->readings[i] == Reading::Output) values[i] = site_.in(0);
    }
    send(*probe, values);
  }
}

void Instrumenter::send_all(Probe::Time time) {
  for (const Probe& probe : probes_)
    if (probe.time == time) send(probe, read_all(probe));
}

void Instrumenter::send(const Probe& probe, const std::vector<Val>& values) {
  std::vector<Val> operands = {emitter_.word(probe.kind), emitter_.word(probe.site), emitter_.word(values.size())};
  for (Val value : values) operands.push_back(value.resize(64));
  Block done = nullptr;
  if (std::optional<Val> busy = probe.skips_idle_lanes ? takes_part(site_.form.effects[probe.effect]) : std::nullopt) {
    Block sends = emitter_.new_block();
    done = emitter_.new_block();
    emitter_.branch(*busy, sends, done);
    emitter_.continue_in(sends);
  }
  emitter_.primitive(Primitive::Event, operands);
  if (done) emitter_.continue_in(done);
}

std::optional<Val> Instrumenter::takes_part(const ptx::Effect& effect) {
  if (site_.position_of(effect.limit)) return bytes_present(site_, effect) >= site_.immediate(*effect.size);
  if (effect.lanes < abi::kWarpSize) return emitter_.special(Special::Lane) < effect.lanes;
  return std::nullopt;
}

std::vector<Val> Instrumenter::read_all(const Probe& probe) {
  std::vector<Val> values;
  values.reserve(probe.readings.size());
  for (Reading reading : probe.readings) values.push_back(read(probe, reading));
  return values;
}

Val Instrumenter::read(const Probe& probe, Reading reading) {
  switch (reading) {
    case Reading::Zero:
    case Reading::Output:
    case Reading::Result: return emitter_.word(0);
    case Reading::Choice: return site_.instruction.guard ? site_.guard() : site_.in(0);
    case Reading::Subject: {
      const ptx::Effect& effect = site_.form.effects[probe.effect];
      return effect.action == ptx::Action::Await ? emitter_.word(site_.immediate(*effect.subject))
                                                 : site_.in(*effect.subject);
    }
    case Reading::Operand: return site_.in(probe.operand);
    case Reading::Digest: return digest(probe);
    case Reading::Argument: return first_of_list(site_.operand(site_.count() - 1));
    case Reading::AllLanes: return emitter_.word(~0U);
    case Reading::MatrixPart: return matrix_part(probe);
    default: return read_address(probe, reading);
  }
}

// A generic instruction that names a variable gets that variable's own address and space.
Val Instrumenter::read_address(const Probe& probe, Reading reading) {
  const ptx::Effect& effect = site_.form.effects[probe.effect];
  MemoryRef access = site_.access(effect);
  Val address = access.address + probe.offset;
  auto window = [&] { return emitter_.primitive(Primitive::SharedWindow); };
  auto lies_in = [&](Space space, Primitive test) {
    return access.space == Space::Generic ? emitter_.primitive(test, {address})
                                          : emitter_.integer(1, access.space == space);
  };
  if (reading == Reading::Space) {
    Val elsewhere = select(lies_in(Space::Local, Primitive::IsLocal), 2, emitter_.word(0));
    return select(lies_in(Space::Shared, Primitive::IsShared), 1, elsewhere);
  }
  if (access.space == Space::Shared)
    return reading == Reading::Address ? address.resize(32) : window() + address.resize(32).resize(64, true);
  if (access.space != Space::Generic || reading == Reading::GenericAddress) return address;
  Val offset = address - window();
  return select(lies_in(Space::Shared, Primitive::IsShared), offset, address);
}

Val Instrumenter::matrix_part(const Probe& probe) {
  ptx::MatrixLines lines = ptx::matrix_lines(site_.form);
  std::optional<size_t> position = site_.position_of(site_.form.effects[probe.effect].pitch);
  Val pitch = position ? site_.in(*position) : emitter_.word(lines.elements);
  Val lane = emitter_.special(Special::Lane).resize(64);
  Val line = lane >> std::countr_zero(lines.lanes_per_line()), part = lane & (lines.lanes_per_line() - 1);
  return read_address(probe, Reading::GenericAddress) + ((line * pitch.resize(64) * lines.element_bits) >> 3) +
         part * lines.bytes_per_lane();
}

Val Instrumenter::digest(const Probe& probe) {
  const ptx::Effect& effect = site_.form.effects[probe.effect];
  Val all = emitter_.integer(std::max(8 * effect.bytes, 64U), 0);
  unsigned filled = 0;
  for (const Operand* part : site_.parts(site_.operand(*effect.value), site_.vector_length())) {
    all = all | site_.read_bits(*part, site_.type()).as_integer().resize(all.bits()) << filled;
    filled += site_.width();
  }
  Val bits = all.field(8 * probe.offset, 64);
  return bits.field(0, 32) + bits.field(32, 32) * int32_t(abi::kDigestFactor);
}

Val Instrumenter::first_of_list(const Operand& list) {
  if (list.kind != Operand::Kind::List || list.elements.empty()) return emitter_.word(0);
  const Operand& first = list.elements[0];
  return first.kind == Operand::Kind::Private ? emitter_.load(site_.variable(first), 64) : site_.read(first, Type::U64);
}

}  // namespace heddle::compiler::lower
