#include <cstdio>
#include <filesystem>

#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "toolkit/programs.h"

namespace heddle::toolkit {
namespace {

void print_flags(const char* heading, std::string_view flags) {
  if (!flags.empty()) std::printf("\n%s:\n", heading);
  for (std::string word : nvcc::split_words(flags)) {
    if (word.ends_with('=')) word.replace(word.size() - 1, 1, " VALUE");
    if (size_t bar = word.find('|'); bar != std::string::npos) word.replace(bar, 1, ", -");
    std::printf("  --%s\n", word.c_str());
  }
}

Status run(const Program& program, const Arguments& arguments) {
  std::string name(program.name);
  std::string flags = "help|h version|V " + std::string(program.flags) + " " + std::string(program.ignored_flags);
  HEDDLE_ASSIGN(CommandLine line, CommandLine::parse(arguments, flags));
  if (line.has("version")) {
    std::fputs(nvcc::version_text(name, std::string(program.summary)).c_str(), stdout);
  } else if (line.has("help")) {
    std::printf("usage: %s %s\n", name.c_str(), std::string(program.usage).c_str());
    print_flags("Flags", program.flags);
    print_flags("Accepted, with no effect", program.ignored_flags);
  } else {
    return program.run(line);
  }
  return {};
}

}  // namespace
}  // namespace heddle::toolkit

int main(int argc, char** argv) {
  using namespace heddle::toolkit;
  std::string name = std::filesystem::path(argv[0]).filename();
  for (const Program* program : {&kBin2c, &kCuobjdump, &kFatbinary, &kNvlink, &kPtxas})
    if (program->name == name) return heddle::nvcc::exit_status(name.c_str(), run(*program, {argv + 1, argv + argc}));
  return heddle::nvcc::exit_status(
      name.c_str(), heddle::Status::error("run this as bin2c, cuobjdump, fatbinary, nvlink or ptxas, through a link"));
}
