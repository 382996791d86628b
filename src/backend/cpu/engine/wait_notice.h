// Tells a person at a terminal what a long wait is for.
#pragma once

#include <chrono>
#include <string>

namespace heddle::cpu {

/// After two seconds it shows one line on standard error, if that is a terminal, and takes the line away at the end.
class WaitNotice {
 public:
  static constexpr std::chrono::milliseconds kTick{250};

  /// `activity` is such as "compiling kernel `k` for the CPU".
  explicit WaitNotice(std::string activity) : activity_(std::move(activity)) {}
  WaitNotice(const WaitNotice&) = delete;
  ~WaitNotice();

  /// To be called about every `kTick`.
  void tick();

 private:
  std::string activity_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool has_line_ = false;
};

}  // namespace heddle::cpu
