#include "ptx/layout.h"

#include <algorithm>
#include <set>

namespace heddle::ptx {
namespace {

/// Programs cast dynamic shared memory to any vector type, whatever they declared it as.
constexpr uint64_t kDynamicSharedAlignment = 16;

uint64_t align_up(uint64_t offset, uint64_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

void lay_out_parameters(Function& kernel) {
  for (Variable& parameter : kernel.parameters) {
    parameter.offset = align_up(kernel.parameter_bytes, parameter.alignment);
    kernel.parameter_bytes = parameter.offset + parameter.size;
  }
}

void lay_out_shared(const Module& module, const std::set<uint32_t>& used, Function& kernel) {
  uint64_t dynamic_alignment = 1, end = 0;
  std::vector<uint32_t> dynamic, reserved;
  auto place = [&](uint32_t index) {
    const Variable& variable = module.shared_variables[index];
    kernel.shared_layout.push_back({index, align_up(end, variable.alignment)});
    end = kernel.shared_layout.back().offset + variable.size;
  };
  for (uint32_t index : used) {
    const Variable& variable = module.shared_variables[index];
    if (variable.linkage == Linkage::Extern) {
      dynamic.push_back(index);
      dynamic_alignment = std::max<uint64_t>({dynamic_alignment, variable.alignment, kDynamicSharedAlignment});
    } else if (variable.name == kReservedShared) {
      reserved.push_back(index);
    } else {
      place(index);
    }
  }
  kernel.declared_shared_bytes = end;
  std::ranges::for_each(reserved, place);
  kernel.static_shared_bytes = align_up(end, dynamic_alignment);
  for (uint32_t index : dynamic) kernel.shared_layout.push_back({index, kernel.static_shared_bytes});
}

}  // namespace

void lay_out_kernels(Module& module) {
  for (Function& kernel : module.functions) {
    if (!kernel.is_kernel) continue;
    lay_out_parameters(kernel);
    std::set<uint32_t> used;
    for (uint32_t index : reachable_functions(module, kernel)) {
      const Function& function = module.functions[index];
      used.insert(function.shared_uses.begin(), function.shared_uses.end());
      kernel.local_bytes += function.frame_bytes;
    }
    lay_out_shared(module, used, kernel);
  }
}

}  // namespace heddle::ptx
