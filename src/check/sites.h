// The sites of the modules that have run.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "backend/cpu/cpu_module.h"
#include "check/model/site_table.h"
#include "check/objects.h"

namespace heddle::check {

struct CheckSite : SiteInfo {
  bool has(uint32_t some) const { return flags & some; }
  bool is_strong() const { return has(abi::kSiteAtomic | abi::kSiteVolatile); }

  Place place;
};

struct CheckedModule {
  /// The site of a stamp of the kernel that `near` is in.
  const CheckSite& site_of(Stamp stamp, const CheckSite& near) const;

  SiteTable table;
  std::vector<CheckSite> sites;
  std::vector<Call> calls;
  std::map<std::string_view, const KernelFacts*> kernels;
  std::set<std::string> kernels_to_run_in_order;  ///< A trial of each has failed.
  std::set<std::string> kernels_that_need_stamps;
};

class CheckedModules {
 public:
  /// Names the module's variables among `objects`.
  Result<CheckedModule*> load(const std::shared_ptr<cpu::CpuModule>& module, ObjectTable& objects);

 private:
  struct Loaded {
    std::weak_ptr<cpu::CpuModule> module;
    CheckedModule* checked = nullptr;
  };

  std::map<const cpu::CpuModule*, Loaded> loaded_;
  std::map<std::string, CheckedModule> by_hash_;  ///< Of their PTX. Never freed, since findings point into them.
};

/// `_ZZ6kernelPfE4tile` gives `tile`.
std::string variable_name(const std::string& symbol);

}  // namespace heddle::check
