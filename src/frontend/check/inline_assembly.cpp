// Reads the statements of inline PTX. One whose address is a register of the assembly's own, or that may be skipped,
// cannot be checked: all that is kept of it is that it may write.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "frontend/check/operations.h"
#include "frontend/device_limits.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;
using namespace abi;

class Statement {
 public:
  Statement(CallInst& call, StringRef text, bool may_be_skipped) : call_(call), may_be_skipped_(may_be_skipped) {
    text = text.ltrim(" \t\r\n{}");
    if (text.starts_with("@")) {
      may_be_skipped_ = true;
      text = text.drop_until(isSpace).ltrim();
    }
    opcode_ = text.take_while([](char c) { return isAlnum(c) || c == '.' || c == '_' || c == ':'; });
    operands_ = text.substr(opcode_.size());
    opcode_.split(words_, '.');
  }

  Operations operations() {
    StringRef name = words_[0];
    if (name == "membar" || name == "fence") return {fence(scope())};
    if (name == "ld" || name == "ldu") return transfer(CheckEvent::Load);
    if (name == "st") return transfer(CheckEvent::Store);
    if (name == "atom" || name == "red") return transfer(CheckEvent::Update);
    if (has("mbarrier")) {
      Value* barrier = pointer(operands_, has("shared"));
      return barrier ? mbarrier_operations(opcode_, barrier) : Operations();
    }
    if (name == "stmatrix" || (name == "wmma" && has("store"))) return unseen_store(has("shared"));
    if (name == "cp" && has("global")) return asynchronous_copy();
    if (may_be_skipped_) return {};
    if (name == "bar" || name == "barrier") return has("warp") ? meeting(Collective::SyncWarp) : barrier();
    if (!has("sync")) return {};
    if (name == "shfl") return meeting(Collective::Shuffle);
    if (name == "vote") return meeting(Collective::Vote);
    if (name == "match") return meeting(Collective::Match);
    return name == "redux" ? meeting(Collective::Reduce) : Operations();
  }

 private:
  bool has(StringRef word) const {
    return any_of(words_, [&](StringRef each) { return each.split("::").first == word; });
  }
  uint32_t scope() const { return has("cta") ? uint32_t{kSiteBlockScope} : 0; }

  /// The value of `$N` or of a number, or null.
  Value* value(StringRef text) const {
    text = text.trim();
    uint64_t number = 0;
    if (!text.consume_front("$")) {
      bool is_negative = text.consume_front("-");
      if (text.rtrim("uU").getAsInteger(0, number)) return nullptr;
      return ConstantInt::get(Type::getInt64Ty(call_.getContext()), is_negative ? -number : number);
    }
    text.consume_front("{");
    if (text.consumeInteger(10, number)) return nullptr;
    Type* result = call_.getType();
    uint64_t outputs = result->isStructTy() ? result->getStructNumElements() : !result->isVoidTy();
    return number - outputs < call_.arg_size() ? call_.getArgOperand(number - outputs) : nullptr;
  }

  /// The first `[base + offset]` in `text`.
  Value* pointer(StringRef text, bool is_shared) const {
    auto [base_text, offset_text] = text.split('[').second.split(']').first.split('+');
    IRBuilder<> builder(&call_);
    Value *base = value(base_text), *offset = offset_text.empty() ? builder.getInt64(0) : value(offset_text);
    if (!base || !offset || !offset->getType()->isIntegerTy() || !base->getType()->isIntOrPtrTy()) return nullptr;
    if (base->getType()->isPointerTy() && is_shared) base = builder.CreatePtrToInt(base, builder.getInt64Ty());
    if (base->getType()->isIntegerTy())
      base = builder.CreateIntToPtr(base, builder.getPtrTy(is_shared ? kSharedSpace : 0));
    return builder.CreatePtrAdd(base, offset);
  }

  uint32_t access_bytes() const {
    uint32_t count = has("v4") ? 4 : has("v2") ? 2 : 1, bits = 0;
    for (StringRef word : words_) {
      if (word.consume_back("x2")) count *= 2;
      if (word.consume_front("bf") ||
          (!word.empty() && StringRef("bsuf").contains(word[0]) && word.consume_front(word.take_front())))
        (void)word.getAsInteger(10, bits);
    }
    return count * bits / 8;
  }

