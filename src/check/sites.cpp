#include "check/sites.h"

#include <cxxabi.h>

#include "check/model/ptx_sites.h"
#include "ptx/parser.h"
#include "support/hash.h"

namespace heddle::check {

std::string variable_name(const std::string& symbol) {
  std::string plain = symbol.substr(0, symbol.find_first_of(".$"));
  if (!plain.starts_with("_Z")) return plain;
  if (plain.size() < symbol.size() && plain.ends_with('_')) plain.pop_back();
  Zeros<char> demangled(__cxxabiv1::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr));
  std::string name = demangled ? demangled.get() : plain;
  size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

Result<CheckedModule*> CheckedModules::load(const std::shared_ptr<cpu::CpuModule>& module, ObjectTable& objects) {
  Loaded& loaded = loaded_[module.get()];
  if (!loaded.module.expired()) return loaded.checked;
  loaded = {module};
  const std::vector<ptx::Variable>& variables = module->declarations().variables;
  for (size_t index = 0; index < variables.size(); ++index)
    if (Object* object = objects.holding(module->addresses()[index]))
      object->name = variable_name(variables[index].name);

  const std::string& text = module->image()->ptx;
  std::string key = hash_bytes(text);
  if (auto known = by_hash_.find(key); known != by_hash_.end()) return loaded.checked = &known->second;
  HEDDLE_ASSIGN(SiteTable table, SiteTable::of(module->declarations()));
  if (!table.is_from_front_end || text.find(ptx::kMarkPragma) != std::string::npos) {
    HEDDLE_ASSIGN(ptx::Module code, ptx::parse(text));
    add_ptx_sites(code, table, ptx::find_inlined_calls(text));
  }
  CheckedModule& checked = by_hash_[key] = {std::move(table)};
  checked.calls.reserve(checked.table.calls.size());
  auto call_at = [&](uint32_t number) { return number ? &checked.calls[number - 1] : nullptr; };
  for (const InlinedCall& call : checked.table.calls)
    checked.calls.push_back({{checked.table.files[call.file], call.line, call.column}, call_at(call.call)});
  for (const SiteInfo& info : checked.table.sites) {
    CheckSite& site = checked.sites.emplace_back(CheckSite{info});
    if (info.line) site.place = {{checked.table.files[info.file], info.line, info.column}, call_at(info.call)};
  }
  for (const KernelFacts& kernel : checked.table.kernels) checked.kernels[kernel.symbol] = &kernel;
  return loaded.checked = &checked;
}

// A kernel's sites lie together, so of those with the stamp's bits it is the nearest.
const CheckSite& CheckedModule::site_of(Stamp stamp, const CheckSite& near) const {
  size_t number = check::site_of(stamp), span = kSiteMask + 1;
  while (number + span < sites.size() && number + span / 2 < size_t(&near - sites.data())) number += span;
  return sites[std::min(number, sites.size() - 1)];
}

}  // namespace heddle::check
