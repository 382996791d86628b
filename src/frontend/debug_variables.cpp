#include "frontend/debug_variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/check/places.h"
#include "frontend/device_limits.h"
#include "ptx/debug_description.h"
#include "ptx/module.h"

namespace heddle::frontend {
namespace {

using namespace llvm;
using Description = ptx::DebugDescription;
using Kind = Description::Type::Kind;

class Describer {
 public:
  void describe(Function& function) {
    DenseMap<const DIScope*, std::pair<Description::Position, Description::Position>> extents;
    SmallVector<std::pair<DbgVariableRecord*, Instruction*>> locals;
    SetVector<GlobalVariable*> globals;
    for (Instruction& instruction : instructions(function)) {
      for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange()))
        if (record.isDbgDeclare() && record.getAddress() && record.getExpression()->getNumElements() == 0)
          locals.emplace_back(&record, &instruction);
      for (Value* operand : instruction.operands())
        if (auto* global =
                operand->getType()->isPointerTy() ? dyn_cast<GlobalVariable>(getUnderlyingObject(operand)) : nullptr)
          globals.insert(global);
      const DILocation* place = instruction.getDebugLoc().get();
      for (const DIScope* scope = place && place->getLine() ? place->getScope() : nullptr;
           isa_and_nonnull<DILocalScope>(scope); scope = scope->getScope()) {
        Description::Position here{place->getLine(), place->getColumn()};
        auto& [first, last] = extents.try_emplace(scope, here, here).first->second;
        std::tie(first, last) = std::pair(std::min(first, here), std::max(last, here));
      }
    }

    Instruction* start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (auto [record, before] : locals) {
      DILocalVariable* variable = record->getVariable();
      if (places_.is_library(variable->getScope())) continue;
      bool is_outermost = variable->getScope() == function.getSubprogram();
      auto [first, last] = is_outermost ? std::pair<Description::Position, Description::Position>()
                                        : extents.lookup(variable->getScope());
      if (!is_outermost && first.line == 0) continue;
      // The copies of an inlined function share its variables, so each says where they are as it starts.
      auto* storage = dyn_cast<Instruction>(record->getAddress());
      bool is_known_at_start =
          !record->getDebugLoc().getInlinedAt() &&
          (!storage || (storage->getParent() == start->getParent() && storage->comesBefore(start)));
      auto [entry, is_new] = numbers_.try_emplace({variable, &function}, all.variables.size());
      if (is_new) {
        all.variables.push_back({variable->getName().str(), variable->getFilename().str(),
                                 number_of(variable->getType()), is_outermost ? variable->getArg() : 0, first, last});
      }
      mark(entry->second, record->getAddress(), *(is_known_at_start ? start : before));
    }
    for (GlobalVariable* global : globals) describe(*global, *start);
  }

  Description all;

 private:
  /// It becomes a variable of each function that names it, which hides the host's stand-in.
  void describe(GlobalVariable& global, Instruction& start) {
    SmallVector<DIGlobalVariableExpression*> known;
    global.getDebugInfo(known);
    if (!known.empty() && !known[0]->getVariable()->getName().empty()) {
      all.variables.push_back(
          {known[0]->getVariable()->getName().str(), "", number_of(known[0]->getVariable()->getType())});
    } else if (global.getAddressSpace() == kSharedSpace && global.getValueType()->isArrayTy()) {
      // Dynamic shared memory is only declared, so all that is known of its elements is what LLVM's type says.
      Type* element = global.getValueType()->getArrayElementType();
      uint64_t bits = element->getScalarSizeInBits();
      if (bits == 0) return;
      bool is_float = element->isFloatingPointTy();
      all.types.push_back({Kind::Number,
                           is_float ? (bits == 64 ? "double" : "float") : "int" + std::to_string(bits) + "_t", bits,
                           Description::kNoType, is_float ? dwarf::DW_ATE_float : dwarf::DW_ATE_signed});
      all.types.push_back({Kind::Array, "", 0, uint32_t(all.types.size() - 1)});
      all.variables.push_back({global.getName().str(), "", uint32_t(all.types.size() - 1)});
    } else {
      return;
    }
    mark(all.variables.size() - 1, &global, start);
  }

