#include "compiler/command_line.h"

#include <charconv>
#include <initializer_list>

#include "abi/kernel_abi.h"

namespace heddle::compiler {
namespace {

template <class T>
Status choose(std::string_view value, std::initializer_list<std::pair<std::string_view, T>> choices, T& chosen) {
  std::string names;
  for (const auto& [name, choice] : choices) {
    if (name == value) {
      chosen = choice;
      return {};
    }
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  return Status::error("`" + std::string(value) + "` is not one of " + names);
}

Status parse_block(std::string_view text, std::array<uint32_t, 3>& block) {
  block = {1, 1, 1};
  const char* next = text.begin();
  uint64_t threads = 1;
  for (uint32_t& size : block) {
    auto [end, error] = std::from_chars(next, text.end(), size);
    threads *= size ? size : 1;
    if (error != std::errc() || threads > abi::kMaxBlockThreads) break;
    if (end == text.end()) return {};
    if (*end != ',') break;
    next = end + 1;
  }
  return Status::error("`" + std::string(text) + "` is not a block shape X[,Y[,Z]] of at most 1024 threads");
}

Status parse_abi_version(std::string_view text, uint32_t& version) {
  for (version = abi::kOldestKernelAbiVersion; version <= abi::kKernelAbiVersion; ++version)
    if (text == std::to_string(version)) return {};
  return Status::error(
      "the program's runtime and the kernel compiler are from different releases of Heddle; "
      "rebuild the program, or set HEDDLE_HOME to the release that built it");
}

Status parse_resume_point(std::string_view text, ResumePoint& point) {
  auto [comma, error] = std::from_chars(text.begin(), text.end(), point.fingerprint);
  if (error == std::errc() && comma != text.end() &&
      std::from_chars(comma + 1, text.end(), point.loop).ec == std::errc())
    return {};
  return Status::error("`" + std::string(text) + "` is not FINGERPRINT,LOOP");
}

}  // namespace

std::optional<std::string_view> flag_value(std::string_view argument, std::string_view prefix) {
  if (!argument.starts_with(prefix)) return std::nullopt;
  return argument.substr(prefix.size());
}

Status apply_flag(std::string_view argument, Options& options) {
  if (auto version = flag_value(argument, "--abi=")) return parse_abi_version(*version, options.abi_version);
  if (auto block = flag_value(argument, "--block=")) return parse_block(*block, options.block);
  if (auto isa = flag_value(argument, "--isa="))
    return choose(*isa, {{"sse4", Isa::Sse4}, {"avx2", Isa::Avx2}, {"avx512", Isa::Avx512}, {"neon", Isa::Neon}},
                  options.isa);
  if (auto scheduler = flag_value(argument, "--scheduler="))
    return choose(*scheduler,
                  {{"auto", SchedulerChoice::Automatic},
                   {"simd", SchedulerChoice::Simd},
                   {"coroutine", SchedulerChoice::Coroutine}},
                  options.scheduler);
  if (auto tier = flag_value(argument, "--tier="))
    return choose(*tier, {{"tuned", Tier::Tuned}, {"quick", Tier::Quick}, {"first", Tier::First}}, options.tier);
  if (auto point = flag_value(argument, "--resume=")) return parse_resume_point(*point, options.resume.emplace());
  if (auto kernel = flag_value(argument, "--kernel="))
    options.kernel = *kernel;
  else if (argument == "--later-avx512")
    options.has_later_avx512 = true;
  else if (argument == "--debug")
    options.debug = true;
  else if (argument == "--profile")
    options.profile = true;
  else if (argument == "--check")
    options.check = true;
  else
    return Status::error("unknown flag `" + std::string(argument) + "`");
  return {};
}

}  // namespace heddle::compiler
