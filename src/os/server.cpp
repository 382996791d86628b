#include "os/server.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "os/filter.h"
#include "os/process.h"
#include "os/spawn.h"
#include "os/threads.h"
#include "support/files.h"

namespace heddle::os {
namespace {

std::pair<dev_t, ino_t> identity_of(int file) {
  struct stat about = {};
  fstat(file, &about);
  return {about.st_dev, about.st_ino};
}

void close_inherited_files() {
  std::vector<int> numbers;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    numbers.push_back(std::stoi(entry.path().filename()));
  for (int number : numbers)
    if (number > STDERR_FILENO) close(number);
}

/// A server has no parent to learn how it ended.
void name_signal(int number) {
  for (const char* text : {"signal: ", static_cast<const char*>(strsignal(number)), "\n"})
    std::ignore = write(STDERR_FILENO, text, std::strlen(text));
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// In the middle of a long job too.
void end_with_client(void*) {
  for (pollfd socket{STDIN_FILENO, POLLRDHUP, 0}; poll(&socket, 1, -1) <= 0;) continue;
  _exit(0);
}

}  // namespace

PrivateDescriptor::PrivateDescriptor(int file)
    : number_(fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)), identity_(identity_of(number_)) {}

PrivateDescriptor::~PrivateDescriptor() {
  if (get() >= 0) close(number_);
}

int PrivateDescriptor::get() const { return identity_of(number_) == identity_ ? number_ : -1; }

Result<std::unique_ptr<Server>> Server::start(const std::vector<std::string>& command) {
  Status no_descriptors = Status::error("running another program needs file descriptors; raise `ulimit -n`");
  HEDDLE_ASSIGN(MemoryFile errors, MemoryFile::create());
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return no_descriptors;
  std::unique_ptr<Server> server(new Server(ends[0], errors.descriptor()));
  close(ends[0]);
  PrivateDescriptor far_end(ends[1]);
  close(ends[1]);
  if (server->socket() < 0 || far_end.get() < 0) return no_descriptors;
  HEDDLE_ASSIGN(pid_t child, spawn(command, {far_end.get(), errors.descriptor(), errors.descriptor()}));
  wait_for(child);  // If it has failed, the first exchange will.
  return server;
}

std::string Server::last_words() const {
  Result<std::string> text = read_file(descriptor_path(errors_.get()));
  if (!text.ok()) return "";
  while (text->ends_with('\n')) text->pop_back();
  return *text;
}

Result<int> become_server() {
  if (struct stat about = {}; fstat(STDIN_FILENO, &about) != 0 || !S_ISSOCK(about.st_mode))
    return Status::error("a server's standard input must be a socket");
  close_inherited_files();
  setpgid(0, 0);
  std::ignore = chdir("/");
  pid_t server = fork();
  if (server < 0) return Status::error(std::string("cannot start a process: ") + std::strerror(errno));
  if (server > 0) _exit(0);
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGXCPU}) std::signal(number, name_signal);
  start_thread("watch-client", end_with_client, nullptr);
  return STDIN_FILENO;
}

}  // namespace heddle::os
