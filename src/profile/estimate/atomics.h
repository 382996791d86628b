// How long atomics take where they meet. A *turn* updates any words of one sector or one wavefront, each once.
#pragma once

#include <vector>

#include "profile/model/sites.h"

namespace heddle::profile {

/// The turns of one request to shared memory, in a block of so many warps. For floats, its tries.
uint32_t shared_turns(const AccessSite& site, uint32_t mask, const uint64_t* addresses, RequestCost cost,
                      uint32_t warps);

/// The work of L2's slices and of single sectors, each in a table by its hash.
class AtomicLoad {
 public:
  /// Gives the request's turns. Addresses are taken from `base`.
  uint32_t add(const AccessSite& site, uint32_t mask, const uint64_t* addresses, RequestCost cost, uint64_t base);
  /// Leaves `other` empty.
  void take(AtomicLoad& other);
  double busiest_cycles() const;

 private:
  std::vector<double> cycles_;  ///< Empty until there is an atomic.
};

}  // namespace heddle::profile
