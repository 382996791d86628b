// Heddle 0.1.0 linked a whole runtime into each program and library, and such a copy cannot join a later one. Both
// work, each with its own device memory, so the user is told.
#pragma once

namespace heddle::linkage {

/// Tells of a copy that was loaded before every thin library. One that comes later is noticed as it starts.
void mention_earlier_first_release();

}  // namespace heddle::linkage
