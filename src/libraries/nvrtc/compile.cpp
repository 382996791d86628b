// The source and its headers are written to a temporary folder, under `#line` marks that keep their names in the log.
// Each name expression initialises a device variable, whose line in the PTX then gives the lowered name.
//
// NVIDIA's NVRTC has no standard headers, so programs define `int64_t` or `std::enable_if` for themselves, and here
// those are taken. A name that clashes so is given a prefix by a macro, and the program is compiled again. So it
// is where `-default-device` would make device code of a standard header, which is then included ahead of the program.

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "image/image.h"
#include "libraries/nvrtc/program.h"
#include "nvcc/frontend_command.h"
#include "nvcc/toolkit.h"
#include "os/filter.h"
#include "support/files.h"

namespace heddle::nvrtc {
namespace {

namespace fs = std::filesystem;

constexpr char kNameVariable[] = "__heddle_name_expression_";
constexpr std::string_view kOwnPrefix = "__heddle_own_";
/// Deep enough for headers named `../../x.h`.
constexpr char kSourceFolder[] = "1/2/3/4/5/6";

fs::path home() { return nvcc::home_of_library(kNameVariable); }

std::string with_name(const Source& source) {
  std::string mark = "#line 1 \"";
  for (char c : source.name) mark += c == '\n' ? " " : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return mark + "\"\n" + source.text.substr(source.text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

using Names = std::set<std::string>;

struct Repairs {
  Names clashing, host_headers;
};

std::string main_text(const Program& program, const Settings& settings, const Repairs& repairs) {
  std::string text = "#define __CUDACC_RTC__ 1\n#define __CUDACC_RTC_INT128__ 1\n";
  for (const std::string& header : repairs.host_headers) text.append("#include <").append(header).append(">\n");
  for (const std::string& name : repairs.clashing)
    text.append("#define ").append(name).append(" ").append(kOwnPrefix).append(name).append("\n");
  if (settings.functions_default_to_device) text += "#pragma clang force_cuda_host_device begin\n";
  text += with_name(program.source) + "\n\n";
  if (settings.functions_default_to_device) text += "#pragma clang force_cuda_host_device end\n";
  size_t index = 0;
  for (const auto& [expression, lowered] : program.lowered_names) {
    text += with_name({"name expression", "extern \"C\" { __device__ const void* " +
                                              (kNameVariable + std::to_string(index++)) + " = (const void*)(" +
                                              expression + "); }\n"});
  }
  return text;
}

Status write_inside(const fs::path& root, const std::string& name, const std::string& text) {
  fs::path path = (root / kSourceFolder / name).lexically_normal();
  if (!path.string().starts_with(root.lexically_normal().string() + "/"))
    return Status::error("the header `" + name + "` needs a relative name, with at most six `..`");
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  // Of two headers with one name, the first counts.
  return fs::exists(path, error) ? Status() : write_file_atomically(path, text);
}

/// Removes the line `.global ... variable = name;` or `... = generic(name);`, and gives the name.
std::string take_lowered_name(std::string& ptx, const std::string& variable) {
  size_t at = ptx.find(" " + variable + " = "), end = ptx.find(';', at);
  if (at == std::string::npos || end == std::string::npos) return {};
  size_t value = ptx.find('=', at) + 2, line = ptx.rfind('\n', at);
  std::string name = ptx.substr(value, end - value);
  ptx.erase(line, end + 1 - line);
  if (name.starts_with("generic(") && name.ends_with(')')) return name.substr(8, name.size() - 9);
  return name.find_first_of("+(") == std::string::npos && !std::isdigit(name[0]) ? name : "";
}

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

/// The identifier at `/file:line:column`, or nothing.
std::string name_at(const std::string& place) {
  size_t colon = place.rfind(':', place.rfind(':') - 1), line = 0, column = 0;
  if (!place.starts_with('/') || colon == std::string::npos) return {};
  char separator = 0;
  std::istringstream(place.substr(colon + 1)) >> line >> separator >> column;
  std::ifstream file(place.substr(0, colon));
  std::string text;
  while (line > 0 && std::getline(file, text)) --line;
  if (line > 0 || column - 1 >= text.size()) return {};
  auto start = text.begin() + ptrdiff_t(column - 1);
  return {start, std::find_if_not(start, text.end(), is_name_character)};
}

/// Adds the names that the log says a header had defined first, and tells whether any is new.
bool add_clashing_names(const std::string& log, Names& clashing) {
  size_t known = clashing.size();
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    size_t note = line.find(": note: previous de");
    if (std::string name = note == std::string::npos ? "" : name_at(line.substr(0, note)); !name.empty())
      clashing.insert(name);
  }
  return clashing.size() > known;
}

/// Adds the standard headers, such as `/usr/include/c++/12/sstream`, that the log has faults under.
bool add_host_headers(const std::string& log, Names& headers) {
  size_t known = headers.size();
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    fs::path file = line.substr(0, line.find(':'));
    bool leads_to_fault = line.starts_with("In file included from ") || line.find(": error: ") != std::string::npos;
    if (leads_to_fault && file.parent_path().parent_path().filename() == "c++") headers.insert(file.filename());
  }
  return headers.size() > known;
}

/// A mangled name counts the prefix in a length, and keeps it.
void restore_plain_names(std::string& ptx) {
  for (size_t at = 0; (at = ptx.find(kOwnPrefix, at + 1)) != std::string::npos;)
    if (!is_name_character(ptx[at - 1])) ptx.erase(at, kOwnPrefix.size());
}

Status run_frontend(Program& program, const Settings& settings, const Repairs& repairs) {
  HEDDLE_ASSIGN(TemporaryDirectory scratch, TemporaryDirectory::create());
  fs::path folder = scratch.path() / kSourceFolder, log = scratch.path() / "log";
  std::string source = "__heddle_program.cu";
  HEDDLE_TRY(write_inside(scratch.path(), source, main_text(program, settings, repairs)));
  for (const Source& header : program.headers) HEDDLE_TRY(write_inside(scratch.path(), header.name, with_name(header)));

  nvcc::FrontendCommand frontend{
      "ptx", {folder / source}, "-", {"-ptx", "-Xcompiler=-Wno-macro-redefined", "-I", folder}};
  fs::path source_folder = fs::path(program.source.name).parent_path();
  if (settings.searches_source_folder)
    nvcc::append(frontend.flags, {"-I", source_folder.empty() ? "." : source_folder});
  nvcc::append(frontend.flags, settings.flags);
  // The shell only keeps the warnings of a compilation that succeeds.
  nvcc::Arguments command = {"/bin/sh", "-c", R"(exec "$@" 2>"$0")", log};
  nvcc::append(command, frontend.words(home()));
  Result<std::string> ptx = run_filter(command, "");
  if (Result<std::string> messages = read_file(log); messages.ok()) program.log = *messages;
  if (!ptx.ok()) return Status::error(program.log.empty() ? ptx.status().message() : "");
  program.ptx = std::move(*ptx);
  restore_plain_names(program.ptx);

  size_t index = 0;
  for (auto& [expression, lowered] : program.lowered_names) {
    lowered = take_lowered_name(program.ptx, kNameVariable + std::to_string(index++));
    if (lowered.empty())
      return Status::error("`" + expression + "` is not a kernel, or the address of a device variable");
  }
  return {};
}

}  // namespace

nvrtcResult compile(Program& program, const Settings& settings) {
  Repairs repairs;
  Status status;
  do status = run_frontend(program, settings, repairs);
  while (!status.ok() &&
         ((settings.functions_default_to_device && add_host_headers(program.log, repairs.host_headers)) ||
          add_clashing_names(program.log, repairs.clashing)));
  if (!status.ok()) {
    if (!status.message().empty()) program.log += "nvrtc: error: " + status.message() + "\n";
    program.ptx.clear();
    return NVRTC_ERROR_COMPILATION;
  }
  if (settings.wants_cubin || settings.wants_lto_ir)
    (settings.wants_lto_ir ? program.lto_ir : program.cubin) =
        image::write_image(image::image_of_ptx(program.ptx, home(), settings.debug));
  program.has_compiled = true;
  return NVRTC_SUCCESS;
}

}  // namespace heddle::nvrtc
