// What every CUDA file sees before its first line. The front end keeps a precompiled copy.
#pragma once

#include <cuda_runtime.h>

#include "dialect.h"

// The front end sets the two values as it instantiates this, from the attributes of a lambda written in host code.
template <class Closure>
struct __heddle_extended_lambda {
  enum : bool { device_only = false, host_and_device = false };
};

#define __nv_is_extended_device_lambda_closure_type(...) (bool(__heddle_extended_lambda<__VA_ARGS__>::device_only))
#define __nv_is_extended_host_device_lambda_closure_type(...) \
  (bool(__heddle_extended_lambda<__VA_ARGS__>::host_and_device))
// Host code sees the lambda itself and not a placeholder, so it always knows the return type.
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
  __nv_is_extended_device_lambda_closure_type(__VA_ARGS__)
