#include "check/model/site_table.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace heddle::check {

uint32_t SiteTable::add_file(std::string_view path) {
  uint32_t number = std::ranges::find(files, path) - files.begin();
  if (number == files.size()) files.emplace_back(path);
  return number;
}

uint32_t SiteTable::add_call(const InlinedCall& call) {
  auto [entry, is_new] = numbers_of_calls.try_emplace(call, calls.size() + 1);
  if (is_new) calls.push_back(call);
  return entry->second;
}

std::string SiteTable::to_text() const {
  std::ostringstream out;
  out << abi::kCheckVersion;
  for (const std::string& file : files) out << " F " << std::quoted(file);
  for (const SiteInfo& site : sites) {
    out << " S " << uint32_t(site.event);
    for (uint32_t field : {site.flags, site.bytes, site.alignment, site.detail, site.file, site.line, site.column})
      out << ' ' << field;
    if (site.call) out << " I " << site.call;
  }
  for (const InlinedCall& call : calls)
    out << " C " << call.file << ' ' << call.line << ' ' << call.column << ' ' << call.call;
  for (const KernelFacts& kernel : kernels) {
    out << " K " << kernel.symbol << ' ' << kernel.has_fences << ' ' << kernel.writes_anywhere;
    for (ParameterField field : kernel.written) out << " W " << field.parameter << ' ' << field.offset;
  }
  return out.str();
}

Result<SiteTable> SiteTable::of(const ptx::Module& module) {
  auto holder = std::ranges::find(module.variables, abi::kSiteTableVariable, &ptx::Variable::name);
  if (holder == module.variables.end()) return SiteTable();
  std::istringstream in{std::string(reinterpret_cast<const char*>(holder->initial.data()), holder->initial.size())};
  in.imbue(std::locale::classic());
  uint32_t version = 0;
  if (!(in >> version) || version < abi::kOldestCheckVersion || version > abi::kCheckVersion)
    return Status::error("some device code was built with `--check` by another version of Heddle; build it again");
  SiteTable table{.is_from_front_end = true};
  for (char tag = 0; in >> tag;) {
    if (tag == 'F') {
      in >> std::quoted(table.files.emplace_back());
    } else if (tag == 'S') {
      SiteInfo& site = table.sites.emplace_back();
      uint32_t event = 0;
      in >> event >> site.flags >> site.bytes >> site.alignment >> site.detail >> site.file >> site.line >> site.column;
      site.event = abi::CheckEvent(event);
    } else if (tag == 'I' && !table.sites.empty()) {
      in >> table.sites.back().call;
    } else if (tag == 'C') {
      InlinedCall& call = table.calls.emplace_back();
      in >> call.file >> call.line >> call.column >> call.call;
    } else if (tag == 'K') {
      KernelFacts& kernel = table.kernels.emplace_back();
      in >> kernel.symbol >> kernel.has_fences >> kernel.writes_anywhere;
    } else if (tag == 'W' && !table.kernels.empty()) {
      ParameterField& field = table.kernels.back().written.emplace_back();
      in >> field.parameter >> field.offset;
    }
  }
  return table;
}

}  // namespace heddle::check
