// Messages between two processes of one machine. A message is a list of strings.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::os {

using Message = std::vector<std::string>;

/// These take a stream socket, go on after a signal, and raise none. They fail once the other end has been closed.
bool send_message(int socket, const std::vector<std::string_view>& parts);
std::optional<Message> receive_message(int socket);

/// False if nothing has come in this time, or a signal has, and the other end is still open.
bool await_message(int socket, std::chrono::milliseconds patience);

}  // namespace heddle::os
