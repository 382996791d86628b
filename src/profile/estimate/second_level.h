// The L2 cache, simulated on a sample of the lines and with the same share of its capacity.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "profile/estimate/cache.h"
#include "profile/estimate/rates.h"
#include "profile/model/sites.h"

namespace heddle::profile {

using LineBytes = std::array<uint64_t, 2>;  ///< A bit for each.

/// Of one access site, scaled up to all lines.
struct SecondLevelCounts {
  double read_bytes = 0, written_bytes = 0;  ///< Of DRAM.
  double dram_lines = 0;                     ///< Those that the bytes lie in, each time.
  double touches = 0, waits = 0;             ///< Touches of a line, and those that come as it is fetched.
};

/// Every touch of the lines whose hash begins with `level` zeros. The level rises as the log fills, and ends the same
/// however the blocks were shared out among workers.
class LineSample {
 public:
  /// Multiplying by the golden ratio picks evenly from any run or stride of lines.
  static constexpr uint32_t kHashFactor = 0x9e3779b1;
  static uint32_t hash(uint64_t offset) { return (uint32_t(offset / kLineBytes) + 1) * kHashFactor; }
  /// A line is wanted if its hash has none of these bits.
  uint32_t excluded() const { return excluded_; }

  void reset(unsigned level);
  /// `epoch` orders touches as a GPU would make them, roughly.
  void add(uint64_t offset, uint64_t epoch, uint32_t site, const LineBytes& bytes);
  void take(LineSample& other);
  /// Calls `visit` with the offset of each line that is in the log.
  void for_each_line(auto visit) const {
    for (const Use& use : log_) visit(use.offset);
  }

  /// The cache starts empty, and what is still in it at the end is never written. `share` is that of the launch's
  /// blocks which were followed. The result is by site.
  std::vector<SecondLevelCounts> simulate(const Rates& rates, double share, std::span<const AccessSite> sites) const;

 private:
  /// The touches that one site makes of one line in one epoch.
  struct Use {
    uint64_t epoch, offset;
    uint32_t site;
    LineBytes bytes;
    uint64_t touches;
  };

  /// Where `slots_` has the use, or would have.
  uint16_t& slot_of(const Use& use);
  void merge(const Use& use);
  void exclude(uint32_t bits);

  uint32_t excluded_ = 0;  ///< The top `level` bits.
  std::vector<Use> log_;
  std::vector<uint16_t> slots_;  ///< An open hash table of places in `log_`, from 1.
};

}  // namespace heddle::profile