  Operations unseen_store(bool is_shared) const {
    if (Value* target = pointer(operands_, is_shared)) return {access(CheckEvent::UnseenStore, target, 1)};
    Operations stores;
    for (Value* argument : call_.args())
      if (argument->getType()->isPointerTy()) stores.push_back(access(CheckEvent::UnseenStore, argument, 1));
    // A null pointer stands for all of shared memory.
    if (is_shared)
      stores.push_back(
          access(CheckEvent::UnseenStore, Constant::getNullValue(PointerType::get(call_.getContext(), 0)), 1));
    return stores;
  }

  Operations transfer(CheckEvent event) const {
    if (has("param") || has("local") || has("const")) return {};
    Value* address = may_be_skipped_ || !access_bytes() ? nullptr : pointer(operands_, has("shared"));
    if (!address) return event == CheckEvent::Load ? Operations() : unseen_store(has("shared"));
    bool releases = has("release") || has("acq_rel");
    bool is_atomic = event == CheckEvent::Update || releases || has("relaxed") || has("acquire");
    uint32_t flags = is_atomic ? kSiteAtomic | scope() : has("volatile") || has("cv") ? uint32_t{kSiteVolatile} : 0;
    Operation operation = access(event, address, access_bytes(), flags | (has("exch") ? uint32_t{kSiteNoValue} : 0));
    operation.gives_value = event != CheckEvent::Store && !call_.use_empty();
    if (event == CheckEvent::Store && !operands_.split(']').second.trim(", \t").starts_with("{")) {
      Value* stored = value(operands_.split(']').second.split(',').second.split(',').first);
      if (stored && stored->getType()->getPrimitiveSizeInBits() == 8 * access_bytes()) operation.operand = stored;
    }
    if (releases) return {fence(flags), operation};
    return {operation};
  }

  Operations asynchronous_copy() const {
    StringRef source = operands_.split(']').second;
    auto [size_text, rest] = source.split(']').second.split(',').second.split(',');
    auto* size = dyn_cast_or_null<ConstantInt>(value(size_text));
    Value* to = may_be_skipped_ || !size ? nullptr : pointer(operands_, true);
    if (!to) return unseen_store(true);
    Operations operations = {access(CheckEvent::Store, to, size->getZExtValue())};
    auto* present = rest.empty() ? size : dyn_cast_or_null<ConstantInt>(value(rest.split(',').first));
    if (Value* from = pointer(source, false); from && present && present->equalsInt(size->getZExtValue()))
      operations.push_back(access(CheckEvent::Load, from, size->getZExtValue()));
    return operations;
  }

  Operations meeting(Collective kind) const {
    Value* members = value(operands_.contains(',') ? operands_.rsplit(',').second : operands_);
    return members ? Operations{collective(kind, members)} : Operations();
  }

  Operations barrier() const {
    SmallVector<StringRef> parts;
    operands_.split(parts, ',');
    size_t first = has("red") ? 1 : 0;
    if (parts.size() <= 1 + 2 * first) return {{{.event = CheckEvent::Barrier}}};
    Value* number = value(parts[first]);
    if (!number) number = value("0");
    uint32_t flags = has("arrive") ? uint32_t{kSiteOnlyArrives} : 0;
    return {{{.event = CheckEvent::NamedBarrier, .flags = flags}, nullptr, number}};
  }

  CallInst& call_;
  bool may_be_skipped_;
  StringRef opcode_, operands_;
  SmallVector<StringRef> words_;
};

}  // namespace

Operations operations_of_assembly(CallInst& call) {
  StringRef text = cast<InlineAsm>(call.getCalledOperand())->getAsmString();
  Operations operations;
  for (StringRef statement : split(text, ';')) {
    // A label ends in one colon, where a modifier such as `shared::cta` has two.
    StringRef start = statement.ltrim(" \t\r\n{}");
    StringRef label = start.take_until([](char c) { return c == ':' || c == '.' || c == '[' || isSpace(c); });
    if (start.substr(label.size()).starts_with(":")) statement = start.substr(label.size() + 1);
    append_range(operations, Statement(call, statement, text.contains("bra")).operations());
  }
  return operations;
}

}  // namespace heddle::frontend::check
