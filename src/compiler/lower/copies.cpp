// `cp.async`, which copies at once.
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {

Val bytes_present(LoweringSite& site, const ptx::Effect& read) {
  Val all = site.emitter.word(site.immediate(*read.size));
  std::optional<size_t> position = site.position_of(read.limit);
  if (!position) return all;
  const Operand& limit = site.operand(*position);
  bool is_predicate = limit.kind == Operand::Kind::Register && site.frame.registers.width(limit.index) == 1;
  return is_predicate ? select(site.read(limit, Type::Pred), 0, all) : site.in(*position);
}

/// Bytes past those present are zero, and are not read.
void copy_async(LoweringSite& site) {
  Emitter& emitter = site.emitter;
  const ptx::Effect &read = site.form.effects[0], &write = site.form.effects[1];
  MemoryRef to = site.access(write), from = site.access(read);
  uint64_t size = site.immediate(*read.size);
  if (size != 4 && size != 8 && size != 16) return site.fail("the size must be 4, 8 or 16");
  Val present = bytes_present(site, read);
  if (present.known() >= size) {
    std::vector<Val> words(size / 4);
    for (size_t i = 0; i < words.size(); ++i) words[i] = emitter.load(from.part(4 * i, size), 32);
    for (size_t i = 0; i < words.size(); ++i) emitter.store(to.part(4 * i, size), words[i]);
    return;
  }

  // The source is aligned, so if its first byte is there, the rest lies in the same page.
  Block some = emitter.new_block(), none = emitter.new_block(), done = emitter.new_block();
  emitter.branch(equal(present, 0), none, some);
  emitter.continue_in(some);
  for (uint64_t offset = 0; offset < size; offset += 4) {
    Val bytes = max(present, offset) - offset;
    MemoryRef source = offset ? from.plus(select(equal(bytes, 0), 0, emitter.integer(64, offset))) : from.part(0, size);
    Val word = emitter.load(source, 32);
    emitter.store(to.part(offset, size), select(bytes < 4, word & ~(-1 << ((bytes & 3) * 8)), word));
  }
  emitter.jump(done);
  emitter.continue_in(none);
  for (uint64_t offset = 0; offset < size; offset += 4) emitter.store(to.part(offset, size), emitter.word(0));
  emitter.continue_in(done);
}

}  // namespace heddle::compiler::lower
