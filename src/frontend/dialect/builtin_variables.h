// To Sema, threadIdx and its kin are `extern const` variables of type uint3 and dim3, as they are to nvcc. Their
// values come from special registers once code has been generated.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace heddle::frontend {

bool is_builtin_variable(llvm::StringRef name);

/// In device code, a read of a member becomes a read of its register. Any other use gets a local copy of the whole.
void read_special_registers(llvm::Module& module);

/// Host code may name the variables, on a path that it never takes. Each use becomes a call of an undefined function.
/// Returns the names of those.
std::vector<std::string> replace_builtin_variables_on_host(llvm::Module& module);

}  // namespace heddle::frontend
