#include "frontend/whole_pairs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/run_passes.h"

namespace heddle::frontend {
namespace {

using namespace llvm;
using namespace PatternMatch;

struct Fields {
  Value *low = nullptr, *high = nullptr;

  /// The word that they were both taken from, if there is one.
  Value* source() const {
    Value* word = nullptr;
    bool is_split = match(low, m_Trunc(m_Value(word))) && word->getType()->isIntegerTy(32) &&
                    match(high, m_Trunc(m_LShr(m_Specific(word), m_SpecificInt(16))));
    return is_split ? word : nullptr;
  }

  /// Where both are phis, if that is one block.
  BasicBlock* meeting() const {
    auto *first = dyn_cast<PHINode>(low), *second = dyn_cast<PHINode>(high);
    return first && second && first->getParent() == second->getParent() ? first->getParent() : nullptr;
  }

  Fields coming_from(BasicBlock* before) const {
    return {cast<PHINode>(low)->getIncomingValueForBlock(before),
            cast<PHINode>(high)->getIncomingValueForBlock(before)};
  }

  bool may_come_whole(unsigned depth) const {
    if (source()) return true;
    return depth > 0 && meeting() && any_of(predecessors(meeting()), [&](BasicBlock* before) {
             return coming_from(before).may_come_whole(depth - 1);
           });
  }
};

class Joiner {
 public:
  bool run(Function& function) {
    constexpr unsigned kDeepest = 3;  // A loop, a branch within it and the way out.
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
      Fields fields;
      if (match(instruction,
                m_c_Or(m_ZExt(m_Value(fields.low)), m_Shl(m_ZExt(m_Value(fields.high)), m_SpecificInt(16)))) &&
          instruction->getType()->isIntegerTy(32) && fields.low->getType()->isIntegerTy(16) &&
          fields.high->getType()->isIntegerTy(16) && fields.meeting() && fields.may_come_whole(kDeepest))
        instruction->replaceAllUsesWith(joined(fields, instruction, kDeepest));
    }
    for (auto [fields, word] : phis_) {
      IRBuilder<> builder(word->getParent(), word->getParent()->getFirstInsertionPt());
      fields.first->replaceAllUsesWith(builder.CreateTrunc(word, builder.getInt16Ty()));
      fields.second->replaceAllUsesWith(builder.CreateTrunc(builder.CreateLShr(word, 16), builder.getInt16Ty()));
    }
    return !phis_.empty();
  }

 private:
  Value* joined(Fields fields, Instruction* user, unsigned depth) {
    if (Value* word = fields.source()) return word;
    if (PHINode* known = phis_.lookup({fields.low, fields.high})) return known;
    IRBuilder<> builder(user);
    Type* type = builder.getInt32Ty();
    if (!fields.may_come_whole(depth) || taken_.contains(fields.low) || taken_.contains(fields.high)) {
      auto wide = [&](Value* field) { return builder.CreateZExt(builder.CreateFreeze(field), type); };
      return builder.CreateOr(wide(fields.low), builder.CreateShl(wide(fields.high), 16));
    }
    PHINode* word = phis_[{fields.low, fields.high}] = PHINode::Create(type, 2, "pair", fields.meeting()->begin());
    taken_.insert_range(ArrayRef{fields.low, fields.high});
    for (BasicBlock* before : predecessors(word->getParent())) {
      int earlier = word->getBasicBlockIndex(before);
      word->addIncoming(earlier >= 0 ? word->getIncomingValue(earlier)
                                     : joined(fields.coming_from(before), before->getTerminator(), depth - 1),
                        before);
    }
    return word;
  }

  MapVector<std::pair<Value*, Value*>, PHINode*> phis_;
  SmallPtrSet<Value*, 16> taken_;  ///< A field is part of one pair at most.
};

}  // namespace

void keep_pairs_whole(Module& module) {
  for (Function& function : module)
    if (Joiner().run(function)) compiler::run_passes(function, "instsimplify,adce");
}

}  // namespace heddle::frontend
