// Code built with `--check` uses two variables directly, so the thin library holds them and shows them to the checker.
#include "abi/check_abi.h"
#include "linkage/connect.h"

namespace {

using heddle::linkage::find_entry;

const heddle::abi::HostSite* own_site() { return __heddle_check_site; }

}  // namespace

extern "C" {

thread_local const heddle::abi::HostSite* __heddle_check_site = nullptr;
uint64_t __heddle_check_range[2] = {};

void __heddle_check_module(uint32_t version, uint32_t flags, const heddle::abi::HostVariable* variables,
                           uint64_t count) {
  find_entry<decltype(__heddle_check_module)>("__heddle_check_module")(version, flags, variables, count);
  [[maybe_unused]] static const bool is_shown = [] {
    heddle::abi::CheckedCodeVariables own = {own_site, __heddle_check_range};
    __heddle_check_variables(&own);
    return true;
  }();
}

}  // extern "C"
