// A stand-in for NVIDIA's driver: a private copy of Heddle's driver API over the CPU. The GPU back end cannot tell it
// from a real one, so whole programs run through that back end with no GPU, and give their usual output.
//
// It writes the name of each call to the file that STAND_IN_LOG names, with each module and graph that it is given.
#include <cstdio>
#include <cstdlib>

#include "runtime/tool.h"

namespace heddle {
namespace {

class Logger final : public runtime::Tool {
 public:
  void call_began(std::string_view function) override { log(std::string(function)); }

  void module_loaded(const backend::Image& image) override {
    for (const ptx::Function& function : image.declarations.functions)
      if (function.is_kernel) log("  kernel " + function.name);
  }

  void graph_launched(const backend::GraphPlan& plan, const backend::Queue&) override {
    for (const backend::GraphStep& step : plan) {
      std::string line = "  step after {";
      for (size_t dependency : step.dependencies) line += " " + std::to_string(dependency);
      log(line + " }");
    }
  }

 private:
  void log(const std::string& line) {
    if (!file_) return;
    std::fprintf(file_, "%s\n", line.c_str());
    std::fflush(file_);
  }

  const char* path_ = std::getenv("STAND_IN_LOG");
  FILE* file_ = path_ ? std::fopen(path_, "w") : nullptr;
};

// With a tool, this copy takes the CPU whatever HEDDLE_DEVICE says.
[[gnu::constructor]] void attach() { runtime::tool = new Logger; }

}  // namespace
}  // namespace heddle
