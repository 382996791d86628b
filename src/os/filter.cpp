#include "os/filter.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "os/memory.h"
#include "os/spawn.h"

namespace heddle {
namespace {

struct Ending {
  std::optional<int> status;  ///< A program that ignores SIGCHLD, or reaps every child itself, leaves none.
  std::string output, errors;
};

using os::spawn;
using os::wait_for;

Result<Ending> run_on_files(const std::vector<std::string>& command, std::string_view input) {
  HEDDLE_ASSIGN(MemoryFile source, MemoryFile::create(input));
  HEDDLE_ASSIGN(MemoryFile output, MemoryFile::create());
  HEDDLE_ASSIGN(MemoryFile errors, MemoryFile::create());
  HEDDLE_ASSIGN(pid_t child, spawn(command, {source.descriptor(), output.descriptor(), errors.descriptor()}));
  return Ending{wait_for(child), output.contents(), errors.contents()};
}

class Pipe {
 public:
  enum End : uint8_t { Reading, Writing };

  Pipe() { std::ignore = pipe2(ends_.data(), O_CLOEXEC); }
  Pipe(const Pipe&) = delete;
  ~Pipe() { shut(Reading), shut(Writing); }

  int operator[](End end) const { return ends_[end]; }
  void shut(End end) {
    if (ends_[end] >= 0) close(std::exchange(ends_[end], -1));
  }

  void read_some(std::string& bytes) {
    char buffer[1 << 14];
    ssize_t count = read(ends_[Reading], buffer, sizeof buffer);
    if (count > 0) bytes.append(buffer, count);
    if (count == 0 || (count < 0 && errno != EINTR)) shut(Reading);
  }

 private:
  std::array<int, 2> ends_{-1, -1};
};

Result<Ending> run_on_pipes(const std::vector<std::string>& command, std::string_view input) {
  using enum Pipe::End;
  Pipe source, output, errors;
  if (errors[Reading] < 0) return Status::error("running another program needs file descriptors; raise `ulimit -n`");
  HEDDLE_ASSIGN(pid_t child, spawn(command, {source[Reading], output[Writing], errors[Writing]}));
  // The reading end of the source stays open, so that a child which ends early raises no SIGPIPE.
  output.shut(Writing);
  errors.shut(Writing);
  fcntl(source[Writing], F_SETFL, O_NONBLOCK);
  Ending ending;
  while (output[Reading] >= 0 || errors[Reading] >= 0) {
    if (input.empty()) source.shut(Writing);
    pollfd ready[] = {{source[Writing], POLLOUT, 0}, {output[Reading], POLLIN, 0}, {errors[Reading], POLLIN, 0}};
    poll(ready, std::size(ready), -1);
    if (ready[0].revents) input.remove_prefix(std::max<ssize_t>(write(source[Writing], input.data(), input.size()), 0));
    if (ready[1].revents) output.read_some(ending.output);
    if (ready[2].revents) errors.read_some(ending.errors);
  }
  ending.status = wait_for(child);
  return ending;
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
  // Files are safer: a process that another thread forks meanwhile would hold a pipe open.
  HEDDLE_ASSIGN(Ending ending, os::file_size_limit() ? run_on_pipes(command, input) : run_on_files(command, input));
  std::string& message = ending.errors;
  if (ending.status ? *ending.status == 0 : message.empty() && !ending.output.empty()) return std::move(ending.output);
  int status = ending.status.value_or(0);
  while (message.ends_with('\n')) message.pop_back();
  if (WIFSIGNALED(status))
    message = "`" + command[0] + "` died: " + strsignal(WTERMSIG(status)) + (message.empty() ? "" : "\n" + message);
  return Status::error(message.empty() ? "`" + command[0] + "` failed" : message);
}

}  // namespace heddle
