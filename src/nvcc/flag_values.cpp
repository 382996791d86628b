#include "nvcc/flag_values.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace heddle::nvcc {
namespace {

Status expected(const std::string& what) { return Status::error("expected " + what); }

bool is_in_nvidia_toolkit(const std::filesystem::path& directory) {
  std::error_code error;
  // The folders: include, include/cccl, lib64, lib64/stubs.
  if (exists(directory / "crt/host_config.h", error)) return true;
  if (exists(directory / "thrust", error) && exists(directory / "../crt/host_config.h", error)) return true;
  for (const char* mark : {"../nvvm/bin/cicc", "../../../nvvm/bin/cicc", "../../../../nvvm/bin/cicc"}) {
    bool has_cuda_library = exists(directory / "libcudart_static.a", error) || exists(directory / "libcuda.so", error);
    if (has_cuda_library && exists(directory / mark, error)) return true;
  }
  return false;
}

}  // namespace

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, value) != choices.end();
}

std::string without_characters(std::string text, std::string_view unwanted) {
  std::erase_if(text, [&](char c) { return unwanted.find(c) != std::string_view::npos; });
  return text;
}

Arguments split_list(std::string_view text) {
  Arguments parts(1);
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); i++) {
    char c = text[i];
    if (text.substr(i).starts_with("\\,")) {
      parts.back() += text[++i];
    } else if (c == ',' && depth == 0 && !quoted) {
      parts.emplace_back();
    } else {
      if (c == '"') quoted = !quoted;
      if (!quoted) depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
      parts.back() += c;
    }
  }
  std::erase(parts, "");
  return parts;
}

Status set_boolean(bool& option, const std::string& value) {
  if (!is_one_of(value, {"true", "false", "1", "0"})) return expected("true or false");
  option = value == "true" || value == "1";
  return {};
}

Status set_number(int& option, const std::string& value) {
  auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), option);
  return error == std::errc() && !*end && option >= 0 ? Status() : expected("a number");
}

Status set_language(Options& options, const std::string& value) {
  if (!is_one_of(value, {"cu", "c", "c++"})) return expected("cu, c or c++");
  options.forced_language = value == "cu" ? Language::Cuda : value == "c" ? Language::C : Language::Cxx;
  return {};
}

Status set_standard(Options& options, const std::string& value) {
  std::string year = value.starts_with("c++") ? value.substr(3) : value.starts_with("gnu++") ? value.substr(5) : "";
  if (!is_one_of(year, {"03", "11", "14", "17", "20", "23"})) return expected("c++11, c++14, c++17, c++20 or c++23");
  options.standard = year;
  return {};
}

Status set_default_stream(Options& options, const std::string& value) {
  if (!is_one_of(value, {"legacy", "null", "per-thread"})) return expected("legacy or per-thread");
  options.per_thread_stream = value == "per-thread";
  return {};
}

Status set_warning_as_error(Options& options, const std::string& value) {
  if (value == "all-warnings") {
    options.warnings_are_errors = true;
  } else if (value == "cross-execution-space-call") {
    options.cross_space_calls_are_errors = true;
  } else if (!is_one_of(value, {"default-stream-launch", "missing-launch-bounds", "ext-lambda-captures-this"})) {
    if (value.starts_with('-')) return expected("a kind of warning, such as all-warnings");
    options.host_flags.push_back("-Werror=" + value);
  }
  return {};
}

Status set_optimization(Options& options, const std::string& value) {
  int level = 0;
  if (!is_one_of(value, {"s", "z", "g", "fast"}) && !set_number(level, value).ok()) return expected("0, 1, 2 or 3");
  options.host_optimization = "-O" + (level > 3 ? "3" : value);
  return {};
}

Status set_fast_compile(Options& options, const std::string& value) {
  if (!is_one_of(value, {"0", "min", "mid", "max"})) return expected("0, min, mid or max");
  using enum FastCompile;
  options.fast_compile = value == "0" ? Off : value == "min" ? NoTextForGpus : LittleUnrolling;
  return {};
}

Status set_runtime(Options& options, const std::string& value) {
  if (!is_one_of(value, {"static", "shared", "none"})) return expected("static, shared or none");
  using enum RuntimeLinkage;
  options.runtime = value == "static" ? Static : value == "shared" ? Shared : None;
  return {};
}

Status check_machine(const std::string& value) {
  return value == "64" ? Status() : expected("64; give other -m flags to the host compiler with -Xcompiler");
}

void use_fast_math(Options& options) {
  options.fast_math = options.flush_denormals = options.fuse_multiply_add = true;
  options.precise_division = options.precise_square_root = false;
}

void add_host_flags(Options& options, const std::string& value) {
  for (const std::string& part : value.starts_with("-Wl,") ? Arguments{value} : split_list(value)) {
    for (const std::string& word : split_words(part)) {
      // Quotes around a whole list, as in \"-Wall,-fPIC\", hid its commas until now.
      bool is_quoted_list = word.find(",-") != std::string::npos && !word.starts_with("-Wl,") && part.starts_with('"');
      append(options.host_flags, is_quoted_list ? split_list(word) : Arguments{word});
    }
  }
}

void add_linker_flags(Options& options, const std::string& value) {
  for (const std::string& word : split_words(value)) {
    options.inputs.push_back({"-Xlinker", Language::LinkerInput});
    options.inputs.push_back({word, Language::LinkerInput});
  }
}

void add_directory(Arguments& directories, const std::string& value) {
  std::string directory = without_characters(value, "\"");
  // A distribution's toolkit shares /usr/include with everything else, and the compiler searches that anyway.
  if (!is_in_nvidia_toolkit(directory)) directories.push_back(directory);
}

}  // namespace heddle::nvcc
