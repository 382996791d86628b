#include "compiler/quick/handler_library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <deque>
#include <map>

#include "compiler/target.h"
#include "support/hash.h"

namespace heddle::compiler::quick {
namespace {

using namespace llvm;

struct Library {
  std::deque<ObjectCode> objects;
  Definitions definitions;
};

/// Callees first, since a body names them.
void rename(Function& function, SmallPtrSetImpl<Function*>& renamed) {
  if (function.isDeclaration() || !renamed.insert(&function).second) return;
  for (Instruction& instruction : instructions(function))
    for (Value* operand : instruction.operands())
      if (auto* callee = dyn_cast<Function>(operand)) rename(*callee, renamed);
  // LLVM has told namesakes apart by numbers, which differ from one module to the next.
  std::string stem = function.getName().rtrim(".0123456789").str(), text;
  function.setName("self");
  raw_string_ostream(text) << function;
  function.setName(stem + "." + hash_bytes(text));
}

}  // namespace

void name_by_contents(Module& module) {
  assert(module.global_empty() && "a variable would need a name by its contents too");
  SmallPtrSet<Function*, 32> renamed;
  for (Function& function : module) rename(function, renamed);
}

Result<const Definitions*> compile_new_functions(Module& module, const Options& options) {
  static std::map<Isa, Library> libraries;
  Library& library = libraries[options.isa];
  bool any_is_new = false;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (library.definitions.contains(function.getName().str())) function.deleteBody();
    function.setLinkage(Function::ExternalLinkage);
    function.setVisibility(Function::HiddenVisibility);
    any_is_new |= !function.isDeclaration();
  }
  if (!any_is_new) return &library.definitions;

  HEDDLE_ASSIGN(std::unique_ptr<TargetMachine> target, create_target(options, Effort::Handlers));
  const ObjectCode& object = library.objects.emplace_back(ObjectCode::read(generate_code(module, *target, false)));
  for (const ObjectCode::Symbol& symbol : object.symbols)
    if (symbol.is_global && symbol.section) library.definitions[symbol.name] = {&object, &symbol};
  return &library.definitions;
}

}  // namespace heddle::compiler::quick
