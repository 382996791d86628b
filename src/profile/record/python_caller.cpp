// A launch holds the runtime's lock and seldom Python's, so calling into Python here could deadlock. But `faulthandler`
// prints a thread's stack on a signal without that lock. The Python side says which signal, and into which file.
#include "profile/record/python_caller.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <sstream>

namespace heddle::profile {
namespace {

constexpr char kStackVariable[] = "HEDDLE_PROFILE_PYTHON_STACK";

bool is_users(std::string_view path) {
  constexpr std::string_view kOthers[] = {"/site-packages/", "/dist-packages/", "/lib/python3", "/share/heddle/python/",
                                          "/torchinductor_"};
  const char* generated = std::getenv("TORCHINDUCTOR_CACHE_DIR");
  return !path.starts_with('<') && !(generated && *generated && path.starts_with(generated)) &&
         std::ranges::none_of(kOthers, [&](std::string_view part) { return path.find(part) != path.npos; });
}

void append_utf8(std::string& text, uint32_t code) {
  int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += char(trailing ? (0xff80 >> trailing & 0xff) | code >> 6 * trailing : code);
  while (trailing-- > 0) text += char(0x80 | (code >> 6 * trailing & 0x3f));
}

/// `faulthandler` writes what is not ASCII as `\xe9`, `\u8f6c` or `\U0001f600`.
std::string unescaped(const std::string& path) {
  std::string text;
  for (size_t at = 0; at < path.size(); ++at) {
    size_t form = path[at] == '\\' ? std::string_view("xuU").find(path[at + 1]) : std::string_view::npos;
    if (form == std::string_view::npos) {
      text += path[at];
    } else {
      size_t digits = size_t{2} << form;
      append_utf8(text, std::strtoul(path.substr(at + 2, digits).c_str(), nullptr, 16));
      at += 1 + digits;
    }
  }
  return text;
}

std::string dump_stack(int signal, int file) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  std::string text(16384, '\0');
  if (lseek(file, 0, SEEK_SET) != 0 || std::raise(signal) != 0) return {};
  size_t written = std::clamp<off_t>(lseek(file, 0, SEEK_CUR), 0, off_t(text.size()));
  text.resize(std::max<ssize_t>(pread(file, text.data(), written, 0), 0));
  return text;
}

}  // namespace

std::optional<PythonCaller> python_caller() {
  const char* setting = std::getenv(kStackVariable);
  int process = 0, signal = 0, file = 0;
  ino_t inode = 0;
  if (!setting || !(std::istringstream(setting) >> process >> signal >> file >> inode) || process != getpid())
    return {};
  // After `exec`, the variable outlives the handler and its file.
  if (struct stat status{}; fstat(file, &status) != 0 || status.st_ino != inode) return {};
  std::istringstream frames(dump_stack(signal, file));
  constexpr std::string_view kBefore = "  File \"", kAfter = "\", line ";
  for (std::string frame; std::getline(frames, frame);) {
    size_t end = frame.rfind(kAfter);
    if (!frame.starts_with(kBefore) || end == frame.npos) continue;
    std::string path = unescaped(frame.substr(kBefore.size(), end - kBefore.size()));
    if (is_users(path)) return PythonCaller{path, uint32_t(std::strtoul(&frame[end + kAfter.size()], nullptr, 10))};
  }
  return {};
}

}  // namespace heddle::profile
