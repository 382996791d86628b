#include "check/call_stacks.h"

#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "check/finding.h"
#include "check/model/library_paths.h"
#include "os/filter.h"
#include "os/loader.h"

namespace heddle::check {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFrames = 48;

_Unwind_Reason_Code add_frame(_Unwind_Context* frame, void* frames) {
  auto& stack = *static_cast<HostStack*>(frames);
  int is_interrupted = 0;
  // A return address lies just past its call, and perhaps on the next line.
  if (uintptr_t address = _Unwind_GetIPInfo(frame, &is_interrupted))
    stack.push_back(reinterpret_cast<const void*>(address - !is_interrupted));
  return stack.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const std::string& own_headers() {
  static const auto* folder = new std::string(
      os::file_holding(reinterpret_cast<const void*>(&add_frame)).lexically_normal().parent_path().parent_path() /
      "include/");
  return *folder;
}

/// The others hold none of the user's code, and some take seconds to read.
bool may_hold_user_code(const std::string& file) {
  constexpr std::string_view kOthers[] = {"/libheddle.", "/libc.so", "/libstdc++.", "/site-packages/", "/bin/python"};
  return !file.empty() && std::ranges::none_of(kOthers, [&](auto other) { return file.find(other) != file.npos; });
}

/// `addr2line` gives two lines for the function and for each that it is inlined in: a name, and `file:line`.
std::vector<SourcePlace> look_up(const void* address) {
  static auto* paths = new std::set<std::string>;
  std::string file = os::file_holding(address);
  if (!may_hold_user_code(file)) return {};
  Result<std::string> answer =
      run_filter({"addr2line", "-f", "-i", "-e", file, hexadecimal(os::address_in_file(address))}, "");
  std::istringstream text(answer.ok() ? *answer : "");
  std::vector<SourcePlace> lines;
  for (std::string function, place; std::getline(text, function) && std::getline(text, place);) {
    size_t colon = place.rfind(':');
    uint32_t line = 0;
    std::from_chars(place.data() + colon + 1, place.data() + place.size(), line);
    std::string path = fs::path(place.substr(0, colon)).lexically_normal();
    if (line == 0 || function.find("__device_stub__") != std::string::npos || is_library_path(path) ||
        path.starts_with(own_headers()) || access(path.c_str(), R_OK) != 0)
      continue;
    lines.push_back({*paths->insert(path).first, line});
  }
  return lines;
}

std::vector<SourcePlace> lines_of(const HostStack& stack) {
  static auto* known = new std::map<const void*, std::vector<SourcePlace>>;
  std::vector<SourcePlace> lines;
  for (const void* address : stack) {
    auto [entry, is_new] = known->try_emplace(address);
    if (is_new) entry->second = look_up(address);
    lines.insert(lines.end(), entry->second.begin(), entry->second.end());
  }
  auto repeats = [](const SourcePlace& a, const SourcePlace& b) { return a.is_on_line_of(b); };
  lines.erase(std::unique(lines.begin(), lines.end(), repeats), lines.end());
  return lines;
}

}  // namespace

const HostStack* capture_stack() {
  static auto* stacks = new std::set<HostStack>;
  HostStack stack;
  _Unwind_Backtrace(add_frame, &stack);
  return &*stacks->insert(std::move(stack)).first;
}

std::vector<SourcePlace> lines_of(const Place& place) {
  std::vector<SourcePlace> lines = place.stack ? lines_of(*place.stack) : std::vector<SourcePlace>();
  if (place.line == 0) return lines;
  // What checked code says of its own line is surer, and has a column.
  auto own = std::ranges::find_if(lines, [&](const SourcePlace& each) { return each.is_on_line_of(place); });
  if (own != lines.end()) {
    // Unless the call led into unchecked code, the frames inside it are wrappers, whose lines are their neighbours'.
    auto is_unchecked = [](const SourcePlace& each) {
      return std::ranges::any_of(std::array{".cpp", ".cc", ".cxx", ".c"},
                                 [&](auto end) { return each.file.ends_with(end); });
    };
    *own = place;
    if (std::none_of(lines.begin(), own, is_unchecked)) lines.erase(lines.begin(), own);
    return lines;
  }
  lines.assign(1, place);
  for (const Call* call = place.call; call; call = call->outer) lines.push_back(call->place);
  return lines;
}

}  // namespace heddle::check
