// Plain accesses are taken apart into 4-byte words and put together again, as wide as their alignment allows. Words of
// different instructions meet only in shared memory, whose layout the assembler knows, and only within a basic block
// where nothing that might touch the same word lies between them.
#include "profile/model/machine_accesses.h"

#include <algorithm>

#include "profile/model/addresses.h"

namespace heddle::profile {
namespace {

constexpr int kWord = 4;

/// Words at known distances from one aligned address.
struct Neighbours {
  RequestType type;
  unsigned alignment;
  std::map<int64_t, MachineAccess> words;
};

bool is_plain(const Step& step, const ptx::Effect& effect, RequestType type) {
  return effect.value && effect.order == ptx::MemoryOrder::Plain && !effect.is_volatile &&
         effect.caching != ptx::Caching::Uniform && effect.element_bytes >= kWord && !step.instruction->guard &&
         (type.memory == Memory::Shared || type.memory == Memory::Global);
}

/// Whether the assembler keeps the accesses to shared memory before it apart from those after it.
bool orders_shared_memory(const ptx::Effect& effect) {
  return effect.action == ptx::Action::Barrier || effect.action == ptx::Action::Fence ||
         effect.action == ptx::Action::Call || (effect.is_asynchronous && effect.extent == ptx::Extent::Value) ||
         (effect.action == ptx::Action::Meet && effect.meeting == ptx::Meeting::SyncWarp);
}

class Assembler {
 public:
  Assembler(const Code& code, const ptx::Function& kernel)
      : code_(code), addresses_(code, kernel), is_read_(code.function.registers.size()) {
    for (const Step& step : code.steps)
      for (uint32_t read : step.reads) is_read_[read] = true;
  }

  std::vector<MachineAccess> run() {
    for (const CodeBlock& block : code_.blocks) {
      for (uint32_t index = block.begin; index < block.end; ++index) visit(index);
      close_shared();
    }
    return std::move(result_);
  }

 private:
  void visit(uint32_t index) {
    const Step& step = code_.steps[index];
    for (size_t which = 0; which < step.form.effects.size(); ++which) {
      const ptx::Effect& effect = step.form.effects[which];
      std::optional<RequestType> type = step.request(effect);
      if (orders_shared_memory(effect)) close_shared();
      if (type && is_plain(step, effect, *type)) {
        type->memory == Memory::Shared ? add_shared(index, *type) : add_alone(index, *type);
      } else if (type) {
        if (type->memory == Memory::Shared || type->memory == Memory::Generic) close_shared();
        result_.push_back({index, uint8_t(which), 0, *type});
      }
    }
    for (uint32_t written : step.writes)
      if (std::ranges::any_of(shared_, [&](const auto& open) { return open.first.contains(written); })) close_shared();
  }

  void add_alone(uint32_t index, RequestType type) {
    Neighbours own{type, type.bytes};
    add_words(own, index, 0, type.bytes);
    emit(own);
  }

  void add_shared(uint32_t index, RequestType type) {
    const Step& step = code_.steps[index];
    Sum address = addresses_.sum_of(step.operand(*step.form.effects[0].subject));
    bool is_store = type.operation == Operation::Store;
    if (!shared_.empty() &&
        (shared_.begin()->second.type.operation != type.operation || (is_store && !shared_.contains(address.terms))))
      close_shared();
    unsigned alignment = addresses_.alignment_of_terms(address);
    if (alignment < type.bytes || address.constant % type.bytes != 0) return add_alone(index, type);
    add_words(shared_.try_emplace(address.terms, Neighbours{type, alignment}).first->second, index,
              int64_t(address.constant), type.bytes);
  }

  void add_words(Neighbours& group, uint32_t index, int64_t start, int bytes) const {
    const Step& step = code_.steps[index];
    const std::vector<ptx::Operand>& elements = step.operand(*step.form.effects[0].value).elements;
    for (int offset = 0; offset < bytes; offset += kWord) {
      if (step.does(ptx::Action::Read) && !elements.empty()) {
        const ptx::Operand& element = elements[offset * elements.size() / bytes];
        if (element.kind != ptx::Operand::Kind::Register || !is_read_[element.index]) continue;
      }
      group.words.try_emplace(start + offset, MachineAccess{index, 0, offset});
    }
  }

  void emit(Neighbours& group) {
    while (!group.words.empty()) {
      auto [position, access] = *group.words.begin();
      auto end_of = [&](int64_t bytes) { return group.words.lower_bound((position & -bytes) + bytes); };
      auto words_in = [&](int64_t bytes) {
        return bytes <= group.alignment ? std::distance(group.words.begin(), end_of(bytes)) : 0;
      };
      // A load may fetch one word that it does not need.
      int bytes = words_in(16) >= (group.type.operation == Operation::Load ? 3 : 4) ? 16 : words_in(8) == 2 ? 8 : kWord;
      access.offset -= int32_t(position & (bytes - 1));
      access.type = {group.type.memory, group.type.operation, uint8_t(bytes)};
      result_.push_back(access);
      group.words.erase(group.words.begin(), end_of(bytes));
    }
  }

  void close_shared() {
    for (auto& [terms, group] : shared_) emit(group);
    shared_.clear();
  }

  const Code& code_;
  Addresses addresses_;
  std::vector<bool> is_read_;
  std::map<std::map<uint32_t, uint64_t>, Neighbours>
      shared_;  ///< By the terms of their address. All loads or all stores.
  std::vector<MachineAccess> result_;
};

}  // namespace

std::vector<MachineAccess> machine_accesses(const Code& code, const ptx::Function& kernel) {
  return Assembler(code, kernel).run();
}

}  // namespace heddle::profile