  static void mark(size_t number, Value* address, Instruction& before) {
    IRBuilder<> builder(&before);
    std::string pragma = ".pragma \"" + std::string(ptx::kMarkPragma);
    std::string text = "{ .reg .b64 %variable; " + pragma + " " + std::to_string(number) +
                       "\"; mov.b64 %variable, $0; " + pragma + "\"; }";
    auto* type = FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false);
    builder.CreateCall(InlineAsm::get(type, text, "l", /*hasSideEffects=*/true),
                       builder.CreateAddrSpaceCast(address, builder.getPtrTy()));
  }

  uint32_t number_of(const DIType* type) {
    if (!type) return Description::kNoType;
    const auto* derived = dyn_cast<DIDerivedType>(type);
    bool is_reference =
        is_contained({dwarf::DW_TAG_reference_type, dwarf::DW_TAG_rvalue_reference_type}, type->getTag());
    if (derived && !is_reference && type->getTag() != dwarf::DW_TAG_pointer_type)
      return number_of(derived->getBaseType());
    auto [entry, is_new] = numbers_.try_emplace({type, nullptr}, all.types.size());
    uint32_t number = entry->second;
    if (!is_new) return number;
    all.types.emplace_back();
    Description::Type result{Kind::Number, type->getName().str(), type->getSizeInBits()};
    if (derived) {
      result = {is_reference ? Kind::Reference : Kind::Pointer, "", 64, number_of(derived->getBaseType())};
    } else if (const auto* basic = dyn_cast<DIBasicType>(type)) {
      result.detail = basic->getEncoding();
    } else if (const auto* composite = dyn_cast<DICompositeType>(type)) {
      type->getTag() == dwarf::DW_TAG_array_type ? add_dimensions(*composite, result) : add_members(*composite, result);
    }
    all.types[number] = std::move(result);
    return number;
  }

  void add_dimensions(const DICompositeType& array, Description::Type& result) {
    uint32_t element = number_of(array.getBaseType());
    auto dimensions = to_vector(array.getElements());
    for (const DINode* node : reverse(dimensions)) {
      const auto* range = dyn_cast<DISubrange>(node);
      const auto* count = range ? dyn_cast_if_present<ConstantInt*>(range->getCount()) : nullptr;
      result = {Kind::Array, "", 0, element, count && !count->isNegative() ? count->getZExtValue() : 0};
      element = all.types.size();
      all.types.push_back(result);
    }
  }

  void add_members(const DICompositeType& type, Description::Type& result) {
    result.kind = type.getTag() == dwarf::DW_TAG_enumeration_type ? Kind::Enumeration : Kind::Record;
    for (const DINode* node : type.getElements()) {
      if (const auto* constant = dyn_cast<DIEnumerator>(node))
        result.members.push_back(
            {constant->getName().str(), Description::kNoType, constant->getValue().sextOrTrunc(64).getSExtValue()});
      const auto* field = dyn_cast<DIDerivedType>(node);
      if (!field || field->isStaticMember() || field->isVirtual() ||
          !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, field->getTag()))
        continue;
      result.members.push_back({field->getName().str(), number_of(field->getBaseType()),
                                int64_t(field->getOffsetInBits()),
                                field->isBitField() ? uint32_t(field->getSizeInBits()) : 0});
    }
  }

  check::Places places_;
  DenseMap<std::pair<const DINode*, const Function*>, uint32_t> numbers_;
};

/// Otherwise LLVM would put sections of DWARF in the PTX.
void keep_only_directives(Module& module) {
  stripNonLineTableDebugInfo(module);
  DebugInfoFinder found;
  found.processModule(module);
  if (found.compile_unit_count() == 0) return;
  DIFile* file = (*found.compile_units().begin())->getFile();
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
  DIBuilder builder(module);
  DICompileUnit* unit = builder.createCompileUnit(dwarf::DW_LANG_C_plus_plus, file, "Heddle", false, "", 0, "",
                                                  DICompileUnit::DebugDirectivesOnly);
  for (DISubprogram* function : found.subprograms())
    if (function->getUnit()) function->replaceUnit(unit);
  builder.finalize();
}

}  // namespace

void describe_variables(Module& module) {
  if (none_of(module.debug_compile_units(),
              [](auto* unit) { return unit->getEmissionKind() == DICompileUnit::FullDebug; }))
    return;
  Describer describer;
  for (Function& function : module)
    if (function.getSubprogram() && !function.isDeclaration()) describer.describe(function);
  Constant* text = ConstantDataArray::getString(module.getContext(), describer.all.to_text());
  appendToCompilerUsed(
      module, new GlobalVariable(module, text->getType(), false, GlobalValue::InternalLinkage, text,
                                 ptx::kDebugDescriptionVariable, nullptr, GlobalValue::NotThreadLocal, kGlobalSpace));
  keep_only_directives(module);
}

}  // namespace heddle::frontend
