#include "runtime/error_log.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "os/threads.h"

namespace heddle::runtime {
namespace {

constexpr size_t kMostLines = 100;  // As NVIDIA's driver keeps.

std::string time_of_day() {
  auto now = std::chrono::system_clock::now();
  std::time_t seconds = std::chrono::system_clock::to_time_t(now);
  std::tm local{};
  localtime_r(&seconds, &local);
  char text[48];
  std::snprintf(text, sizeof text, "%02d:%02d:%02d.%03d", local.tm_hour, local.tm_min, local.tm_sec,
                int(now.time_since_epoch() / std::chrono::milliseconds(1) % 1000));
  return text;
}

FILE* open_log_file() {
  const char* name = std::getenv("CUDA_LOG_FILE");
  if (!name || !*name) return nullptr;
  if (std::string_view(name) == "stdout") return stdout;
  if (std::string_view(name) == "stderr") return stderr;
  FILE* file = std::fopen(name, "ae");
  if (!file) hint("CUDA_LOG_FILE names `" + std::string(name) + "`, which cannot be written");
  return file;
}

}  // namespace

ErrorLog& ErrorLog::get() {
  static auto* log = new ErrorLog;
  return *log;
}

void ErrorLog::add(Call& call, const char* function, const Status& failure) {
  const char* text = error_text(failure.code());
  std::string message = "[" + std::string(function) + "] " +
                        (!failure.message().empty() ? failure.message()
                         : text                     ? text
                                                    : "unknown error");
  lines.push_back("[" + time_of_day() + "][" + std::to_string(os::thread_id()) + "][CUDA][E]" + message + "\n");
  ++count;
  static FILE* const file = open_log_file();
  if (file) std::fputs(lines.back().c_str(), file), std::fflush(file);
  if (lines.size() > kMostLines) lines.pop_front();
  if (listeners.empty()) return;
  std::list<Listener> told = listeners;
  call.unlocked([&] {
    for (const Listener& listener : told)
      listener.callback(listener.data, cudaLogLevelError, message.data(), message.size());
  });
}

std::deque<std::string> ErrorLog::lines_from(cudaLogIterator first) const {
  size_t wanted = first <= count ? count - first : 0;
  std::deque<std::string> found(lines.end() - ptrdiff_t(std::min(wanted, lines.size())), lines.end());
  if (wanted > lines.size())
    found.push_front("[" + std::to_string(wanted - lines.size()) + " earlier lines were dropped]\n");
  return found;
}

}  // namespace heddle::runtime
