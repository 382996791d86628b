// The threads of the reference: coroutines that meet only where the program says so. The runner defines these.
#pragma once

struct ReferenceIndex {
  unsigned x, y, z;
};

struct ReferencePlace {
  ReferenceIndex thread, block, block_size, grid_size;
  unsigned lane;
};

extern "C" {

extern ReferencePlace reference_place;

/// Waits for the other `lanes`, and gives the value that each of the 32 brought, or 0.
const unsigned long long* reference_exchange(unsigned lanes, unsigned long long value);
/// Waits for `threads`, or if that is 0 for all that have not ended, and counts those whose `vote` is true.
int reference_barrier(int id, int threads, bool vote);
void reference_yield();
void reference_exit();
}
