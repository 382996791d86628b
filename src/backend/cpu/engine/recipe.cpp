#include "backend/cpu/engine/recipe.h"

#include <cstdio>
#include <cstdlib>

#include "backend/cpu/engine/compile_servers.h"
#include "support/demangle.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::cpu {
namespace {

bool logs_kernels() {
  const char* topics = std::getenv("HEDDLE_LOG");
  return topics && ("," + std::string(topics) + ",").find(",kernels,") != std::string::npos;
}

}  // namespace

Result<Recipe> Recipe::create(std::shared_ptr<const CompilerInput> input, const std::string& symbol,
                              std::array<uint32_t, 3> shape, uint32_t static_shared_bytes) {
  std::filesystem::path folder = cache_directory();
  Recipe recipe(KernelCache(folder.empty() ? folder : folder / "kernels"));
  HEDDLE_ASSIGN(recipe.flags_, compiler_arguments(symbol, shape, input->debug));
  HEDDLE_ASSIGN(recipe.isa_, vector_isa_name());
  recipe.input_ = std::move(input);
  recipe.name_ = short_function_name(symbol);
  recipe.shape_ = shape;
  recipe.static_shared_bytes_ = static_shared_bytes;
  recipe.logs_ = logs_kernels();
  return recipe;
}

std::vector<std::string> Recipe::flags_with(const std::string& last) const {
  std::vector<std::string> flags = flags_;
  flags.push_back(last);
  return flags;
}

// It has no path, time or host in it, so that a cache serves on another machine.
std::string Recipe::key(const char* tier) const {
  Hasher key;
  key.add(input_->ptx_hash).add(input_->compiler.build);
  for (const std::string& flag : flags_with(tier)) key.add(flag);
  return key.finish();
}

Result<CacheEntry> Recipe::compile(const char* tier, WaitNotice* notice) const {
  HEDDLE_ASSIGN(Compiled compiled, compile_on_server(*input_, flags_with(tier), notice));
  // A kernel that has no quick form would otherwise be compiled on every run that asks for one.
  bool is_for_quick_tier = compiled.is_quick || tier == std::string_view(kQuickTier);
  return cache_.keep(key(is_for_quick_tier ? kQuickTier : kTunedTier), std::move(compiled.object));
}

Result<CacheEntry> Recipe::compile_resumption(uint64_t fingerprint, uint32_t loop) const {
  std::string flag = "--resume=" + std::to_string(fingerprint) + "," + std::to_string(loop);
  HEDDLE_ASSIGN(Compiled compiled, compile_on_server(*input_, flags_with(flag), nullptr));
  return CacheEntry{std::move(compiled.object)};
}

Result<std::unique_ptr<LoadedCode>> Recipe::load(const CacheEntry& entry, const char* origin) const {
  auto loaded = std::make_unique<LoadedCode>();
  HEDDLE_ASSIGN(loaded->library, entry.load(input_->debug));
  MachineCode& code = loaded->code;
  code.name = name_;
  code.static_shared_bytes = static_shared_bytes_;
  code.find_symbols([&](const char* name) { return loaded->library.symbol(name); });
  bool simd = code.info->scheduler == abi::Scheduler::Simd;
  log((simd ? "simd" : std::string("coroutine (") + code.info->reason + ")") + ", " + isa_ + ", " + origin +
      (code.quick ? ", quick" : ""));
  return loaded;
}

void Recipe::log(const std::string& news) const {
  if (!logs_) return;
  std::string block;
  for (uint32_t size : shape_) block += (block.empty() ? "" : "x") + (size ? std::to_string(size) : "*");
  std::fprintf(stderr, "heddle: kernel `%s`, block %s: %s\n", name_.c_str(), block.c_str(), news.c_str());
}

}  // namespace heddle::cpu
