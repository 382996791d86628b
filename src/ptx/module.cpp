#include "ptx/module.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

namespace heddle::ptx {

const Function* Module::find_kernel(std::string_view name) const {
  for (const Function& function : functions)
    if (function.is_kernel && function.is_defined && function.name == name) return &function;
  return nullptr;
}

const Function* function_at(const Module& module, uint64_t address) {
  uint64_t index = (address - function_address(0)) / (function_address(1) - function_address(0));
  if (index >= module.functions.size() || function_address(index) != address) return nullptr;
  return &module.functions[index];
}

void write_initial_value(const Variable& variable, std::span<const uint64_t> addresses, std::byte* bytes) {
  std::copy(variable.initial.begin(), variable.initial.end(), bytes);
  for (const Relocation& relocation : variable.relocations) {
    uint64_t base = relocation.target == Relocation::Target::Function ? function_address(relocation.index)
                                                                      : addresses[relocation.index];
    uint64_t value = (base + relocation.addend) >> relocation.shift;
    std::memcpy(bytes + relocation.offset, &value, relocation.size);
  }
}

std::vector<uint32_t> reachable_functions(const Module& module, const Function& kernel) {
  std::vector<uint32_t> found;
  std::unordered_set<uint32_t> seen;
  auto reach = [&](uint32_t index) {
    if (seen.insert(index).second) found.push_back(index);
  };
  reach(&kernel - module.functions.data());
  bool reached_pointers = false;
  for (size_t next = 0; next < found.size(); ++next) {
    const Function& function = module.functions[found[next]];
    for (uint32_t callee : function.callees) reach(callee);
    if (!function.calls_indirectly || reached_pointers) continue;
    // Another kernel may have stored the pointer, so any function whose address the module takes will do.
    reached_pointers = true;
    for (uint32_t i = 0; i < module.functions.size(); ++i)
      if (module.functions[i].is_address_taken && !module.functions[i].is_kernel) reach(i);
  }
  return found;
}

}  // namespace heddle::ptx
