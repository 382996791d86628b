// The C library's heap, in a program of Heddle's own.
#pragma once

namespace heddle::os {

/// For a program that builds and frees large structures again and again, and would otherwise pay for each page anew.
void keep_freed_memory();

}  // namespace heddle::os
