#include "nvcc/frontend_command.h"

#include "nvcc/flag_values.h"

namespace heddle::nvcc {
namespace {

constexpr std::string_view kAction = "--action=", kFlag = "--nvcc=";

}  // namespace

Arguments FrontendCommand::words(const std::filesystem::path& home) const {
  Arguments words = {home / "libexec/heddle/heddle-frontend", "-D__NVCC__", std::string(kAction) + action};
  for (size_t i = 0; i < flags.size(); ++i) {
    // They mean nothing to the front end, and sccache names another folder each time.
    std::string name = flags[i].substr(flags[i].starts_with("--"));
    if (name == "-keep-dir") ++i;
    if (is_one_of(name.substr(0, name.find('=')), {"-keep", "-keep-dir", "-dryrun"})) continue;
    words.push_back(std::string(kFlag) + flags[i]);
  }
  words.emplace_back("-c");
  append(words, inputs);
  append(words, {"-o", output});
  return words;
}

FrontendCommand FrontendCommand::parse(const Arguments& arguments) {
  FrontendCommand command{.output = "-"};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word.starts_with(kAction)) command.action = word.substr(kAction.size());
    if (word.starts_with(kFlag)) command.flags.push_back(word.substr(kFlag.size()));
    if (word == "-E") command.wants_cache_key = true;
    if (word == "-o" && i + 1 < arguments.size()) command.output = arguments[i + 1];
    if (!word.starts_with('-')) command.inputs.push_back(word);
    if (word == "-o" || word == "-x") ++i;
  }
  return command;
}

}  // namespace heddle::nvcc
