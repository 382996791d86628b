// Addition and multiplication carry only upwards, so a value's low bits follow from its operands' low bits, whatever
// wraps. A phi is guessed to keep the residue with which its loop is entered, as a pointer does that steps by whole
// elements. If the other incoming values then agree, the guess holds by induction.
#include "compiler/guards/residues.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include <map>

#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

// Both bound only the effort: what is given up on becomes a term, and is tested at run time.
constexpr unsigned kDeepest = 200;
constexpr size_t kMostTerms = 8;

/// The runtime aligns all of these for any access.
bool is_start_of_memory(const Value* value) {
  return is_contained({Primitive::VariableAddress, Primitive::SharedWindow, Primitive::ParameterWindow},
                      primitive_of(value).value_or(Primitive::Special));
}

}  // namespace

Residue Residue::plus(const Residue& other, uint32_t factor) const {
  uint32_t mask = (1U << bits) - 1;
  std::map<uint32_t, uint32_t> multiples(terms.begin(), terms.end());
  for (auto [term, multiple] : other.terms) multiples[term] += factor * multiple;
  Residue sum{bits, (constant + factor * other.constant) & mask};
  for (auto [term, multiple] : multiples)
    if (multiple & mask) sum.terms.emplace_back(term, multiple & mask);
  return sum;
}

Residue Residues::of(Value* value, unsigned bits, unsigned depth) {
  if (bits == 0 || isa<UndefValue, ConstantPointerNull>(value) || is_start_of_memory(value)) return {bits};
  if (auto* number = dyn_cast<ConstantInt>(value))
    return {bits, uint32_t(number->getValue().zextOrTrunc(bits).getZExtValue())};
  if (auto known = known_.find({value, bits}); known != known_.end()) return known->second;
  Residue residue = depth < kDeepest ? compute(value, bits, depth + 1) : as_term(value, bits);
  if (residue.terms.size() > kMostTerms) residue = as_term(value, bits);
  remember({value, bits}, residue);
  return residue;
}

void Residues::remember(Key key, const Residue& residue) {
  known_[key] = residue;
  learnt_.push_back(key);
}

Residue Residues::compute(Value* value, unsigned bits, unsigned depth) {
  auto* step = dyn_cast<Operator>(value);
  if (!step) return as_term(value, bits);
  auto operand = [&](unsigned index) { return of(step->getOperand(index), bits, depth); };
  auto* disjoint = dyn_cast<PossiblyDisjointInst>(value);
  switch (disjoint && disjoint->isDisjoint() ? unsigned{Instruction::Add} : step->getOpcode()) {
    case Instruction::ZExt:
    case Instruction::SExt:
      if (step->getOperand(0)->getType()->getIntegerBitWidth() < bits) break;
      [[fallthrough]];
    case Instruction::Trunc:
    case Instruction::IntToPtr:
    case Instruction::PtrToInt:
    case Instruction::Freeze: return operand(0);
    case Instruction::Add: return operand(0).plus(operand(1));
    case Instruction::Sub: return operand(0).plus(operand(1), -1);
    case Instruction::Shl:
    case Instruction::Mul: return of_product(*step, bits, depth);
    case Instruction::And:
      if (operand(1).is_zero() || operand(0).is_zero()) return {bits};
      break;
    case Instruction::Or:
    case Instruction::Xor:
      if (operand(1).is_zero() || operand(0).is_zero()) return operand(0).plus(operand(1));
      break;
    case Instruction::Select:
      if (operand(1) == operand(2)) return operand(1);
      break;
    case Instruction::Call:
      if (isa<MinMaxIntrinsic>(value) && operand(0) == operand(1)) return operand(0);
      break;
    case Instruction::PHI: return of_phi(*cast<PHINode>(value), bits, depth);
    default: break;
  }
  return as_term(value, bits);
}

Residue Residues::of_product(User& product, unsigned bits, unsigned depth) {
  Value *left = product.getOperand(0), *right = product.getOperand(1);
  bool is_shift = Operator::getOpcode(&product) == Instruction::Shl;
  if (auto* number = dyn_cast<ConstantInt>(right)) {
    uint32_t factor = is_shift ? 1U << number->getLimitedValue(bits) : of(number, bits).constant;
    return Residue{bits}.plus(of(left, bits - std::min<unsigned>(countr_zero(factor), bits), depth), factor);
  }
  for (unsigned from_right = 0; from_right <= (is_shift ? 0 : bits); ++from_right)
    if (of(right, from_right, depth).is_zero() && of(left, bits - from_right, depth).is_zero()) return {bits};
  return as_term(&product, bits);
}

Residue Residues::of_phi(PHINode& phi, unsigned bits, unsigned depth) {
  Key key(&phi, bits);
  if (irregular_.contains(key)) return as_term(&phi, bits);
  auto enters = [&](BasicBlock* from) { return !dominators_.dominates(phi.getParent(), from); };
  auto* entry = find_if(phi.blocks(), enters);
  size_t before = learnt_.size();
  remember(key, as_term(&phi, bits));  // In an irreducible loop, even an entry may lead back here.
  Residue guess = of(phi.getIncomingValueForBlock(*entry), bits, depth);
  remember(key, guess);
  auto comes_before = [&](auto term) { return dominators_.dominates(terms_[term.first], &phi); };
  if (all_of(guess.terms, comes_before) &&
      all_of(phi.incoming_values(), [&](Value* each) { return of(each, bits, depth) == guess; }))
    return guess;
  for (; learnt_.size() > before; learnt_.pop_back()) known_.erase(learnt_.back());
  irregular_.insert(key);
  return as_term(&phi, bits);
}

Residue Residues::as_term(Value* value, unsigned bits) {
  if (primitive_of(value) == Primitive::LocalAddress) {
    auto* variable = dyn_cast<AllocaInst>(cast<CallInst>(value)->getArgOperand(0));
    if (variable && Log2(variable->getAlign()) >= bits) return {bits};
  }
  if (!isa<PHINode>(value) &&
      computeKnownBits(value, dominators_.getRoot()->getDataLayout()).countMinTrailingZeros() >= bits)
    return {bits};
  auto [entry, is_new] = term_numbers_.try_emplace(value, terms_.size());
  if (is_new) terms_.push_back(value);
  return {bits, 0, {{entry->second, 1}}};
}

Value* Residues::emit(IRBuilderBase& builder, const Residue& residue) const {
  Value* sum = residue.constant || residue.terms.empty() ? builder.getInt32(residue.constant) : nullptr;
  for (auto [term, multiple] : residue.terms) {
    Value* value = terms_[term];
    if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    value = builder.CreateZExtOrTrunc(value, builder.getInt32Ty());
    if (multiple != 1) value = builder.CreateMul(value, builder.getInt32(multiple));
    sum = sum ? builder.CreateAdd(sum, value) : value;
  }
  return sum;
}

}  // namespace heddle::compiler
