// In NVIDIA's toolkit this is a part of the header below, and some programs include it by name.
#pragma once

#include "../mma.h"
