#include "frontend/symbol_names.h"

#include <llvm/IR/Module.h>

namespace heddle::frontend {

std::string ptx_name(std::string_view symbol) {
  // By a byte's low six bits. Those of a character's first byte are at most 52, so no name comes to start with a digit.
  constexpr std::string_view kCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_$0123456789";
  std::string name(symbol);
  for (char& c : name)
    if (c & 0x80) c = kCharacters[c & 0x3f];
  return name;
}

void use_ptx_names(llvm::Module& device_module) {
  for (llvm::GlobalValue& symbol : device_module.global_values()) symbol.setName(ptx_name(symbol.getName()));
}

}  // namespace heddle::frontend
