#include "compiler/lower/profile_events.h"

namespace heddle::compiler::lower {
namespace {

using profile::Event;
using profile::Memory;

void send(Emitter& emitter, const profile::Probe& probe, const std::vector<Val>& values) {
  std::vector<Val> operands = {emitter.word(uint32_t(probe.event)), emitter.word(probe.site),
                               emitter.word(values.size())};
  for (Val value : values) operands.push_back(value.resize(64));
  emitter.primitive(Primitive::Event, operands);
}

}  // namespace

ProfileEvents::ProfileEvents(const Program& program) {
  if (program.options.profile) sites_.emplace(program.module, program.kernel);
}

std::span<const profile::Probe> ProfileEvents::probes_at(const LoweringSite& site) const {
  if (!sites_ || !sites_->probes.contains(&site.instruction)) return {};
  return sites_->probes.at(&site.instruction);
}

void ProfileEvents::report_block(LoweringSite& site) const {
  for (const profile::Probe& probe : probes_at(site)) {
    if (probe.event == Event::Block) send(site.emitter, probe, {});
    if (probe.event == Event::Branch) send(site.emitter, probe, {site.instruction.guard ? site.guard() : site.in(0)});
  }
}

void ProfileEvents::report_accesses(LoweringSite& site) const {
  Emitter& emitter = site.emitter;
  for (const profile::Probe& probe : probes_at(site)) {
    if (probe.event != Event::Access && probe.event != Event::GenericAccess) continue;
    MemoryRef access = site.is("cp") && probe.operand == 0 ? site.access(0, Space::Shared) : site.access(probe.operand);
    Val address = access.address + probe.offset;
    if (probe.event == Event::Access) {
      send(emitter, probe, {access.space == Space::Shared ? address.resize(32) : address});
      continue;
    }
    // A generic instruction that names a variable gets that variable's own address.
    bool is_generic = access.space == Space::Generic;
    Val is_shared = is_generic ? emitter.primitive(Primitive::IsShared, {address})
                               : emitter.integer(1, access.space == Space::Shared);
    Val is_local = is_generic ? emitter.primitive(Primitive::IsLocal, {address})
                              : emitter.integer(1, access.space == Space::Local);
    if (is_generic) address = select(is_shared, address - emitter.primitive(Primitive::SharedWindow), address);
    Val elsewhere = select(is_local, int(Memory::Local), emitter.word(int(Memory::Global)));
    send(emitter, probe, {address, select(is_shared, int(Memory::Shared), elsewhere)});
  }
}

}  // namespace heddle::compiler::lower
