// Inline PTX does what the instruction table says. The front end checks a block of it itself if every statement is sure
// to run and takes its addresses from the block's operands, since it then knows their origins and the values' taints.
// Any other block is left to the instrumenter of PTX (check/model/ptx_sites.h).
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "check/model/effect_sites.h"
#include "frontend/check/operations.h"
#include "frontend/device_limits.h"
#include "ptx/instructions.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;
using namespace abi;

struct Statement {
  explicit Statement(StringRef text) {
    constexpr char kPadding[] = " \t\r\n{}";
    text = text.ltrim(kPadding);
    // A label ends in one colon, where a modifier such as `shared::cta` has two.
    StringRef label = text.take_until([](char c) { return c == ':' || c == '.' || c == '[' || isSpace(c); });
    if (text.substr(label.size()).starts_with(":")) text = text.substr(label.size() + 1).ltrim(kPadding);
    is_guarded = text.starts_with("@");
    if (is_guarded) text = text.drop_until(isSpace).ltrim();
    opcode = text.take_until([](char c) { return isSpace(c) || c == '[' || c == '{'; });
    text = text.substr(opcode.size()).trim();
    for (size_t at = 0, start = 0, depth = 0; !text.empty() && at <= text.size(); ++at) {
      char next = at < text.size() ? text[at] : ',';
      depth += StringRef("[{(").contains(next) - StringRef("]})").contains(next);
      if (next == ',' && depth == 0) operands.push_back(text.slice(std::exchange(start, at + 1), at).trim());
    }
  }

  bool is_instruction() const { return !opcode.empty() && !opcode.starts_with("."); }

  bool is_guarded;
  StringRef opcode;
  SmallVector<StringRef> operands;
};

/// Without its comments.
std::string code_of(const CallInst& call) {
  StringRef text = cast<InlineAsm>(call.getCalledOperand())->getAsmString();
  std::string rest;
  while (!text.empty()) {
    if (text.starts_with("//")) {
      text = text.drop_until([](char c) { return c == '\n'; });
    } else if (text.starts_with("/*")) {
      text = text.split("*/").second;
    } else {
      rest += text.front();
      text = text.drop_front();
    }
  }
  return rest;
}

class Assembly {
 public:
  explicit Assembly(CallInst& call) : call_(call) {}

  Operations operations() {
    std::string text = code_of(call_);
    bool may_branch = false;
    for (StringRef each : split(text, ';')) {
      Statement statement(each);
      if (!statement.is_instruction()) continue;
      ++statements_;
      Result<ptx::Form> form = ptx::decode(statement.opcode);
      if (!form.ok()) {  // An operand may be part of the opcode.
        is_beyond_us_ = true;
        write_anywhere();
        operations_.push_back(fence(0));
        continue;
      }
      may_branch |= form->flow == ptx::Flow::Jumps;
      for (const ptx::Effect& effect : form->effects) add(statement, *form, effect);
    }
    if (is_beyond_us_ || (may_branch && !operations_.empty())) {
      operations_.push_back({.site = {.event = CheckEvent::Collective}});  // So that there is one, if it only reads.
      for (Operation& operation : operations_) {
        operation.is_left_to_ptx = true;
        operation.gives_value &= !may_branch;
      }
    }
    return operations_;
  }

