#include "os/filter.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include "os/memory.h"

namespace heddle {
namespace {

Result<pid_t> spawn(const std::vector<std::string>& command, std::initializer_list<int> standard_streams) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int stream = 0;
  for (int descriptor : standard_streams) posix_spawn_file_actions_adddup2(&actions, descriptor, stream++);

  // The caller may be any thread of any program, so the child must not inherit its treatment of signals.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error) return Status::error("cannot run `" + command[0] + "`: " + std::strerror(error));
  return child;
}

}  // namespace

Result<MemoryFile> MemoryFile::create(std::string_view bytes) {
  auto failure = [] { return Status::error(std::string("cannot make a file in memory: ") + std::strerror(errno)); };
  Result<int> created = os::create_memory_file(bytes.size());
  if (!created.ok()) return Status::error("running another program " + created.status().message());
  MemoryFile first(*created);
  // A program that has closed a standard stream would otherwise find this file in its place.
  MemoryFile file(fcntl(first.descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (file.descriptor_ < 0) return failure();
  for (size_t done = 0; done < bytes.size();) {
    ssize_t written = pwrite(file.descriptor_, bytes.data() + done, bytes.size() - done, done);
    if (written < 0 && errno != EINTR) return failure();
    if (written > 0) done += written;
  }
  return file;
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string MemoryFile::contents() const {
  std::string bytes;
  char buffer[1 << 14];
  ssize_t count = 0;
  while ((count = pread(descriptor_, buffer, sizeof buffer, bytes.size())) > 0) bytes.append(buffer, count);
  return bytes;
}

Result<std::string> run_filter(const std::vector<std::string>& command, std::string_view input) {
  HEDDLE_ASSIGN(MemoryFile source, MemoryFile::create(input));
  HEDDLE_ASSIGN(MemoryFile output, MemoryFile::create());
  HEDDLE_ASSIGN(MemoryFile errors, MemoryFile::create());
  HEDDLE_ASSIGN(pid_t child, spawn(command, {source.descriptor(), output.descriptor(), errors.descriptor()}));
  int status = 0;
  pid_t ended = 0;
  do ended = waitpid(child, &status, 0);
  while (ended < 0 && errno == EINTR);

  std::string result = output.contents();
  std::string message = errors.contents();
  // A program that ignores SIGCHLD, or reaps every child itself, leaves only the streams to judge by.
  if (ended == child ? status == 0 : message.empty() && !result.empty()) return result;
  while (message.ends_with('\n')) message.pop_back();
  if (WIFSIGNALED(status))
    message = "`" + command[0] + "` died: " + strsignal(WTERMSIG(status)) + (message.empty() ? "" : "\n" + message);
  return Status::error(message.empty() ? "`" + command[0] + "` failed" : message);
}

}  // namespace heddle
