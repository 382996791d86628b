// Separate compilation: linking the units of image/relocatable.h into one PTX module for each target.
#pragma once

#include "frontend/child_process.h"

namespace heddle::frontend {

/// Links the device code in these objects and archives, and returns an object file that holds it as one image.
///
/// Code that another device link among the files has already taken is left out. As in a host link, an archive's member
/// that only repeats earlier definitions does no harm. A target that any unit has is linked if every unit has code that
/// runs there.
PassOutput link_device_code(const Arguments& files, Options options);

}  // namespace heddle::frontend
