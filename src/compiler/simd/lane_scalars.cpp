#include "compiler/simd/lane_scalars.h"

namespace heddle::compiler::simd {

using namespace llvm;

bool LaneScalars::can_compute(Value* value, unsigned steps) {
  if (values_.pattern(value).is_uniform()) return true;
  auto* instruction = cast<Instruction>(value);
  if (auto load = ThreadAccess::of(*instruction)) {
    auto may_change_it = [](Instruction& later) {
      auto access = ThreadAccess::of(later);
      return access ? access->is_ordered() || (!access->is_load() && !access->is_private()) : later.mayWriteToMemory();
    };
    if (!load->is_load() || load->space() != Space::Global || values_.pattern(load->address()).is_varying() ||
        instruction->getParent() != update_.instruction->getParent() ||
        std::any_of(instruction->getIterator(), update_.instruction->getIterator(), may_change_it))
      return false;
    loads_[value] = *strided_place(values_, *load);
    return true;
  }
  return steps > 0 && isa<BinaryOperator, CastInst>(value) && !instruction->isIntDivRem() &&
         all_of(instruction->operand_values(), [&](Value* operand) { return can_compute(operand, steps - 1); });
}

Value* LaneScalars::guard() const {
  Value* holds = values_.b.getTrue();
  for (const auto& [load, place] : loads_) holds = values_.b.both(holds, place.guard);
  return holds;
}

Value* LaneScalars::compute(Value* value, unsigned lane) const {
  if (values_.pattern(value).is_uniform()) return values_.base(value);
  LaneBuilder& b = values_.b;
  if (const auto* load = loads_.find(value); load != loads_.end()) {
    Value* pointer = load->second.at(b, lane, values_.layout.segment);
    return tag(b.CreateAlignedLoad(value->getType(), pointer, Align(1)), Memory::Global);
  }
  Instruction* copy = cast<Instruction>(value)->clone();
  for (Use& operand : copy->operands()) operand.set(compute(operand.get(), lane));
  return b.Insert(copy);
}

}  // namespace heddle::compiler::simd
