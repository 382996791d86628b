// Hides CuPy's header of this name, which fills `std` from libcu++ for an NVRTC that has no standard library.
#pragma once

#include <cuda/std/limits>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>
