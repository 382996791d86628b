// A program that serves this one over a socket, and that this one's own code must not notice.
//
// It is no child: `wait` does not find it, and its end sends no SIGCHLD. It holds none of the client's files open, and
// gets none of the signals that a terminal or `kill(0, ...)` sends. It ends as soon as the client has gone.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "support/status.h"

namespace heddle::os {

/// A descriptor that the program around Heddle may close behind its back, and then get again for a file of its own.
class PrivateDescriptor {
 public:
  /// Takes a copy of `file`, above the standard streams and closed by `exec`.
  explicit PrivateDescriptor(int file);
  PrivateDescriptor(const PrivateDescriptor&) = delete;
  ~PrivateDescriptor();

  /// -1 if it is no longer what it was.
  int get() const;

 private:
  int number_;
  std::pair<dev_t, ino_t> identity_{};
};

/// The client's side.
class Server {
 public:
  /// `command` must call `become_server`.
  static Result<std::unique_ptr<Server>> start(const std::vector<std::string>& command);

  /// For os/channel.h.
  int socket() const { return socket_.get(); }
  /// What it has written on its standard error.
  std::string last_words() const;

 private:
  Server(int socket, int errors) : socket_(socket), errors_(errors) {}

  PrivateDescriptor socket_, errors_;
};

/// The server's side. Returns the socket, in a new process, while the caller's own ends.
/// Requires: the process has one thread.
Result<int> become_server();

}  // namespace heddle::os
