// One SM's L1 cache, simulated on the requests of a few blocks.
#pragma once

#include <span>
#include <vector>

#include "profile/model/sites.h"

namespace heddle::profile {

/// One line of one request.
struct Touch {
  uint64_t line;
  uint32_t site;
  uint8_t sectors;     ///< A bit for each.
  uint8_t wavefronts;  ///< Of the whole request, in its first touch. 0 in the others.
};

using WarpTrace = std::vector<Touch>;
using BlockTrace = std::vector<WarpTrace>;

void trace_request(WarpTrace& trace, uint32_t site, RequestType type, uint32_t mask, const uint64_t* addresses);

/// Of one access site, in the traces.
struct FirstLevelCounts {
  double requests = 0, sectors = 0, lines = 0, wavefronts = 0;
  double missed_sectors = 0, missed_lines = 0;  ///< What goes on to L2.
  double waits = 0;                             ///< Requests that miss, or want a line that is still on its way.
};

/// `resident` blocks run at once, their warps taking turns request by request. The result is by site.
std::vector<FirstLevelCounts> simulate_first_level(std::span<const BlockTrace* const> blocks, uint32_t resident,
                                                   double cache_bytes, std::span<const AccessSite> sites);

}  // namespace heddle::profile
