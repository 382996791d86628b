#include "cli/stand_ins/tool_flags.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <sstream>

#include "nvcc/process.h"
#include "nvcc/toolkit.h"

namespace heddle::cli {
namespace {

constexpr int kUsageStatus = 2;

void print_help(const std::string& tool, std::span<const ToolFlag> known) {
  std::string text = "usage: " + tool + " [flags] PROGRAM [arguments]\n\n", others[2];
  for (const ToolFlag& flag : known) {
    std::string names = std::string(flag.short_name) + (flag.short_name.empty() ? "" : ", ") + std::string(flag.name);
    if (flag.treatment != ToolFlag::kRead) {
      others[flag.treatment == ToolFlag::kRefused] += " " + std::string(flag.name);
      continue;
    }
    names += " " + std::string(flag.value);
    names.resize(std::max<size_t>(names.size() + 1, 32), ' ');
    text += "  " + names + std::string(flag.note) + "\n";
  }
  std::printf("%s\nTaken, with no effect on a CPU:%s\n\nRefused:%s\n", text.c_str(), others[0].c_str(),
              others[1].c_str());
}

Status unknown(const std::string& tool, const std::string& flag) {
  return Status::error("Heddle's " + tool + " has no flag `" + flag + "`; try `" + tool + " --help`", kUsageStatus);
}

Status refused(const std::string& tool, const std::string& flag, std::string_view reason) {
  return Status::error("Heddle's " + tool + " does not support `" + flag + "`: " + std::string(reason), kUsageStatus);
}

Status require_program(const std::string& word) {
  if (access(word.c_str(), X_OK) == 0 || (word.find('/') == word.npos && nvcc::find_on_path(word))) return {};
  return Status::error("there is no program `" + word + "` to run", kUsageStatus);
}

}  // namespace

Result<ToolFlags> ToolFlags::parse(const std::string& tool, std::string_view about, std::span<const ToolFlag> known,
                                   const Arguments& arguments) {
  std::string banner = "This is Heddle's " + tool + ", not NVIDIA's: " + std::string(about) + "\n";
  ToolFlags flags;
  auto at = arguments.begin();
  for (; at != arguments.end() && at->starts_with('-') && *at != "--"; ++at) {
    std::string name = at->substr(0, at->find('='));
    if (name == "--help" || name == "-h" || name == "--version" || name == "-v" || name == "-V") {
      std::printf("%sHeddle %s\n", banner.c_str(), nvcc::heddle_version().c_str());
      if (name == "--help" || name == "-h") print_help(tool, known);
      return ToolFlags();
    }
    auto flag = std::ranges::find_if(known, [&](const ToolFlag& f) { return name == f.name || name == f.short_name; });
    if (flag == known.end()) return unknown(tool, name);
    if (flag->treatment == ToolFlag::kRefused) return refused(tool, name, flag->note);
    bool takes_next = !flag->value.empty() && name == *at;
    if (takes_next && ++at == arguments.end()) return Status::error("`" + name + "` needs a value", kUsageStatus);
    flags.values_[flag->name].push_back(takes_next ? *at : at->substr(std::min(name.size() + 1, at->size())));
  }
  if (flags.has("--query-metrics")) return flags;
  if (at != arguments.end() && *at == "--") ++at;
  if (at == arguments.end()) return Status::error("no program to run; try `" + tool + " ./program`", kUsageStatus);
  HEDDLE_TRY(require_program(*at));
  flags.command = {*at, "--"};
  flags.command.insert(flags.command.end(), at + 1, arguments.end());
  std::fputs(banner.c_str(), stderr);
  return flags;
}

std::string ToolFlags::value(std::string_view name, const std::string& otherwise) const {
  return has(name) ? values_.at(name).back() : otherwise;
}

Arguments ToolFlags::list(std::string_view name) const {
  Arguments items;
  for (const std::string& given : has(name) ? values_.at(name) : Arguments()) {
    std::istringstream text(given);
    for (std::string item; std::getline(text >> std::ws, item, ',');) items.push_back(item);
  }
  return items;
}

Result<uint64_t> ToolFlags::number(std::string_view name, uint64_t otherwise) const {
  std::string text = value(name, std::to_string(otherwise));
  uint64_t number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && *end == '\0') return number;
  return Status::error("`" + std::string(name) + "` takes a number, not `" + text + "`", kUsageStatus);
}

Result<std::string> ToolFlags::choice(std::string_view name, const Arguments& choices) const {
  std::string chosen = value(name, choices[0]), all;
  if (std::ranges::count(choices, chosen)) return chosen;
  for (const std::string& choice : choices) all += (all.empty() ? "" : ", ") + choice;
  return Status::error("`" + std::string(name) + " " + chosen + "` is not supported; choose from " + all, kUsageStatus);
}

}  // namespace heddle::cli
