// What a runtime and `heddle-kernelc --serve` say to each other, as the messages of os/channel.h.
//
//   request   the hash of a module's PTX, that PTX or nothing, and then the compiler's flags
//   reply     one of the words below, and then the shared object or the error
#pragma once

#include <string_view>

namespace heddle::abi {

inline constexpr std::string_view kServeFlag = "--serve";

inline constexpr std::string_view kQuickReply = "quick";
inline constexpr std::string_view kTunedReply = "tuned";
inline constexpr std::string_view kErrorReply = "error";
/// The server has not kept the module, so the request must be made again with its PTX.
inline constexpr std::string_view kUnknownModuleReply = "unknown module";

}  // namespace heddle::abi
