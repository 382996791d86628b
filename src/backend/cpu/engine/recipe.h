// How to get one kernel's code for one block shape, from the cache or the compiler.
#pragma once

#include <memory>

#include "backend/cpu/engine/kernel_cache.h"
#include "backend/cpu/engine/kernel_compiler.h"
#include "backend/cpu/engine/machine_code.h"
#include "backend/cpu/engine/wait_notice.h"

namespace heddle::cpu {

inline constexpr char kQuickTier[] = "--tier=quick", kTunedTier[] = "--tier=tuned", kFirstTier[] = "--tier=first";

struct LoadedCode {
  KernelLibrary library;
  MachineCode code;
};

/// It reads the environment only when it is created, and owns what it needs. So a copy may go to another thread, and
/// outlive the module.
class Recipe {
 public:
  static Result<Recipe> create(std::shared_ptr<const CompilerInput> input, const std::string& symbol,
                               std::array<uint32_t, 3> shape, uint32_t static_shared_bytes);

  /// The quick or the tuned tier.
  std::optional<CacheEntry> find(const char* tier) const { return cache_.find(key(tier)); }
  /// Keeps the result in the cache, under the tier that it has turned out to be.
  Result<CacheEntry> compile(const char* tier, WaitNotice* notice) const;
  /// Not kept, since by the next run there is tuned code.
  Result<CacheEntry> compile_resumption(uint64_t fingerprint, uint32_t loop) const;

  /// `HEDDLE_LOG=kernels` shows its `origin`.
  Result<std::unique_ptr<LoadedCode>> load(const CacheEntry& entry, const char* origin) const;

  uint64_t tally() const { return cache_.tally(key(kQuickTier)); }
  void add_to_tally(uint64_t count) const { cache_.add_to_tally(key(kQuickTier), count); }

  const std::string& name() const { return name_; }

 private:
  explicit Recipe(KernelCache cache) : cache_(std::move(cache)) {}
  std::vector<std::string> flags_with(const std::string& last) const;
  std::string key(const char* tier) const;
  void log(const std::string& news) const;

  KernelCache cache_;
  std::shared_ptr<const CompilerInput> input_;
  std::vector<std::string> flags_;
  std::string name_, isa_;
  std::array<uint32_t, 3> shape_{};
  uint32_t static_shared_bytes_ = 0;
  bool logs_ = false;
};

}  // namespace heddle::cpu
