// Hands a call to NVIDIA's driver as it stands. Its arguments must hold none of Heddle's handles.
#pragma once

#include "runtime/call.h"

namespace heddle::runtime {

/// The driver's answer, or nothing where the devices are CPUs.
template <class... Arguments>
std::optional<Status> ask_nvidia(Call& call, const std::string& symbol, Arguments... arguments) {
  if (Status opened = open_context(call, *call.current_context()); !opened.ok()) return opened;
  std::shared_ptr<backend::Context> context = call.current_context()->backend;
  Result<bool> is_gpu = context->enter_driver();
  if (!is_gpu.ok()) return is_gpu.status();
  if (!*is_gpu) return std::nullopt;
  auto* function = reinterpret_cast<int (*)(Arguments...)>(context->driver_function(symbol.c_str()));
  if (!function) return refuse(cudaErrorNotSupported, "NVIDIA's driver is too old to have `" + symbol + "`");
  int code = call.unlocked([&] { return function(arguments...); });
  return require(code == cudaSuccess, cudaError_t(code));
}

}  // namespace heddle::runtime
