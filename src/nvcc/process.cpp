#include "nvcc/process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>

namespace heddle::nvcc {
namespace {

std::atomic<pid_t> running_child = 0;
std::atomic<int> pending_signal = 0;

std::vector<char*> to_argv(const Arguments& arguments) {
  std::vector<char*> argv;
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  return argv;
}

Status cannot_run(const std::string& program, int error) {
  return Status::error("cannot run `" + program + "`: " + std::strerror(error));
}

}  // namespace

Status run_process(const Arguments& command) { return run_process(command[0], command); }

Status run_process(const std::string& path, const Arguments& command) {
  pid_t child = 0;
  if (int error = posix_spawnp(&child, path.c_str(), nullptr, nullptr, to_argv(command).data(), environ)) {
    return cannot_run(path, error);
  }
  running_child = child;
  if (pending_signal) kill(child, pending_signal);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return cannot_run(command[0], errno);
  }
  running_child = 0;
  if (WIFSIGNALED(status)) {
    return Status::error("`" + command[0] + "` ended with: " + strsignal(WTERMSIG(status)), 128 + WTERMSIG(status));
  }
  return WEXITSTATUS(status) ? Status::error("", WEXITSTATUS(status)) : Status();
}

void pass_on_signals() {
  auto pass_on = [](int signal) {
    pending_signal = signal;
    if (pid_t child = running_child) kill(child, signal);
  };
  for (int signal : {SIGTERM, SIGHUP})
    if (std::signal(signal, pass_on) == SIG_IGN) std::signal(signal, SIG_IGN);
}

Status replace_process(const std::string& path, const Arguments& arguments) {
  execv(path.c_str(), to_argv(arguments).data());
  return cannot_run(path, errno);
}

std::optional<std::string> find_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string candidate; std::getline(folders, candidate, ':');) {
    candidate += "/" + name;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

std::string shell_quote(const std::string& word) {
  auto is_plain = [](unsigned char c) { return std::isalnum(c) || std::strchr("_-+=/.,:@%", c); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

int exit_status(const char* program, const Status& status) {
  if (status.ok()) return 0;
  if (!status.message().empty()) std::fprintf(stderr, "%s: error: %s\n", program, status.message().c_str());
  return status.code() ? status.code() : 1;
}

}  // namespace heddle::nvcc
