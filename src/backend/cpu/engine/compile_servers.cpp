#include "backend/cpu/engine/compile_servers.h"

#include <map>
#include <mutex>

#include "abi/compile_protocol.h"
#include "abi/kernel_abi.h"
#include "backend/cpu/engine/per_process.h"
#include "os/channel.h"
#include "os/server.h"

namespace heddle::cpu {
namespace {

using ServerPointer = std::unique_ptr<os::Server>;

class IdleServers {
 public:
  /// The one that was used last knows the most.
  ServerPointer take(const KernelCompiler& compiler) {
    std::lock_guard lock(mutex_);
    std::vector<ServerPointer>& idle = by_build_[compiler.build];
    if (idle.empty()) return nullptr;
    ServerPointer server = std::move(idle.back());
    idle.pop_back();
    return server;
  }

  void give_back(const KernelCompiler& compiler, ServerPointer server) {
    std::lock_guard lock(mutex_);
    by_build_[compiler.build].push_back(std::move(server));
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<ServerPointer>> by_build_;
};

/// Nothing if the server has ended.
std::optional<os::Message> ask(const os::Server& server, const CompilerInput& input,
                               const std::vector<std::string>& flags, WaitNotice* notice) {
  std::vector<std::string_view> request = {input.ptx_hash, ""};
  request.insert(request.end(), flags.begin(), flags.end());
  auto exchange = [&]() -> std::optional<os::Message> {
    if (!os::send_message(server.socket(), request)) return std::nullopt;
    while (notice && server.socket() >= 0 && !os::await_message(server.socket(), WaitNotice::kTick)) notice->tick();
    return os::receive_message(server.socket());
  };
  std::optional<os::Message> reply = exchange();
  if (!reply || reply->front() != abi::kUnknownModuleReply) return reply;
  request[1] = input.ptx;
  return exchange();
}

}  // namespace

Result<Compiled> compile_on_server(const CompilerInput& input, const std::vector<std::string>& flags,
                                   WaitNotice* notice) {
  ServerPointer server = the<IdleServers>().take(input.compiler);
  std::optional<os::Message> reply = server ? ask(*server, input, flags, notice) : std::nullopt;
  // An old server may have ended for reasons of its own: it was idle for long, or was killed, or met `ulimit -t`.
  if (!reply) {
    std::string version = "--abi=" + std::to_string(abi::kKernelAbiVersion);
    HEDDLE_ASSIGN(server, os::Server::start({input.compiler.program, version, std::string(abi::kServeFlag)}));
    reply = ask(*server, input, flags, notice);
  }
  if (!reply) {
    std::string words = server->last_words();
    return Status::error("`" + input.compiler.program.string() +
                         "` died: " + (words.empty() ? "it was killed, perhaps for lack of memory" : words));
  }
  the<IdleServers>().give_back(input.compiler, std::move(server));
  if (reply->front() == abi::kErrorReply) return Status::error(reply->back());
  return Compiled{reply->front() == abi::kQuickReply, std::move(reply->back())};
}

}  // namespace heddle::cpu
