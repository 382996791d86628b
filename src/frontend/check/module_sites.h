// A checked module's table of sites, and the calls that send their events.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "frontend/check/operations.h"
#include "frontend/check/places.h"

namespace heddle::frontend::check {

class ModuleSites {
 public:
  /// The argument of an event's call that is its third operand.
  static constexpr unsigned kThirdOperand = 5;

  explicit ModuleSites(llvm::Module& module) : module_(module) {}

  /// Gives the site the instruction's place.
  uint32_t add(heddle::check::SiteInfo site, const llvm::Instruction& instruction);
  /// Pointers become generic addresses.
  llvm::CallInst* emit(llvm::IRBuilder<>& builder, CheckEvent event, uint32_t site,
                       llvm::ArrayRef<llvm::Value*> operands = {});
  llvm::Value* load_quiet_range(llvm::IRBuilder<>& builder, uint32_t index);
  /// Puts the table and the quiet ranges in the module.
  void embed();

  Places places;
  heddle::check::SiteTable table;
  uint32_t quiet_range_count = 0;

 private:
  heddle::check::InlinedCall position_of(const llvm::DILocation& place);
  llvm::GlobalVariable* add_variable(llvm::Constant* value, llvm::StringRef name);

  llvm::Module& module_;
  llvm::GlobalVariable* quiet_ranges_ = nullptr;  ///< A stand-in, until their number is known.
  llvm::DenseMap<const llvm::DIFile*, uint32_t> files_;
};

}  // namespace heddle::frontend::check
