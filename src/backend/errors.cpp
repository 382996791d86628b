#include "backend/errors.h"

#include <cxxabi.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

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

std::string quoted_name(std::string_view mangled) {
  std::string name(mangled);
  char* plain = name.starts_with("_Z") ? ::abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr;
  if (plain) {
    name = plain;
    std::free(plain);
    // Drop the parameter list, and the return type that a template has.
    size_t end = name.size();
    for (int depth = 0; end > 0 && (depth > 0 || end == name.size());) {
      char c = name[--end];
      depth += (c == ')') - (c == '(');
    }
    if (name[end] == '(') name.resize(end);
    if (name.starts_with("void ")) name.erase(0, 5);
  }
  return "`" + name + "`";
}

}  // namespace heddle
