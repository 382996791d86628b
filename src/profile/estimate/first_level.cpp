// A CPU runs a block's warps one after another, and a GPU side by side. What one warp leaves in the cache for the next
// depends on that, so the traces are replayed in the GPU's order.
#include "profile/estimate/first_level.h"

#include <algorithm>
#include <bit>

#include "profile/estimate/cache.h"

namespace heddle::profile {
namespace {

struct LineState {
  uint8_t sectors = 0;
  uint32_t arrival = 0;  ///< The turn in which its latest sector was asked for.
};

void replay_request(std::span<const Touch> request, const AccessSite& site, uint32_t turn, Cache<LineState>& cache,
                    FirstLevelCounts& counts) {
  bool is_load = site.type.operation == Operation::Load, waits = false;
  for (const Touch& touch : request) {
    uint8_t missed = touch.sectors;
    if (!site.skips_l1 && !site.type.is_atomic()) {
      LineState& line = cache.use(touch.line);
      if (is_load) missed &= ~line.sectors;
      if (is_load && missed) line.arrival = turn;
      line.sectors |= touch.sectors;
      waits |= line.arrival == turn;
    }
    waits |= missed != 0;
    counts.sectors += std::popcount(touch.sectors);
    counts.missed_sectors += std::popcount(missed);
    counts.missed_lines += missed != 0;
  }
  counts.requests += 1;
  counts.lines += double(request.size());
  counts.wavefronts += request[0].wavefronts;
  counts.waits += waits;
}

}  // namespace

void trace_request(WarpTrace& trace, uint32_t site, RequestType type, uint32_t mask, const uint64_t* addresses) {
  size_t first = trace.size();
  for (uint32_t lanes = mask; lanes; lanes &= lanes - 1) {
    uint64_t address = addresses[std::countr_zero(lanes)], line = address / kLineBytes;
    auto own = std::find_if(trace.rbegin(), trace.rend() - first, [&](const Touch& t) { return t.line == line; });
    Touch& touch = own == trace.rend() - first ? trace.emplace_back(Touch{line, site}) : *own;
    touch.sectors |= 1 << address % kLineBytes / kSectorBytes;
  }
  // The cache's data lies in the banks that shared memory does, but two phases of a wide load never run as one.
  trace[first].wavefronts = cost_of({Memory::Shared, Operation::Store, type.bytes}, mask, addresses).units;
}

std::vector<FirstLevelCounts> simulate_first_level(std::span<const BlockTrace* const> blocks, uint32_t resident,
                                                   double cache_bytes, std::span<const AccessSite> sites) {
  std::vector<FirstLevelCounts> counts(sites.size());
  Cache<LineState> cache(cache_bytes / kLineBytes);
  uint32_t turn = 0;
  for (size_t first = 0; first < blocks.size(); first += resident) {
    std::vector<std::span<const Touch>> warps;
    for (const BlockTrace* block : blocks.subspan(first, std::min<size_t>(resident, blocks.size() - first)))
      warps.insert(warps.end(), block->begin(), block->end());
    while (std::erase_if(warps, [](std::span<const Touch> rest) { return rest.empty(); }), !warps.empty()) {
      ++turn;
      for (std::span<const Touch>& rest : warps) {
        size_t length = 1;
        while (length < rest.size() && rest[length].wavefronts == 0) ++length;
        replay_request(rest.first(length), sites[rest[0].site], turn, cache, counts[rest[0].site]);
        rest = rest.subspan(length);
      }
    }
  }
  return counts;
}

}  // namespace heddle::profile
