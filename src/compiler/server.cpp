#include "compiler/server.h"

#include <algorithm>
#include <list>
#include <span>

#include "abi/compile_protocol.h"
#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "os/channel.h"
#include "os/server.h"
#include "ptx/parser.h"

namespace heddle::compiler {
namespace {

/// A program that has settled down gets the server's memory back, and can start another.
constexpr std::chrono::seconds kLongestIdleTime{20};
/// Of PTX. A parsed module takes about ten times as much.
constexpr size_t kKeptTextBytes = size_t{32} << 20;

/// The modules that were used last.
class Modules {
 public:
  const ptx::Module* find(const std::string& hash) {
    auto found = std::ranges::find(kept_, hash, &Kept::hash);
    if (found == kept_.end()) return nullptr;
    kept_.splice(kept_.begin(), kept_, found);
    return &found->module;
  }

  Result<const ptx::Module*> add(const std::string& hash, const std::string& text) {
    for (; !kept_.empty() && text_bytes_ + text.size() > kKeptTextBytes; kept_.pop_back())
      text_bytes_ -= kept_.back().text_bytes;
    Result<ptx::Module> module = ptx::parse(text);
    if (!module.ok()) return Status::error("PTX " + module.status().message());
    text_bytes_ += text.size();
    kept_.push_front({hash, text.size(), std::move(*module)});
    return &kept_.front().module;
  }

 private:
  struct Kept {
    std::string hash;
    size_t text_bytes;
    ptx::Module module;
  };

  std::list<Kept> kept_;
  size_t text_bytes_ = 0;
};

struct Reply {
  std::string_view kind;
  std::string contents;
};

Result<Reply> answer(const os::Message& request, Modules& modules) {
  const std::string &hash = request[0], &text = request[1];
  const ptx::Module* module = modules.find(hash);
  if (!module && text.empty()) return Reply{abi::kUnknownModuleReply};
  if (!module) {
    HEDDLE_ASSIGN(module, modules.add(hash, text));
  }
  Options options;
  for (const std::string& flag : std::span(request).subspan(2)) HEDDLE_TRY(apply_flag(flag, options));
  Tier tier = Tier::Tuned;
  HEDDLE_ASSIGN(std::string object, compile_kernel(module, options, {.tier = &tier}));
  return Reply{tier == Tier::Quick ? abi::kQuickReply : abi::kTunedReply, std::move(object)};
}

}  // namespace

Status serve() {
  HEDDLE_ASSIGN(int socket, os::become_server());
  Modules modules;
  while (os::await_message(socket, kLongestIdleTime)) {
    std::optional<os::Message> request = os::receive_message(socket);
    if (!request) break;
    Result<Reply> reply = answer(*request, modules);
    if (!reply.ok()) reply = Reply{abi::kErrorReply, reply.status().message()};
    if (!os::send_message(socket, {reply->kind, reply->contents})) break;
  }
  return {};
}

}  // namespace heddle::compiler
