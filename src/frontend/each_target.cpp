#include "frontend/each_target.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <thread>

#include "frontend/device_limits.h"
#include "frontend/ptx_version.h"
#include "nvcc/targets.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

bool is_private_to_block(const Value* address) {
  const Value* object = getUnderlyingObject(address);
  return isa<AllocaInst>(object) || object->getType()->getPointerAddressSpace() == kSharedSpace;
}

/// Whether anything that it does may outlast its block. When in doubt, yes.
bool has_effect(const Function& function, SmallPtrSetImpl<const Function*>& visited) {
  if (!visited.insert(&function).second) return false;
  return any_of(instructions(function), [&](const Instruction& instruction) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) return !is_private_to_block(store->getPointerOperand());
    const auto* call = dyn_cast<CallBase>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (callee && !callee->isDeclaration()) return has_effect(*callee, visited);
    if (callee && (callee->getName().starts_with("llvm.nvvm.bar") || call->isLifetimeStartOrEnd())) return false;
    return instruction.mayWriteToMemory();
  });
}

std::vector<std::string> kernels_without_effect(const Module& module) {
  std::vector<std::string> names;
  for (const Function& kernel : module) {
    SmallPtrSet<const Function*, 8> visited;
    if (kernel.getCallingConv() == CallingConv::PTX_Kernel && !kernel.isDeclaration() && !has_effect(kernel, visited))
      names.push_back(kernel.getName().str());
  }
  return names;
}

/// Each in a process of its own, since LLVM's options are global.
std::vector<PassOutput> run_passes(Options options, const std::function<PassOutput(const Options&)>& pass) {
  size_t at_once = options.threads ? options.threads : std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<PassOutput> outputs;
  std::deque<ChildProcess> running;
  auto finish_until = [&](size_t left) {
    for (; running.size() > left; running.pop_front()) outputs.push_back(running.front().finish());
  };
  for (const image::Target& target : options.targets) {
    finish_until(at_once - 1);
    options.target = target;
    running.emplace_back([&] { return pass(options); });
  }
  finish_until(0);
  return outputs;
}

std::string warning_for(const image::Target& target, const PassOutput& failure) {
  auto error = find_if(failure.messages, [](StringRef message) { return message.contains("error: "); });
  std::string reason = error == failure.messages.end() ? "\n" : *error;
  // Build tools and editors take any line with that word for a failure.
  if (size_t at = reason.find("error: "); at != std::string::npos) reason.replace(at, 5, "note");
  return "heddle-nvcc: warning: cannot compile the device code for " + target.name() +
         (target.is_stand_in ? ", so the CPU gets a newer GPU's, and refuses each kernel that needs one\n"
                             : ", so such a device gets an older one's, with that one's __CUDA_ARCH__\n") +
         reason;
}

void keep_only_hollow_kernels(std::vector<image::Code>& codes) {
  std::vector<std::string> hollow;
  for (const image::Code& stand_in : codes) {
    if (!stand_in.target.is_stand_in) continue;
    copy_if(stand_in.hollow_kernels, std::back_inserter(hollow), [&](const std::string& kernel) {
      return any_of(codes, [&](const image::Code& named) {
        return named.target.capability > stand_in.target.capability && !is_contained(named.hollow_kernels, kernel) &&
               StringRef(named.text).contains(".entry " + kernel + "(");
      });
    });
  }
  for (image::Code& code : codes) code.hollow_kernels = code.target.is_stand_in ? hollow : std::vector<std::string>();
}

}  // namespace

Result<image::Code> compile_to_code(Module& module, const Options& options, Externals externals, Texts texts) {
  HEDDLE_ASSIGN(std::string ptx, compile_to_ptx(module, options, externals, texts));
  auto [text, gpu_text] = StringRef(ptx).split('\0');
  image::Code code{options.target, text.str(), gpu_text.str(), kernels_without_effect(module)};
  // Tuning brings no new kind of instruction.
  int version = oldest_ptx_version(code.text, options.target);
  set_ptx_version(code.text, version);
  set_ptx_version(code.gpu_text, version);
  return code;
}

PassOutput for_each_target(const Options& options, const std::function<PassOutput(const Options&)>& pass) {
  if (options.targets.size() == 1) return pass(options);
  std::vector<PassOutput> outputs = run_passes(options, pass);
  const image::Target& for_cpu = nvcc::required_target(options);
  ptrdiff_t cpu_index = &for_cpu - options.targets.data();
  const PassOutput& cpu_output = outputs[cpu_index];
  bool newer_succeeded = std::any_of(outputs.begin() + cpu_index, outputs.end(), std::mem_fn(&PassOutput::succeeded));
  if (!cpu_output.succeeded && !(for_cpu.is_stand_in && newer_succeeded))
    return for_cpu.is_stand_in ? outputs.back() : cpu_output;

  PassOutput result = {.succeeded = true};
  std::vector<image::Code> codes;
  for (auto [target, output] : zip(options.targets, outputs)) {
    if (output.succeeded) {
      codes.push_back(std::move(codes_in(output)[0]));
      for (const std::string& message : output.messages)
        if (!is_contained(result.messages, message)) result.messages.push_back(message);
      continue;
    }
    result.messages.push_back(warning_for(target, output));
    if (!target.is_stand_in) codes.push_back({target});
  }
  keep_only_hollow_kernels(codes);
  result.bytes = image::write_codes(codes);
  return result;
}

std::vector<image::Code> codes_in(const PassOutput& output) {
  return image::read_codes(output.bytes).value_or(std::vector<image::Code>());
}

}  // namespace heddle::frontend
