#include "toolkit/command_line.h"

#include <algorithm>

namespace heddle::toolkit {
namespace {

struct Flag {
  std::string name;
  bool takes_value;
};

std::map<std::string, Flag> flags_by_spelling(std::string_view list) {
  std::map<std::string, Flag> flags;
  for (std::string word : nvcc::split_words(list)) {
    bool takes_value = word.ends_with('=');
    if (takes_value) word.pop_back();
    Flag flag{word.substr(0, word.find('|')), takes_value};
    flags[flag.name] = flags[word.substr(word.find('|') + 1)] = flag;
  }
  return flags;
}

}  // namespace

Result<CommandLine> CommandLine::parse(const Arguments& arguments, std::string_view list) {
  std::map<std::string, Flag> flags = flags_by_spelling(list);
  HEDDLE_ASSIGN(Arguments words, nvcc::with_option_files(arguments));
  CommandLine line;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word.size() < 2 || word[0] != '-') {
      line.inputs.push_back(word);
      continue;
    }
    std::string text = word.substr(word[1] == '-' ? 2 : 1);
    size_t value_at = std::min(text.find('='), text.size());
    auto flag = flags.find(text.substr(0, value_at++));
    // As in -O3 and -m64.
    if (auto letter = flags.find(text.substr(0, 1));
        flag == flags.end() && word[1] != '-' && letter != flags.end() && letter->second.takes_value) {
      flag = letter;
      value_at = 1;
    }
    if (flag == flags.end()) return Status::error("unknown flag `" + word + "`; `--help` lists the flags");
    bool takes_next = flag->second.takes_value && value_at > text.size();
    if (takes_next && ++i == words.size()) return Status::error("`" + word + "` needs a value");
    line.values_[flag->second.name].push_back(takes_next ? words[i] : text.substr(std::min(value_at, text.size())));
  }
  return line;
}

}  // namespace heddle::toolkit
