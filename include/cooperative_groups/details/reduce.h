// Programs include this by name, for what the documented header declares.
#pragma once

#include "../reduce.h"
