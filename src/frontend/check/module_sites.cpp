#include "frontend/check/module_sites.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/check/origins.h"
#include "frontend/device_limits.h"

namespace heddle::frontend::check {

using namespace llvm;
using heddle::check::InlinedCall;

InlinedCall ModuleSites::position_of(const DILocation& place) {
  auto [entry, is_new] = files_.try_emplace(place.getFile());
  if (is_new) entry->second = table.add_file(Places::absolute_path(*place.getFile()));
  InlinedCall position{entry->second, place.getLine(), place.getColumn()};
  const DILocation* caller = place.getInlinedAt();
  while (caller && (places.is_library(caller->getScope()) || caller->getLine() == 0)) caller = caller->getInlinedAt();
  if (caller) position.call = table.add_call(position_of(*caller));
  return position;
}

uint32_t ModuleSites::add(heddle::check::SiteInfo site, const Instruction& instruction) {
  if (places.is_library(instruction)) site.flags |= abi::kSiteInLibrary;
  if (const DILocation* place = places.user_place(instruction)) {
    InlinedCall at = position_of(*place);
    std::tie(site.file, site.line, site.column, site.call) = std::tie(at.file, at.line, at.column, at.call);
  }
  table.sites.push_back(site);
  return table.sites.size() - 1;
}

CallInst* ModuleSites::emit(IRBuilder<>& builder, CheckEvent event, uint32_t site, ArrayRef<Value*> operands) {
  Type *word = builder.getInt32Ty(), *wide = builder.getInt64Ty();
  FunctionCallee callee = module_.getOrInsertFunction(abi::kEventFunction, word, word, word, word, wide, wide, wide);
  for (auto kind : {Attribute::Convergent, Attribute::NoMerge, Attribute::NoUnwind})
    cast<Function>(callee.getCallee())->addFnAttr(kind);
  SmallVector<Value*> arguments = {builder.getInt32(uint32_t(event)), builder.getInt32(site),
                                   builder.getInt32(operands.size())};
  for (Value* operand : operands)
    arguments.push_back(operand->getType()->isPointerTy() ? generic_address(builder, operand)
                                                          : builder.CreateZExtOrTrunc(operand, wide));
  arguments.resize(kThirdOperand + 1, builder.getInt64(0));
  return builder.CreateCall(callee, arguments);
}

Value* ModuleSites::load_quiet_range(IRBuilder<>& builder, uint32_t index) {
  Type* wide = builder.getInt64Ty();
  if (!quiet_ranges_) quiet_ranges_ = add_variable(ConstantInt::get(wide, 0), "");
  return builder.CreateLoad(wide, builder.CreateConstGEP1_64(wide, quiet_ranges_, index));
}

void ModuleSites::embed() {
  if (quiet_ranges_) {
    Type* all = ArrayType::get(quiet_ranges_->getValueType(), quiet_range_count);
    GlobalVariable* ranges = add_variable(Constant::getNullValue(all), abi::kQuietRangesVariable);
    ranges->setExternallyInitialized(true);
    appendToCompilerUsed(module_, ranges);
    quiet_ranges_->replaceAllUsesWith(ranges);
    quiet_ranges_->eraseFromParent();
  }
  Constant* text = ConstantDataArray::getString(module_.getContext(), table.to_text(), false);
  appendToCompilerUsed(module_, add_variable(text, abi::kSiteTableVariable));
}

GlobalVariable* ModuleSites::add_variable(Constant* value, StringRef name) {
  return new GlobalVariable(module_, value->getType(), false, GlobalValue::InternalLinkage, value, name, nullptr,
                            GlobalValue::NotThreadLocal, kGlobalSpace);
}

}  // namespace heddle::frontend::check
