// heddle: the command for people. Build systems use heddle-nvcc.
#include <cstdio>

#include "cli/commands.h"
#include "cli/stand_ins/stand_ins.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"

namespace heddle::cli {
namespace {

struct Command {
  const char* name;
  const char* arguments;
  const char* summary;
  Status (*perform)(const Arguments&);
  const char* options = "";
};

constexpr Command kCommands[] = {
    {"run", "[nvcc flags] FILE... [-- arguments]", "build a CUDA program, unless it is unchanged, and run it", run},
    {"check", "[--strict] [--sarif FILE] [--disable KINDS] [nvcc flags] FILE... [-- arguments]",
     "run a program on the CPU and report its bugs; FILE may also be a built program, or a command such as python",
     check_program},
    {"exec", "-- COMMAND [arguments]", "run a command, such as python, with Heddle as its CUDA driver", execute},
    {"profile", "[options] [nvcc flags] FILE... [-- arguments]",
     "run a CUDA program and estimate its kernels' time on a GPU", profile_program, kProfileOptions},
    {"devices", "", "list the devices that a program would see", list_devices},
    {"doctor", "", "say what this machine has, and what to do about what it lacks", doctor},
    {"env", "", "print shell settings that make Heddle the CUDA toolkit: eval \"$(heddle env)\"", print_environment},
    {"clangd", "[nvcc flags]", "print an editor configuration: heddle clangd > .clangd", print_clangd_configuration},
};

void print_usage(FILE* stream, const Command& command) {
  std::fprintf(stream, "  heddle %s %s\n      %s\n", command.name, command.arguments, command.summary);
}

void print_help(FILE* stream) {
  std::fprintf(stream, "Heddle runs CUDA programs on any CPU, and on an NVIDIA GPU where there is one.\n\nusage:\n");
  for (const Command& command : kCommands) print_usage(stream, command);
  std::fprintf(stream, "  heddle --version\n\nTo build without running, use heddle-nvcc as you would nvcc.\n");
}

bool asks_for_help(const std::string& argument) { return argument == "--help" || argument == "-h"; }

Status dispatch(const Arguments& arguments) {
  constexpr int kUsageStatus = 2;
  if (arguments.empty()) {
    print_help(stderr);
    return Status::error("", kUsageStatus);
  }
  const std::string& name = arguments[0];
  for (const Command& command : kCommands) {
    if (name != command.name) continue;
    if (arguments.size() == 1 || !asks_for_help(arguments[1]))
      return command.perform({arguments.begin() + 1, arguments.end()});
    std::printf("usage:\n");
    print_usage(stdout, command);
    std::fputs(command.options, stdout);
    return {};
  }
  if (asks_for_help(name) || name == "help") {
    print_help(stdout);
  } else if (name == "--version") {
    std::printf("Heddle %s (CUDA %d.%d)\n", nvcc::heddle_version().c_str(), nvcc::kCudaMajor, nvcc::kCudaMinor);
  } else {
    std::string advice = name.ends_with(".cu") ? "heddle run " + nvcc::shell_quote(name) : "heddle --help";
    return Status::error("unknown command `" + name + "`; try `" + advice + "`", kUsageStatus);
  }
  return {};
}

}  // namespace
}  // namespace heddle::cli

int main(int argc, char** argv) {
  std::string name = std::filesystem::path(argv[0]).filename();
  if (std::optional<heddle::Status> status = heddle::cli::stand_in_for(name, {argv + 1, argv + argc}))
    return heddle::nvcc::exit_status(name.c_str(), *status);
  return heddle::nvcc::exit_status("heddle", heddle::cli::dispatch({argv + 1, argv + argc}));
}
