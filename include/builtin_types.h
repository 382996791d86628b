// Kept for programs that include it by name.
#pragma once

#include "driver_types.h"
