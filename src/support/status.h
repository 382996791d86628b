// How bad input is reported. A broken invariant asserts instead.
#pragma once

#include <cassert>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace heddle {

/// Success, or a message that says what went wrong and where. Success costs no allocation.
class [[nodiscard]] Status {
 public:
  Status() = default;

  /// `code` is for callers that map failures onto an API's error codes.
  static Status error(std::string message, int code = 0) {
    Status status;
    status.failure_ = std::make_shared<const Failure>(Failure{std::move(message), code});
    return status;
  }

  bool ok() const { return !failure_; }
  int code() const { return failure_ ? failure_->code : 0; }
  std::string message() const { return failure_ ? failure_->message : std::string(); }

 private:
  struct Failure {
    std::string message;
    int code;
  };
  std::shared_ptr<const Failure> failure_;
};

/// A value, or the reason why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Status status) : status_(std::move(status)) { assert(!status_.ok() && "a successful Result needs a value"); }

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace heddle

/// Returns a failed Status to the caller.
#define HEDDLE_TRY(expression)                                                                    \
  do {                                                                                            \
    if (::heddle::Status heddle_status = (expression); !heddle_status.ok()) return heddle_status; \
  } while (0)

/// `HEDDLE_ASSIGN(auto text, read_file(path));` unwraps a Result, or returns its Status to the caller.
#define HEDDLE_ASSIGN(target, expression) HEDDLE_ASSIGN_VIA(HEDDLE_JOIN(heddle_result_, __LINE__), target, expression)
#define HEDDLE_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                         \
  if (!result.ok()) return result.status();           \
  target = std::move(*result)
#define HEDDLE_JOIN(a, b) HEDDLE_JOIN_EXPANDED(a, b)
#define HEDDLE_JOIN_EXPANDED(a, b) a##b
