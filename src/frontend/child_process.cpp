// The child writes each message and a NUL, one more NUL, and the bytes. Its exit status says whether it succeeded.
#include "frontend/child_process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include "os/process.h"

namespace heddle::frontend {

ChildProcess::ChildProcess(const std::function<PassOutput()>& work) {
  int ends[2];
  if (pipe(ends) != 0) return;
  child_ = fork();
  pipe_ = ends[0];
  if (child_ != 0) {
    close(ends[1]);
    return;
  }
  os::die_with_parent();
  PassOutput output = work();
  std::string text;
  for (const std::string& message : output.messages) text += message + '\0';
  text += '\0' + output.bytes;
  FILE* stream = fdopen(ends[1], "w");
  bool sent = stream && std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fclose(stream) == 0;
  _exit(sent && output.succeeded ? 0 : 1);
}

PassOutput ChildProcess::finish() const {
  if (child_ < 0) return {false, "", {"heddle-nvcc: error: cannot start a process for the device pass\n"}};
  std::string text;
  char buffer[1 << 16];
  for (ssize_t count = 0; (count = read(pipe_, buffer, sizeof buffer)) > 0;) text.append(buffer, count);
  close(pipe_);
  int status = 0;
  waitpid(child_, &status, 0);
  if (WIFSIGNALED(status)) {
    return {false,
            "",
            {std::string("heddle-nvcc: error: the device pass ended with: ") + strsignal(WTERMSIG(status)) + "\n"}};
  }
  PassOutput output = {.succeeded = WEXITSTATUS(status) == 0};
  size_t next = 0;
  for (; next < text.size() && text[next]; next += output.messages.back().size() + 1) {
    output.messages.emplace_back(text.c_str() + next);
  }
  if (next < text.size()) output.bytes = text.substr(next + 1);
  return output;
}

}  // namespace heddle::frontend