 private:
  void add(const Statement& statement, const ptx::Form& form, const ptx::Effect& effect) {
    auto text_of = [&](ptx::OperandRole role) {
      std::optional<size_t> position = form.position_of(role, statement.operands.size());
      return position ? statement.operands[*position] : StringRef();
    };
    uint32_t bytes = effect.size ? number(text_of(effect.size)) : effect.bytes;
    std::vector<heddle::check::SiteInfo> sites =
        heddle::check::sites_of(form, effect, bytes, !text_of(effect.size).empty());
    is_beyond_us_ |= (!sites.empty() && statement.is_guarded) || effect.extent != ptx::Extent::Value ||
                     effect.action == ptx::Action::Transfer || effect.group == ptx::Group::Products;
    for (heddle::check::SiteInfo& site : sites) {
      // Code whose warps have roles of their own meets at `bar.sync` from different branches, on purpose.
      site.flags &= ~kSiteAligned;
      Operation operation{site};
      if (site.event == CheckEvent::Collective || site.event == CheckEvent::NamedBarrier ||
          site.event == CheckEvent::Await) {
        operation.operand = value(effect.subject ? text_of(effect.subject) : "0");
        is_beyond_us_ |= !operation.operand;
      } else if (site.event == CheckEvent::Transfer) {
        if (effect.group == ptx::Group::Bulk) write_anywhere();
        operation.gives_value = effect.group == ptx::Group::Products && !statement.is_guarded;
      } else if (site.event <= CheckEvent::Update) {
        operation.pointer = pointer(text_of(effect.subject), effect.space == ptx::StateSpace::Shared);
        bool is_whole = text_of(effect.limit).empty() || number(text_of(effect.limit)) == bytes;
        is_beyond_us_ |= !operation.pointer || site.bytes == 0 || !is_whole;
        if (!operation.pointer && effect.writes()) write_anywhere();
        if (!operation.pointer) continue;
        Value* stored = effect.writes() && effect.value ? source(text_of(effect.value)) : nullptr;
        if (stored && (site.event == CheckEvent::Update || stored->getType()->getPrimitiveSizeInBits() == 8 * bytes))
          operation.operand = stored;
        if (effect.compares) operation.expected = source(text_of(uint8_t(*effect.value - 1)));
        operation.gives_value = effect.action != ptx::Action::Write && !effect.is_asynchronous && !call_.use_empty();
      }
      operations_.push_back(operation);
    }
  }

  void write_anywhere() {
    operations_.push_back(
        access(CheckEvent::UnseenStore, Constant::getNullValue(PointerType::get(call_.getContext(), 0)), 1));
  }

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

  /// The same for what a statement reads. To the first, an operand marked `+` still holds its input.
  Value* source(StringRef text) const {
    unsigned output = 0;
    if (Value* given = value(text);
        given || statements_ > 1 || !text.consume_front("$") || text.getAsInteger(10, output))
      return given;
    InlineAsm::ConstraintInfoVector constraints = cast<InlineAsm>(call_.getCalledOperand())->ParseConstraints();
    bool is_tied = output < constraints.size() && constraints[output].hasMatchingInput();
    return is_tied ? value("$" + std::to_string(constraints[output].MatchingInput)) : nullptr;
  }

  /// 0 for what is no constant.
  uint32_t number(StringRef text) const {
    auto* constant = dyn_cast_or_null<ConstantInt>(value(text));
    return constant ? constant->getZExtValue() : 0;
  }

  /// Of `[base + offset]`, or null.
  Value* pointer(StringRef text, bool is_shared) const {
    auto [base_text, offset_text] = text.trim("[]").split('+');
    IRBuilder<> builder(&call_);
    Value *base = value(base_text), *offset = offset_text.empty() ? builder.getInt64(0) : value(offset_text);
    if (!base || !offset || !offset->getType()->isIntegerTy() || !base->getType()->isIntOrPtrTy()) return nullptr;
    if (base->getType()->isPointerTy() && is_shared) base = builder.CreatePtrToInt(base, builder.getInt64Ty());
    if (base->getType()->isIntegerTy())
      base = builder.CreateIntToPtr(base, builder.getPtrTy(is_shared ? kSharedSpace : 0));
    return builder.CreatePtrAdd(base, offset);
  }

  CallInst& call_;
  Operations operations_;
  unsigned statements_ = 0;  ///< So far.
  bool is_beyond_us_ = false;
};

}  // namespace

Operations operations_of_assembly(CallInst& call) { return Assembly(call).operations(); }

bool assembly_compares_and_swaps(const CallInst& call) {
  std::string text = code_of(call);
  return any_of(split(text, ';'), [](StringRef each) {
    Result<ptx::Form> form = ptx::decode(Statement(each).opcode);
    return form.ok() && !form->effects.empty() && form->effects[0].compares;
  });
}

void leave_to_ptx(CallInst& call, uint32_t site) {
  auto* old = cast<InlineAsm>(call.getCalledOperand());
  std::string pragma = ".pragma \"" + std::string(ptx::kMarkPragma);
  std::string text = pragma + " " + std::to_string(site) + "\";\n" + old->getAsmString().str() + "\n" + pragma + "\";";
  call.setCalledOperand(
      InlineAsm::get(old->getFunctionType(), text, old->getConstraintString(), /*hasSideEffects=*/true));
  call.setConvergent();
  call.addFnAttr(Attribute::NoMerge);
}

}  // namespace heddle::frontend::check
