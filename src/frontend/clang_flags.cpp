#include "frontend/clang_flags.h"

#include <algorithm>

#include "nvcc/host_toolchain.h"
#include "nvcc/toolkit.h"
#include "support/hash.h"

namespace heddle::frontend {
namespace {

using nvcc::append;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// Standard headers and Heddle's are configured only by such names. The program's own macros follow the prelude.
bool configures_prelude(std::string_view macro_flag) {
  return starts_with_any(macro_flag.substr(2), {"_", "NDEBUG", "CU", "HEDDLE"});
}

/// nvcc preprocesses device code with the host compiler, so the flags that shape the language reach both sides.
bool reaches_device_code(std::string_view flag) {
  return starts_with_any(flag, {"-D",
                                "-U",
                                "-I",
                                "-i",
                                "-Wno-",
                                "-Wp,",
                                "-w",
                                "-m",
                                "--sysroot",
                                "--gcc-",
                                "-stdlib",
                                "-pthread",
                                "-fno-exceptions",
                                "-fno-rtti",
                                "-fsigned-char",
                                "-funsigned-char",
                                "-ftemplate-",
                                "-fconstexpr-",
                                "-fms-extensions",
                                "-fshort-",
                                "-fpack-struct",
                                "-fchar8_t",
                                "-fno-char8_t",
                                "-fdiagnostics-",
                                "-ffile-prefix-map",
                                "-fmacro-prefix-map"});
}

void add_host_compiler_flags(const Options& options, Side side, ClangFlags& flags) {
  Arguments* destination = nullptr;  // A flag's separate value follows it.
  for (const std::string& flag : options.host_flags) {
    if (flag.starts_with('-')) {
      bool is_macro = starts_with_any(flag, {"-D", "-U"}) && flag.size() > 2;
      bool for_file = starts_with_any(flag, {"-W", "-w", "-g", "-I", "-i", "-fPIC", "-fpic", "-fdiagnostics-"}) ||
                      (is_macro && !configures_prelude(flag));
      destination = side == Side::Device && !reaches_device_code(flag) ? nullptr
                    : for_file                                         ? &flags.file
                                                                       : &flags.language;
    }
    if (!destination || flag == "-export-dynamic") continue;  // That one is for the linker.
    destination->push_back(flag);
    // In C++, g++ leaves changes of sign to a flag of their own.
    if ((flag == "-Wconversion" || flag == "-Werror=conversion") &&
        !std::ranges::count(options.host_flags, "-Wsign-conversion"))
      destination->emplace_back("-Wno-sign-conversion");
  }
}

void add_device_flags(const Options& options, ClangFlags& flags) {
  append(flags.language, {"--cuda-device-only", options.device_debug ? "-O0" : "-O3",
                          options.fuse_multiply_add ? "-ffp-contract=fast-honor-pragmas" : "-ffp-contract=off",
                          // Keeps the builtins in <cmath> as calls, which the device library defines.
                          "-fmath-errno"});
  // nvcc's optimizer leaves these alone, and programs depend on it: punned types, a missing `return`, a loop that
  // only waits, and an unset value that is passed to a shuffle.
  append(flags.language, {"-fno-strict-aliasing", "-fno-strict-return", "-fno-finite-loops", "-Xclang",
                          "-no-enable-noundef-analysis", "-Xclang", "-disable-O0-optnone"});
  // A product or quotient of std::complex would call the host compiler's library.
  flags.language.emplace_back("-fcomplex-arithmetic=improved");
  std::string arch = std::to_string(options.target.capability * 10);
  if (options.target.features != image::Features::Common)
    flags.language.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + arch);
  if (options.target.features == image::Features::Specific)
    flags.language.push_back("-D__CUDA_ARCH_SPECIFIC__=" + arch);
  if (options.tool == "check" && options.target.capability < 80)
    flags.language.emplace_back("-D__HEDDLE_CHECKS_COPIES__");
  if (options.uses_openmp()) flags.file.emplace_back("-D_OPENMP=201511");
  if (options.device_debug && options.tool.empty()) {
    append(flags.file, {"-g", "-fstandalone-debug"});  // See debug_variables.h.
  } else if (options.tool == "check" || options.device_debug || options.line_info) {
    flags.file.emplace_back("-gline-directives-only");
  }
}

}  // namespace

ClangFlags clang_flags(const Options& options, Side side, const std::string& source) {
  ClangFlags flags;
  if (side == Side::Host) {
    append(flags.language, {"--cuda-host-only", "-fPIC", "-fno-semantic-interposition", "-fno-strict-return"});
    // As g++ does, fuse a product and a sum only where the CPU has the instruction, and never while folding constants.
    flags.language.emplace_back("-ffp-contract=fast-honor-pragmas");
    if (!options.host_optimization.empty() && options.host_optimization != "-O0") {
      flags.language.push_back(options.host_optimization);
    }
    // Host code that checks a kernel overflows as the kernel does, and g++ seldom takes advantage where clang would.
    auto sanitizes = [](const std::string& flag) { return flag.starts_with("-fsanitize"); };
    if (std::ranges::none_of(options.host_flags, sanitizes)) flags.language.emplace_back("-fwrapv");
    if (options.tool == "check") flags.file.emplace_back("-gline-tables-only");
    if (options.host_debug) flags.file.emplace_back("-g");
  } else {
    add_device_flags(options, flags);
  }
  append(flags.language, nvcc::host_header_flags(options));
  add_host_compiler_flags(options, side, flags);
  // After the user's -Wall, which would turn on again what the dialect allows.
  for (const std::string& flag : nvcc::clang_cuda_flags(options)) {
    (flag.starts_with("-W") ? flags.file : flags.language).push_back(flag);
  }
  if (options.relocatable) flags.language.emplace_back("-fgpu-rdc");
  for (const std::string& macro : options.macros)
    (configures_prelude(macro) ? flags.language : flags.file).push_back(macro);
  append(flags.file, nvcc::user_include_flags(options));
  flags.file.push_back("-cuid=" + unit_identifier(options, source));
  if (options.no_warnings) flags.file.emplace_back("-w");
  if (options.warnings_are_errors) flags.file.emplace_back("-Werror");
  return flags;
}

std::string prelude_path() { return nvcc::home() / "include/heddle/prelude.h"; }

std::string unit_identifier(const Options& options, const std::string& source) {
  Hasher hasher;
  std::error_code error;
  hasher.add(std::filesystem::absolute(source, error).string());
  for (const std::string& flag : options.flags) hasher.add(flag);
  return hasher.finish();
}

}  // namespace heddle::frontend
