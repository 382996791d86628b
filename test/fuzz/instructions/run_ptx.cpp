// Runs the kernel `cases` of a PTX file on the CPU back end, for the instruction fuzzer.
//
//   heddle-run-ptx FILE BLOCKS THREADS RESULT_BYTES SCRATCH_BYTES < operands > results
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "backend/cpu/engine.h"
#include "ptx/parser.h"
#include "support/files.h"

namespace heddle {
namespace {

class Host final : public cpu::DeviceHost {
 public:
  void print(std::string_view) override {}
  Status serve(abi::Service, abi::ServiceCall&) override { return Status::error("there is no runtime to serve it"); }

  /// Zeroed memory that lasts as long as the host.
  std::byte* allocate(size_t bytes) { return buffers_.emplace_back(bytes / sizeof(Line) + 1)[0].bytes; }

 private:
  struct alignas(256) Line {
    std::byte bytes[256];
  };
  std::vector<std::vector<Line>> buffers_;
};

uint64_t address_of(const std::byte* bytes) { return reinterpret_cast<uint64_t>(bytes); }

Status run(char** arguments) {
  auto number = [&](int index) { return uint32_t(std::strtoul(arguments[index], nullptr, 10)); };
  HEDDLE_ASSIGN(std::string text, read_file(arguments[1]));
  HEDDLE_ASSIGN(std::string operands, read_file("/dev/stdin"));
  HEDDLE_ASSIGN(ptx::Module module, ptx::parse_declarations(text));
  const ptx::Function* kernel = module.find_kernel("cases");
  if (!kernel) return Status::error("there is no kernel `cases`");

  Host host;
  std::vector<uint64_t> variables;
  for (const ptx::Variable& variable : module.variables) {
    std::byte* bytes = host.allocate(variable.size);
    variables.push_back(address_of(bytes));
    ptx::write_initial_value(variable, variables, bytes);
  }
  std::byte *inputs = host.allocate(operands.size()), *results = host.allocate(number(4));
  std::memcpy(inputs, operands.data(), operands.size());
  alignas(64) uint64_t pointers[4] = {address_of(inputs), address_of(results), address_of(host.allocate(number(5)))};

  std::shared_ptr<cpu::ModuleCode> code = cpu::load_code(text, HEDDLE_BUILD_DIR, false);
  HEDDLE_TRY(cpu::run_grid({.kernel = &cpu::kernel_code(*code, kernel->name, kernel->static_shared_bytes),
                            .host = &host,
                            .parameters = std::as_bytes(std::span(pointers)),
                            .variables = variables,
                            .grid = {number(2), 1, 1},
                            .block = {number(3), 1, 1},
                            .stack_bytes = 1024,
                            .cluster = {std::max(kernel->required_cluster[0], 1U), 1, 1}}));
  std::fwrite(results, 1, number(4), stdout);
  return {};
}

}  // namespace
}  // namespace heddle

int main(int argc, char** argv) {
  heddle::Status status = argc == 6 ? heddle::run(argv) : heddle::Status::error("it takes five arguments");
  if (!status.ok()) std::fprintf(stderr, "heddle-run-ptx: %s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
