// The calls that read the log of failures.
#include <cstring>
#include <fstream>

#include "runtime/calls/calls.h"
#include "runtime/error_log.h"

namespace heddle::runtime::calls {

Status LogsRegisterCallback(Call&, cudaLogsCallback_t callbackFunc, void* userData,
                            cudaLogsCallbackHandle* callback_out) {
  HEDDLE_TRY(require(callbackFunc));
  ErrorLog::Listener& added = ErrorLog::get().listeners.emplace_back(callbackFunc, userData);
  if (callback_out) *callback_out = reinterpret_cast<cudaLogsCallbackHandle>(&added);
  return {};
}

Status LogsUnregisterCallback(Call&, cudaLogsCallbackHandle callback) {
  return require(ErrorLog::get().listeners.remove_if(
      [&](const ErrorLog::Listener& listener) { return address_of(&listener) == address_of(callback); }));
}

Status LogsCurrent(Call&, cudaLogIterator* iterator_out, unsigned flags) {
  HEDDLE_TRY(require(!flags));
  return store(iterator_out, ErrorLog::get().count);
}

Status LogsDumpToFile(Call&, cudaLogIterator* iterator, const char* pathToFile, unsigned flags) {
  HEDDLE_TRY(require(pathToFile && !flags));
  std::ofstream file(pathToFile);
  for (const std::string& line : ErrorLog::get().lines_from(iterator ? *iterator : 0)) file << line;
  if (!file.flush())
    return refuse(cudaErrorInvalidValue, "the log cannot be written to `" + std::string(pathToFile) + "`");
  if (iterator) *iterator = ErrorLog::get().count;
  return {};
}

/// A small buffer gets the newest lines.
Status LogsDumpToMemory(Call&, cudaLogIterator* iterator, char* buffer, size_t* size, unsigned flags) {
  HEDDLE_TRY(require(buffer && size && *size && !flags));
  std::deque<std::string> lines = ErrorLog::get().lines_from(iterator ? *iterator : 0);
  std::string text;
  for (; !lines.empty() && text.size() + lines.back().size() < *size; lines.pop_back()) text.insert(0, lines.back());
  std::memcpy(buffer, text.c_str(), text.size() + 1);
  *size = text.size();
  HEDDLE_TRY(require(lines.empty() || !text.empty()));
  if (iterator) *iterator = ErrorLog::get().count;
  return {};
}

}  // namespace heddle::runtime::calls
