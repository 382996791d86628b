#include "nvcc/options.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "nvcc/flag_values.h"
#include "nvcc/targets.h"
#include "support/files.h"

namespace heddle::nvcc {
namespace {

constexpr int kMaxOptionFileDepth = 16;

enum class Arity : uint8_t { Switch, Value, List };

struct Flag {
  std::string_view long_name;
  std::string_view short_name;
  Arity arity;
  Status (*apply)(Options&, const std::string&);
  std::string_view help;  ///< Empty if the flag is ignored or refused.
};

#define FLAG(long_name, short_name, arity, help, ...)                                 \
  {long_name, short_name, Arity::arity,                                               \
   []([[maybe_unused]] Options& o, [[maybe_unused]] const std::string& v) -> Status { \
     __VA_ARGS__;                                                                     \
     return {};                                                                       \
   },                                                                                 \
   help},
#define SWITCH(long_name, short_name, effect, help) FLAG(long_name, short_name, Switch, help, effect)
#define VALUE(long_name, short_name, effect, help) FLAG(long_name, short_name, Value, help, effect)

#define LIST(long_name, short_name, effect, help) FLAG(long_name, short_name, List, help, effect)
#define IGNORED_SWITCH(long_name, short_name) FLAG(long_name, short_name, Switch, "", )
#define IGNORED_VALUE(long_name, short_name) FLAG(long_name, short_name, Value, "", )
#define REFUSED(long_name, short_name, reason) FLAG(long_name, short_name, Switch, "", return Status::error(reason))
constexpr Flag kFlags[] = {
#include "nvcc/flags.def"
};

/// A flag, and its value if that is part of the same argument.
struct Match {
  const Flag* flag = nullptr;
  std::optional<std::string> value;
};

const Flag* find_flag(std::string_view name) {
  const Flag* flag =
      std::ranges::find_if(kFlags, [&](const Flag& f) { return name == f.long_name || name == f.short_name; });
  return flag == std::end(kFlags) ? nullptr : flag;
}

Match match_flag(const std::string& argument) {
  bool two_dashes = argument.starts_with("--");
  std::string text = argument.substr(two_dashes ? 2 : 1);
  if (text == "O") return {find_flag(text), "1"};
  size_t equals = text.find('=');
  if (const Flag* flag = find_flag(text.substr(0, equals))) {
    if (equals == std::string::npos) return {flag, std::nullopt};
    if (flag->arity != Arity::Switch) return {flag, text.substr(equals + 1)};
  }
  if (two_dashes || text.empty()) return {};
  if (text.starts_with("isystem")) return {find_flag("isystem"), text.substr(7)};
  // Only these letters take a joined value; `-march=native` and `-time-report` are other flags altogether.
  bool takes_text = std::string_view("DUILlOox").find(text[0]) != std::string_view::npos;
  bool takes_number = (text[0] == 'm' || text[0] == 't') && std::isdigit(static_cast<unsigned char>(text[1]));
  if (takes_text || takes_number) return {find_flag(text.substr(0, 1)), text.substr(1)};
  return {};
}

Status expand_option_files(const Arguments& arguments, Arguments& expanded, int depth) {
  for (size_t i = 0; i < arguments.size(); i++) {
    const std::string& argument = arguments[i];
    Match match = argument.starts_with('-') ? match_flag(argument) : Match{};
    bool takes_next = match.flag && match.flag->arity != Arity::Switch && !match.value && i + 1 < arguments.size();
    if (takes_next) match.value = arguments[++i];
    Arguments files;
    if (argument.starts_with('@')) {
      files = {argument.substr(1)};
    } else if (match.flag && match.flag->short_name == "optf" && match.value) {
      files = split_list(*match.value);
    } else {
      expanded.push_back(argument);
      if (takes_next) expanded.push_back(arguments[i]);
    }
    for (const std::string& file : files) {
      if (depth == kMaxOptionFileDepth)
        return Status::error("option files nest too deeply; does `" + file + "` name itself?");
      HEDDLE_ASSIGN(std::string text, read_file(file));
      if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
      HEDDLE_TRY(expand_option_files(split_words(text), expanded, depth + 1));
    }
  }
  return {};
}

Language language_of(const std::string& path) {
  // Not `path::extension`: build scripts probe the host compiler with a file called `.c`.
  std::string extension = path.substr(std::min(path.rfind('.'), path.size()));
  if (extension == ".cu") return Language::Cuda;
  if (extension == ".c" || extension == ".s" || extension == ".S") return Language::C;
  if (extension == ".ptx") return Language::Ptx;
  for (const char* cxx : {".cpp", ".cc", ".cxx", ".c++", ".C", ".ii"}) {
    if (extension == cxx) return Language::Cxx;
  }
  return Language::LinkerInput;
}

bool is_object_or_library(const std::string& path) {
  std::filesystem::path file = std::filesystem::path(path).filename();
  for (const char* extension : {".o", ".obj", ".a", ".lib", ".so", ".lo"}) {
    if (file.extension() == extension) return true;
  }
  return file.string().find(".so.") != std::string::npos;
}

/// `files` are the places in `options.inputs` of the arguments that name files.
Status assign_languages(Options& options, const std::vector<size_t>& files) {
  for (size_t place : files) {
    Input& input = options.inputs[place];
    if (is_object_or_library(input.path)) continue;
    input.language = options.forced_language.value_or(language_of(input.path));
    if (input.language == Language::LinkerInput && !options.verbose) {
      return Status::error("cannot tell what kind of file `" + input.path + "` is; name it .cu, or give -x cu");
    }
  }
  return {};
}

Status apply(const Flag& flag, const std::string& value, Options& options) {
  for (const std::string& part : flag.arity == Arity::List ? split_list(value) : Arguments{value}) {
    HEDDLE_TRY(flag.apply(options, part));
  }
  return {};
}

}  // namespace

bool Options::uses_openmp() const {
  return std::ranges::any_of(host_flags,
                             [](const auto& flag) { return flag == "-fopenmp" || flag.starts_with("-fopenmp="); }) ||
         std::ranges::any_of(inputs,
                             [](const Input& input) { return input.path == "-lgomp" || input.path == "-lomp"; });
}

Arguments with_environment_flags(const Arguments& arguments) {
  auto flags_in = [](const char* variable) { return split_words(std::getenv(variable) ? std::getenv(variable) : ""); };
  Arguments all = flags_in("NVCC_PREPEND_FLAGS");
  append(all, arguments);
  append(all, flags_in("NVCC_APPEND_FLAGS"));
  return all;
}

Result<Arguments> with_option_files(const Arguments& arguments) {
  Arguments expanded;
  HEDDLE_TRY(expand_option_files(arguments, expanded, 0));
  return expanded;
}

Result<Options> parse_options(const Arguments& command_line) {
  Options options;
  HEDDLE_ASSIGN(options.flags, with_option_files(command_line));
  const Arguments& arguments = options.flags;
  std::vector<size_t> files;
  std::string first_unknown;
  for (size_t i = 0; i < arguments.size(); i++) {
    const std::string& argument = arguments[i];
    if (argument.empty()) continue;
    if (!argument.starts_with('-')) {
      files.push_back(options.inputs.size());
      options.inputs.push_back({argument, Language::LinkerInput});
      continue;
    }
    auto [flag, value] = match_flag(argument);
    if (!flag) {
      if (first_unknown.empty()) first_unknown = argument;
      if (argument.starts_with("-Wl,")) {
        options.inputs.push_back({argument, Language::LinkerInput});
      } else {
        options.host_flags.push_back(argument);
      }
      continue;
    }
    if (flag->arity != Arity::Switch && !value) {
      if (++i == arguments.size()) return Status::error("`" + argument + "` needs a value");
      value = arguments[i];
    }
    if (Status status = apply(*flag, value.value_or(""), options); !status.ok()) {
      std::string name = "-" + std::string(flag->short_name);
      return Status::error("`" + (value ? name + " " + *value : name) + "`: " + status.message());
    }
  }
  if (!first_unknown.empty() && !options.forward_unknown) {
    return Status::error("unknown flag `" + first_unknown + "`; if it is the host compiler's, write `-Xcompiler " +
                         first_unknown + "`");
  }
  HEDDLE_TRY(assign_languages(options, files));
  HEDDLE_TRY(settle_targets(options));
  return options;
}

std::string describe_flags() {
  constexpr size_t kHelpColumn = 44;
  std::string text;
  std::string ignored;
  for (const Flag& flag : kFlags) {
    std::string line = "-" + std::string(flag.short_name);
    if (flag.help.empty()) {
      Options unused;
      if (flag.apply(unused, "").ok()) ignored += (ignored.size() - ignored.rfind('\n') > 80 ? "\n  " : " ") + line;
      continue;
    }
    if (flag.long_name != flag.short_name) line += ", --" + std::string(flag.long_name);
    if (flag.arity != Arity::Switch) line += flag.arity == Arity::List ? " X,..." : " X";
    line.resize(std::max(line.size() + 2, kHelpColumn), ' ');
    text += "  " + line + std::string(flag.help) + "\n";
  }
  return text + "\nAccepted, with no effect:\n " + ignored + "\n";
}

Arguments split_words(std::string_view text) {
  Arguments words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); i++) {
    char c = text[i];
    if (!quote && std::isspace(static_cast<unsigned char>(c))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    // A backslash stays before a comma, for split_list.
    if (c == '\\' && quote != '\'' && i + 1 < text.size() && text[i + 1] != ',') {
      words.back() += text[++i];
    } else if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? '\0' : c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace heddle::nvcc
