// An NVRTC program, and its compilation by the front end that heddle-nvcc uses.
#pragma once

#include <nvrtc.h>

#include <map>
#include <string>
#include <vector>

#include "nvcc/options.h"

namespace heddle::nvrtc {

struct Source {
  std::string name, text;
};

struct Program {
  Source source;
  std::vector<Source> headers;
  std::map<std::string, std::string> lowered_names;  ///< By name expression.
  bool has_compiled = false;
  std::string log, ptx, cubin, lto_ir;
  int (*wants_to_cancel)(void*, void*) = nullptr;
  void* payload = nullptr;
};

/// NVRTC's options, in the front end's terms.
struct Settings {
  nvcc::Arguments flags;
  bool wants_cubin = false;  ///< The architecture is a real one.
  bool wants_lto_ir = false;
  bool debug = false;
  bool functions_default_to_device = false;
  bool searches_source_folder = true;
};

Result<Settings> read_options(const nvcc::Arguments& options);

/// Fills in the program's results, or its log.
nvrtcResult compile(Program& program, const Settings& settings);

}  // namespace heddle::nvrtc
