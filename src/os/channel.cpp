// A message is its number of parts, and then each part's size and bytes.
#include "os/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>

namespace heddle::os {
namespace {

bool send_bytes(int socket, const void* start, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = send(socket, static_cast<const char*>(start) + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += count;
  }
  return true;
}

bool receive_bytes(int socket, void* start, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = recv(socket, static_cast<char*>(start) + done, size - done, MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

bool send_number(int socket, uint64_t number) { return send_bytes(socket, &number, sizeof number); }

}  // namespace

bool send_message(int socket, const std::vector<std::string_view>& parts) {
  if (!send_number(socket, parts.size())) return false;
  for (std::string_view part : parts)
    if (!send_number(socket, part.size()) || !send_bytes(socket, part.data(), part.size())) return false;
  return true;
}

std::optional<Message> receive_message(int socket) {
  uint64_t size = 0;
  if (!receive_bytes(socket, &size, sizeof size)) return std::nullopt;
  Message parts(size);
  for (std::string& part : parts) {
    if (!receive_bytes(socket, &size, sizeof size)) return std::nullopt;
    part.resize(size);
    if (!receive_bytes(socket, part.data(), size)) return std::nullopt;
  }
  return parts;
}

bool await_message(int socket, std::chrono::milliseconds patience) {
  pollfd wanted{socket, POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(patience.count())) > 0;
}

}  // namespace heddle::os
