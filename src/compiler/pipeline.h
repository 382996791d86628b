// Runs the steps that compile.cpp lists.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "abi/kernel_abi.h"
#include "compiler/compile.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

class Pipeline {
 public:
  using Pass = void(llvm::Module&, const Options&);
  using FalliblePass = Status(llvm::Module&, const Options&);
  using TargetPass = void(llvm::Module&, llvm::TargetMachine&);
  using Scheduler = Result<abi::KernelInfo>(llvm::Function& kernel, const Options&);

  Pipeline(const Options& options, const Request& request);
  ~Pipeline();

  void lower(const Source& source);
  void run(std::string_view name, Pass& pass);
  void run(std::string_view name, FalliblePass& pass);
  void run(std::string_view name, TargetPass& pass);
  /// Also exports what `scheduler` returns, as `heddle_kernel_info`, followed by `trailer` as a C string.
  void schedule(Scheduler& scheduler, const std::string& trailer = {});
  /// Quick or tuned. `finish` makes that.
  Tier choose_tier();
  Result<std::string> finish();

 private:
  void step(std::string_view name, const std::function<Status()>& action);
  Result<std::string> generate();

  const Options& options_;
  const Request& request_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::TargetMachine> target_;
  std::unique_ptr<llvm::Module> module_;
  Status status_;
  Tier tier_ = Tier::Tuned;
  bool stopped_ = false;
  std::string passes_;
};

}  // namespace heddle::compiler
