// The sites of the modules that have run.
#pragma once

#include <map>
#include <memory>

#include "backend/cpu/cpu_module.h"
#include "check/footprint.h"
#include "check/model/site_table.h"
#include "check/objects.h"

namespace heddle::check {

/// An object, and what the running grid must record of a site's accesses to it.
struct Target {
  Object* object = nullptr;
  Footprint* footprint = nullptr;
  bool can_race = false;
};

struct CheckSite : SiteInfo {
  bool has(uint32_t some) const { return flags & some; }
  bool is_strong() const { return has(abi::kSiteAtomic | abi::kSiteVolatile); }

  SourcePlace place;
  Stamp stamp = 0;  ///< Its bits of a stamp, once it has made one.

  // The latest origin, while `generation` is the object table's.
  uint64_t generation = 0;
  uint64_t origin = 0;
  Target target;
};

struct CheckedModule {
  SiteTable table;
  std::vector<CheckSite> sites;
  std::map<std::string_view, const KernelFacts*> kernels;
};

class CheckedModules {
 public:
  /// Names the module's variables among `objects`.
  Result<CheckedModule*> load(const std::shared_ptr<cpu::CpuModule>& module, ObjectTable& objects);

  Stamp stamp_of(CheckSite& site) { return site.stamp ? site.stamp : number(site); }
  const CheckSite& of(Stamp stamp) const { return *numbered_[site_of(stamp)]; }

 private:
  struct Loaded {
    std::weak_ptr<cpu::CpuModule> module;
    CheckedModule* checked = nullptr;
  };

  Stamp number(CheckSite& site);

  std::map<const cpu::CpuModule*, Loaded> loaded_;
  std::map<std::string, CheckedModule> by_hash_;  ///< Of their PTX. Never freed, since findings point into them.
  std::vector<const CheckSite*> numbered_ = {nullptr};
};

/// `_ZZ6kernelPfE4tile` gives `tile`.
std::string variable_name(const std::string& symbol);

}  // namespace heddle::check
