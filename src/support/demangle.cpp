#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>

namespace heddle {

std::string short_function_name(const std::string& symbol) {
  // With separate compilation, clang makes a static kernel's name unique by a suffix.
  std::string mangled = symbol.substr(0, symbol.find("__intern__"));
  char* demangled =
      mangled.starts_with("_Z") ? ::abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr;
  if (!demangled) return symbol;
  std::string name = demangled;
  std::free(demangled);
  // Numba spells a kernel's options as long ABI tags.
  for (size_t tag = 0; (tag = name.find("[abi:", tag)) != std::string::npos;)
    name.erase(tag, name.find(']', tag) + 1 - tag);
  if (name.starts_with("void ")) name.erase(0, 5);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (size_t i = name.size(); i-- > 0;) {
    depth += (name[i] == ')') - (name[i] == '(');
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

}  // namespace heddle
