// Most of NVRTC's options are nvcc's, and pass through. These are the rest.
#include <algorithm>

#include "libraries/nvrtc/program.h"

namespace heddle::nvrtc {
namespace {

/// They tune NVIDIA's compiler, or ask for what is always so here.
constexpr std::string_view kIgnored[] = {"builtin-move-forward",
                                         "builtin-initializer-list",
                                         "device-int128",
                                         "device-float128",
                                         "minimal",
                                         "no-cache",
                                         "modify-stack-limit",
                                         "pch",
                                         "pch-dir",
                                         "pch-verbose",
                                         "pch-messages",
                                         "create-pch",
                                         "use-pch",
                                         "instantiate-templates-in-pch",
                                         "warn-on-spills",
                                         "warn-on-local-memory-usage",
                                         "version-ident",
                                         "dQ",
                                         "use-bundled-headers"};

std::string_view name_of(std::string_view option) {
  option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
  return option.substr(0, option.find_first_of("= "));
}

/// NVRTC takes `-I path` and `--std c++17` as one string too.
void append_option(nvcc::Arguments& flags, const std::string& option) {
  size_t gap = option.find(' ');
  if (gap == std::string::npos || gap > option.find('=') ||
      (option.size() > 2 && gap > 2 && (option[1] == 'I' || option[1] == 'D')))
    return flags.push_back(option);
  flags.push_back(option.substr(0, gap));
  if (size_t value = option.find_first_not_of(' ', gap); value != std::string::npos)
    flags.push_back(option.substr(value));
}

}  // namespace

Result<Settings> read_options(const nvcc::Arguments& options) {
  Settings settings;
  for (const std::string& option : options) {
    std::string_view name = option.starts_with('-') ? name_of(option) : "";
    if (option.empty() || std::ranges::count(kIgnored, name)) continue;
    if (name == "dlto" || name == "dlink-time-opt" || name == "gen-opt-lto") {
      settings.wants_lto_ir = true;
      settings.flags.emplace_back("-rdc=true");
    } else if (name == "default-device" || name == "device-as-default-execution-space") {
      settings.functions_default_to_device = true;
    } else if (name == "no-source-include") {
      settings.searches_source_folder = false;
    } else if (name == "dc" || name == "device-c" || name == "dw" || name == "device-w") {
      settings.flags.emplace_back(name.ends_with('c') ? "-rdc=true" : "-rdc=false");
    } else if (name == "define-macro" && option.find('=') != std::string::npos) {
      settings.flags.push_back("-D" + option.substr(option.find('=') + 1));
    } else {
      append_option(settings.flags, option);
    }
  }
  if (std::getenv("HEDDLE_CHECK_RESULTS")) settings.flags.emplace_back("-lineinfo");  // So that a finding has a line.
  // For nvcc a comma separates macros, and here it is part of one.
  for (std::string& flag : settings.flags)
    for (size_t at = 0; flag.starts_with("-D") && (at = flag.find(',', at)) != std::string::npos; at += 2)
      flag.insert(at, "\\");
  HEDDLE_ASSIGN(nvcc::Options parsed, nvcc::parse_options(settings.flags));
  if (!parsed.inputs.empty()) return Status::error("`" + parsed.inputs[0].path + "` is not an option");
  if (parsed.phase != nvcc::Phase::Link || parsed.query != nvcc::Query::None || !parsed.output.empty())
    return Status::error("nvcc's flags for phases and output files are not options of NVRTC");
  settings.debug = parsed.device_debug;
  settings.wants_cubin = std::ranges::any_of(settings.flags, [](const std::string& flag) {
    return flag.starts_with("sm_") ||
           (flag.find("arch") != std::string::npos && flag.find("=sm_") != std::string::npos);
  });
  return settings;
}

}  // namespace heddle::nvrtc
