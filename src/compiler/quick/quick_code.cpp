#include "compiler/quick/quick_code.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "abi/quick_abi.h"
#include "compiler/link/relocations.h"
#include "compiler/quick/handler_library.h"
#include "compiler/quick/steps.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace quick;

void export_bytes(ObjectCode& object, const char* name, std::string bytes) {
  auto section = static_cast<uint32_t>(object.sections.size());
  object.symbols.push_back({name, section, 0, bytes.size(), ELF::STT_OBJECT});
  object.sections.push_back({".rodata", ELF::SHF_ALLOC, alignof(uint64_t), std::move(bytes)});
}

template <class T>
std::string bytes_of(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

}  // namespace

Result<std::string> make_quick_code(Module& module, const Options& options, uint64_t tuning_microseconds) {
  Function& entry = *module.getFunction(abi::kRunBlocksSymbol);
  prepare_for_steps(entry);
  Steps steps = write_steps(entry, FrameLayout(entry));
  abi::QuickProgram program{steps.frame_bytes, steps.constants.size(), steps.fingerprint(), tuning_microseconds};
  entry.eraseFromParent();

  ObjectCode object;
  object.machine = options.isa == Isa::Neon ? ELF::EM_AARCH64 : ELF::EM_X86_64;
  GlobalVariable* info = module.getNamedGlobal(abi::kInfoSymbol);
  export_bytes(object, abi::kInfoSymbol, cast<ConstantDataArray>(info->getInitializer())->getRawDataValues().str());
  info->eraseFromParent();
  std::string heading = bytes_of(&program) + steps.constants;
  export_bytes(object, abi::kQuickSymbol, heading + bytes_of(steps.words.data(), steps.words.size()));

  name_by_contents(module);
  DenseMap<Function*, uint32_t> symbols;
  uint32_t distance = relocation_types(object.machine).distance;
  for (auto [word, handler] : steps.handlers) {
    auto [symbol, is_new] = symbols.try_emplace(handler, object.symbols.size());
    if (is_new) object.symbols.push_back({handler->getName().str()});
    object.sections.back().relocations.push_back(
        {heading.size() + word * sizeof(int32_t), distance, symbol->second, 0});
  }
  HEDDLE_ASSIGN(const Definitions* library, compile_new_functions(module, options));
  return link_shared_object(object, *library);
}

}  // namespace heddle::compiler
