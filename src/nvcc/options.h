// nvcc's command line, parsed. The flags themselves are the rows of flags.def.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "image/target.h"
#include "support/status.h"

namespace heddle::nvcc {

using Arguments = std::vector<std::string>;

inline void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

/// Where the build stops.
enum class Phase : uint8_t { Preprocess, Dependencies, Ptx, Image, HostSource, Compile, DeviceLink, Library, Link };

/// A question that is answered instead of building.
enum class Query : uint8_t { None, Help, Version, ListArchitectures, ListCodes };

enum class Language : uint8_t { Cuda, C, Cxx, Ptx, LinkerInput };

enum class RuntimeLinkage : uint8_t { Static, Shared, None };

/// What `-Ofast-compile` leaves out. Each level includes the one before.
enum class FastCompile : uint8_t { Off, NoTextForGpus, LittleUnrolling };

struct Input {
  std::string path;  ///< For the linker, also `-lname` or a flag, since their order among the files matters.
  Language language;
};

struct Options {
  Arguments flags;  ///< The command line with option files expanded. The front end parses it again.
  std::vector<Input> inputs;
  std::optional<Language> forced_language;
  Query query = Query::None;
  Phase phase = Phase::Link;
  std::string output;
  std::string output_directory;
  bool verbose = false;
  bool dry_run = false;
  bool keep = false;
  std::string keep_directory;
  bool run = false;
  Arguments run_arguments;

  // The preprocessor and the language.
  Arguments macros;  ///< `-Dname=value` and `-Uname`, in order.
  Arguments include_directories;
  Arguments system_include_directories;
  Arguments forced_includes;
  std::string standard;
  bool extended_lambda = false;
  bool relaxed_constexpr = false;
  bool per_thread_stream = false;
  bool no_warnings = false;
  bool warnings_are_errors = false;
  bool cross_space_calls_are_errors = false;

  // Dependency files.
  bool write_dependencies = false;
  bool system_dependencies = true;
  bool phony_dependencies = false;
  std::string dependency_file;
  std::string dependency_target;

  // Device code.
  std::string named_architecture;  ///< The last `-arch`.
  Arguments named_codes;
  std::vector<image::Target> targets;  ///< All that device code is compiled for, oldest first.
  image::Target target;  ///< That of one device pass. At first, the one for output that can have only one, as -ptx.
  bool only_cpu_target = false;
  int threads = 2;  ///< Device passes at once, or 0 for one on each core.
  bool relocatable = false;
  bool device_debug = false;
  bool line_info = false;
  bool fast_math = false;
  bool flush_denormals = false;
  bool precise_division = true;
  bool precise_square_root = true;
  bool fuse_multiply_add = true;
  bool restrict_kernel_pointers = false;
  int max_registers = 0;
  FastCompile fast_compile = FastCompile::Off;
  Arguments llvm_flags;

  // Host code and linking.
  std::string host_compiler;
  std::string archiver = "ar";
  std::string host_optimization;
  bool host_debug = false;
  Arguments host_flags;
  Arguments library_directories;
  RuntimeLinkage runtime = RuntimeLinkage::Static;
  bool shared = false;
  bool device_link = true;
  bool forward_unknown = false;
  std::string tool;  ///< What the program starts before `main`: "check", "profile" or nothing.

  bool uses_openmp() const;
};

/// The arguments between `$NVCC_PREPEND_FLAGS` and `$NVCC_APPEND_FLAGS`.
Arguments with_environment_flags(const Arguments& arguments);

/// Puts the words of each `@FILE` and `--options-file FILE` in its place.
Result<Arguments> with_option_files(const Arguments& arguments);

Result<Options> parse_options(const Arguments& command_line);

/// The rows of flags.def, for `--help`.
std::string describe_flags();

/// Splits text as a shell would: at blanks, outside quotes.
Arguments split_words(std::string_view text);

}  // namespace heddle::nvcc
