#include "backend/cpu/engine/wait_notice.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <tuple>

namespace heddle::cpu {
namespace {

constexpr std::chrono::seconds kSilence{2};
constexpr char kClearLine[] = "\r\033[K";

/// Many threads may wait at once.
std::atomic<bool> line_is_taken = false;

/// Not through `stderr`, whose lock the program may hold.
void show(const std::string& text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

/// A job in the background of a shell keeps quiet.
bool has_terminal() {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp());
}

size_t columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

WaitNotice::~WaitNotice() {
  if (!has_line_) return;
  show(kClearLine);
  line_is_taken = false;
}

void WaitNotice::tick() {
  auto waited = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
  if (waited < kSilence || !has_terminal() || (!has_line_ && line_is_taken.exchange(true))) return;
  has_line_ = true;
  // A line that wraps could not be taken away.
  show(kClearLine + ("heddle: [" + std::to_string(waited.count()) + " s] " + activity_).substr(0, columns() - 1));
}

}  // namespace heddle::cpu
