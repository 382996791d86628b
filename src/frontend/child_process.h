// Runs the device pass beside the host pass. A process, since LLVM's options are global and differ between the two.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "frontend/clang_instance.h"

namespace heddle::frontend {

struct PassOutput {
  bool succeeded = false;
  std::string bytes;
  Messages messages;
};

class ChildProcess {
 public:
  /// Starts `work` in a copy of this process.
  explicit ChildProcess(const std::function<PassOutput()>& work);

  /// Waits for the output. A crash comes back as a failure with a message.
  PassOutput finish() const;

 private:
  pid_t child_ = -1;
  int pipe_ = -1;
};

}  // namespace heddle::frontend
