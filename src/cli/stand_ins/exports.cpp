#include "cli/stand_ins/exports.h"

#include <cstdio>

#include "profile/report/reports.h"
#include "profile/report/tables.h"

namespace heddle::cli {
namespace {

using profile::Profile;

constexpr std::pair<const char*, std::string (*)(const Profile&)> kFiles[] = {
    {".html", profile::html_page},
    {".json", profile::json_report},
    {".trace.json", profile::chrome_trace},
    {".times.txt", [](const Profile& profile) { return activity_table(profile).text(); }}};

std::string stem_of(std::string name) {
  for (std::string_view extension :
       {".ncu-rep", ".nsys-rep", ".qdrep", ".sqlite", ".nvvp", ".nvprof", ".prof", ".html"})
    if (name.ends_with(extension)) name.resize(name.size() - extension.size());
  return name;
}

}  // namespace

Result<Exports> Exports::plan(const std::string& name, bool may_overwrite) {
  Exports exports;
  exports.stem_ = stem_of(name);
  if (name.empty()) return exports;
  if (name.find('%') != name.npos) return Status::error("`%` in the name of a report is not supported: `" + name + "`");
  for (auto [extension, render] : kFiles) {
    std::string path = exports.stem_ + extension;
    if (std::error_code error; !may_overwrite && std::filesystem::exists(path, error))
      return Status::error("`" + path + "` exists; add `--force-overwrite` to replace it");
    HEDDLE_TRY(check_report_file(path));
  }
  return exports;
}

Status Exports::write(const Profile& profile) const {
  if (stem_.empty()) return {};
  for (auto [extension, render] : kFiles) HEDDLE_TRY(write_report(stem_ + extension, render(profile)));
  std::fprintf(stderr,
               "Heddle cannot write NVIDIA's formats. Open %s.html in a browser, or %s.trace.json in Perfetto; %s.json "
               "has every number.\n",
               stem_.c_str(), stem_.c_str(), stem_.c_str());
  return {};
}

std::string Exports::tables_of(const std::string& name) { return stem_of(name) + ".times.txt"; }

}  // namespace heddle::cli
