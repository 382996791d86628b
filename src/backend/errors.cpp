#include "backend/errors.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "support/demangle.h"

namespace heddle {
namespace {

struct ErrorRow {
  int code;
  const char* name;
  const char* text;
};

constexpr ErrorRow kErrors[] = {
#define __HEDDLE_ERROR(name, driver_name, value, text) {value, #name, text},
#define __HEDDLE_RUNTIME_ERROR(name, value, text) {value, #name, text},
#include <heddle/errors.def>
};

ErrorRow error_row(int code) {
  for (const ErrorRow& row : kErrors)
    if (row.code == code) return row;
  return {};
}

}  // namespace

const char* error_name(int code) { return error_row(code).name; }
const char* error_text(int code) { return error_row(code).text; }

Status fail(cudaError_t code) { return Status::error({}, code); }

Status refuse(cudaError_t code, const std::string& reason) {
  hint(reason);
  return Status::error(reason, code);
}

bool hints_are_on() {
  const char* quiet = std::getenv("HEDDLE_QUIET");
  return !quiet || !*quiet || std::string_view(quiet) == "0";
}

void hint(const std::string& text) {
  static std::atomic<size_t> previous{0};
  size_t digest = std::hash<std::string>{}(text);
  if (previous.exchange(digest) != digest && hints_are_on()) std::fprintf(stderr, "heddle: %s\n", text.c_str());
}

std::string quoted_name(std::string_view mangled) { return "`" + short_function_name(std::string(mangled)) + "`"; }

}  // namespace heddle
