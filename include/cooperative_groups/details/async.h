// Programs include this by name, for what the documented header declares.
#pragma once

#include "../memcpy_async.h"
