#include "compiler/lower/source_variables.h"

#include <llvm/IR/Module.h>

namespace heddle::compiler::lower {

using namespace llvm;

std::optional<uint32_t> SourceVariables::file_of(const Description::Variable& variable) const {
  for (const auto& [number, path] : source_.files)
    if (variable.first.line && path.ends_with(variable.file)) return number;
  return std::nullopt;
}

void SourceVariables::begin_function(const ptx::Function& source, DISubprogram& function,
                                     const std::map<uint32_t, DIFile*>& files) {
  if (!std::exchange(function_, &function)) make_records();
  blocks_.clear();
  slots_.clear();
  std::vector<Block> wanted;
  for (const ptx::Instruction& instruction : source.instructions) {
    if (!is_declared_by(instruction)) continue;
    const Description::Variable& variable = all_.variables[*instruction.mark];
    if (std::optional<uint32_t> file = file_of(variable)) wanted.push_back({*file, variable.first, variable.last});
  }
  std::ranges::sort(wanted, [](const Block& a, const Block& b) {
    return std::tie(a.file, a.first, b.last) < std::tie(b.file, b.first, a.last);
  });
  for (Block block : wanted) {
    if (!blocks_.empty() && std::tie(block.file, block.first, block.last) ==
                                std::tie(blocks_.back().file, blocks_.back().first, blocks_.back().last))
      continue;
    DILocalScope* outer = scope_at({block.file, block.first.line, block.first.column});
    block.scope = builder_.createLexicalBlock(outer ? outer : function_, files.at(block.file), block.first.line,
                                              block.first.column);
    blocks_.push_back(block);
  }
}

DILocalScope* SourceVariables::scope_at(ptx::SourcePosition position) const {
  Description::Position here{position.line, position.column};
  for (const Block& block : reverse(blocks_))
    if (block.file == position.file && block.first <= here && here <= block.last) return block.scope;
  return nullptr;
}

void SourceVariables::declare(IRBuilderBase& builder, uint32_t number, Value* address) {
  const Description::Variable& variable = all_.variables[number];
  DIType* type = type_of(variable.type);
  if (!function_ || !type) return;
  Value*& slot = slots_[number];
  if (!slot) {
    IRBuilder<> entry(builder.GetInsertBlock()->getParent()->getEntryBlock().getTerminator());
    slot = entry.CreateAlloca(entry.getInt64Ty());
    // Nothing reads the slot, and this keeps it from being removed.
    Instruction* use = entry.CreateIntrinsic(Intrinsic::prefetch, slot->getType(),
                                             {slot, entry.getInt32(0), entry.getInt32(3), entry.getInt32(1)});
    auto block = std::ranges::find_if(blocks_, [&](const Block& each) {
      return each.file == file_of(variable) && each.first == variable.first && each.last == variable.last;
    });
    DILocalScope* scope = block == blocks_.end() ? function_ : block->scope;
    DILocalVariable* described =
        variable.parameter
            ? builder_.createParameterVariable(scope, variable.name, variable.parameter, scope->getFile(),
                                               function_->getLine(), type)
            : builder_.createAutoVariable(scope, variable.name, scope->getFile(), function_->getLine(), type);
    builder_.insertDeclare(slot, described, builder_.createExpression({dwarf::DW_OP_deref}),
                           DILocation::get(builder.getContext(), function_->getLine(), 0, scope), use->getIterator());
  }
  builder.CreateStore(address, slot);
}

DIType* SourceVariables::type_of(uint32_t number) {
  using Kind = Description::Type::Kind;
  if (number >= types_.size()) return nullptr;
  if (types_[number]) return types_[number];
  const Description::Type& type = all_.types[number];
  types_[number] = builder_.createUnspecifiedType(type.name);  // Until it is made, so that no description can loop.
  DIType* element = type_of(type.element);
  SmallVector<Metadata*> parts;
  switch (type.kind) {
    case Kind::Pointer: return types_[number] = builder_.createPointerType(element, type.bits);
    case Kind::Reference:
      return types_[number] = builder_.createReferenceType(dwarf::DW_TAG_reference_type,
                                                           element ? element : types_[number], type.bits);
    case Kind::Array:
      if (!element) break;
      parts.push_back(builder_.getOrCreateSubrange(0, type.detail ? int64_t(type.detail) : -1));
      return types_[number] = builder_.createArrayType(type.detail * element->getSizeInBits(), 0, element,
                                                       builder_.getOrCreateArray(parts));
    case Kind::Enumeration:
      for (const Description::Member& each : type.members)
        parts.push_back(builder_.createEnumerator(each.name, each.value));
      return types_[number] = builder_.createEnumerationType(nullptr, type.name, nullptr, 0, type.bits, 0,
                                                             builder_.getOrCreateArray(parts), nullptr);
    default:
      if (type.detail) types_[number] = builder_.createBasicType(type.name, type.bits, type.detail);
  }
  return types_[number];
}

// All are made empty first, since a member may point to its own record.
void SourceVariables::make_records() {
  std::vector<std::pair<const Description::Type*, DICompositeType*>> records;
  for (auto [type, made] : zip(all_.types, types_)) {
    if (type.kind != Description::Type::Kind::Record) continue;
    records.emplace_back(
        &type, MDNode::replaceWithDistinct(TempDICompositeType(builder_.createReplaceableCompositeType(
                   dwarf::DW_TAG_structure_type, type.name, nullptr, nullptr, 0, 0, type.bits, 0, DINode::FlagZero))));
    made = records.back().second;
  }
  for (auto [type, record] : records) {
    SmallVector<Metadata*> members;
    for (const Description::Member& member : type->members) {
      DIType* own = type_of(member.type);
      if (!own) continue;
      members.push_back(member.bits
                            ? builder_.createBitFieldMemberType(record, member.name, nullptr, 0, member.bits,
                                                                member.value, member.value, DINode::FlagZero, own)
                            : builder_.createMemberType(record, member.name, nullptr, 0, own->getSizeInBits(), 0,
                                                        member.value, DINode::FlagZero, own));
    }
    builder_.replaceArrays(record, builder_.getOrCreateArray(members));
  }
}

}  // namespace heddle::compiler::lower
