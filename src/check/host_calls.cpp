#include "check/host_calls.h"

#include "check/host_heap.h"

namespace heddle::check {
namespace {

using Storage = Object::Storage;

bool is_transfer(std::string_view function) {
  return function.starts_with("cudaMemcpy") || function.starts_with("cudaMemset");
}

/// `cudaMemcpy` or `cudaMemcpyAsync`, for either default stream.
bool is_plain_copy(std::string_view function) {
  function = function.substr(0, function.find('_'));
  return function == "cudaMemcpy" || function == "cudaMemcpyAsync";
}

std::string backquoted(std::string_view name) { return "`" + std::string(name) + "`"; }

/// A fault that makes every later call fail.
bool is_sticky(int code) {
  return code >= cudaErrorIllegalAddress && code <= cudaErrorLaunchFailure && code != cudaErrorLaunchOutOfResources;
}

}  // namespace

Place frequent_place() {
  constexpr unsigned kMostStacks = 64;
  static auto* visits = new std::unordered_map<const abi::HostSite*, unsigned>;
  const abi::HostSite* site = current_site();
  return site && ++(*visits)[site] > kMostStacks ? Place{{site->file, site->line, site->column}} : place_of(site);
}

HostCall& HostCalls::current() {
  static thread_local HostCall call;
  return call;
}

void HostCalls::report(const Finding& finding) {
  current().has_finding = true;
  checker_.reporter.report(finding);
}

void HostCalls::check_transfer() {
  const HostCall& call = current();
  bool has_source = is_plain_copy(call.function) || call.function.find("Symbol") != std::string_view::npos;
  bool is_pitched = call.function.starts_with("cudaMemcpy2D");
  for (uint64_t pointer : {call.arguments[0], has_source ? call.arguments[1] : is_pitched ? call.arguments[2] : 0}) {
    const Object* object = checker_.objects.holding(pointer);
    if (!object || !object->freed_at_tick) continue;
    return report(
        {Kind::UseAfterFree,
         {backquoted(call.function) + " was given " + object->noun() + " after it was freed", current_place()},
         {{"it was freed here", object->freed_at}, object->description()}});
  }
  if (is_plain_copy(call.function) && call.arguments[2] > 0) check_direction(call);
  for (unsigned argument = 0; has_source && argument < 2 && !call.has_finding; ++argument)
    check_host_room(call, argument);
}

void HostCalls::check_direction(const HostCall& call) {
  constexpr const char* kNames[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                    "cudaMemcpyDeviceToDevice"};
  auto stated = uint32_t(call.arguments[3]);
  if (stated >= std::size(kNames)) return;
  uint32_t actual = 0;
  for (unsigned end = 0; end < 2; ++end) {
    const Object* object = checker_.objects.holding(call.arguments[end]);
    // Memory that both sides can touch suits either direction, and a wild pointer is another matter.
    bool suits_either =
        object ? object->is_host_visible() : !call.arguments[end] || is_in_cuda_range(call.arguments[end]);
    actual |= suits_either ? stated & 1U << end : uint32_t(object != nullptr) << end;
  }
  if (actual == stated) return;
  auto side = [&](unsigned end) { return actual >> end & 1 ? "device" : "host"; };
  report({Kind::Api,
          {backquoted(call.function) + " was given the wrong direction", current_place(),
           backquoted(kNames[stated]) + ", but the source is " + side(1) + " memory and the target is " + side(0) +
               " memory"},
          {},
          "use " + backquoted(kNames[actual]) +
              (actual + stated == 3 && actual % 3 ? ", or swap the pointers: the target comes first" : "")});
}

void HostCalls::check_host_room(const HostCall& call, unsigned argument) {
  uint64_t pointer = call.arguments[argument], bytes = call.arguments[2], room = call.rooms[argument];
  if (call.function.find(argument == 0 ? "ToSymbol" : "FromSymbol") != std::string_view::npos) return;
  if (std::optional<HostHeap::Block> block = HostHeap::get().holding(pointer)) {
    room = block->address + block->bytes - pointer;
    if (bytes > room && !HostHeap::get().is_still_allocated(*block)) return;
  }
  if (bytes <= room) return;
  report({Kind::Api,
          {backquoted(call.function) + (argument == 0 ? " writes" : " reads") + " past the end of host memory",
           current_place(),
           std::string(argument == 0 ? "the target" : "the source") + " has room for " + counted(room, "byte") +
               ", not " + std::to_string(bytes)}});
}

Finding HostCalls::describe_failure(const Status& status) const {
  const abi::HostSite* site = current_site();
  const HostCall& call = current();
  std::string what = !site ? backquoted(call.function)
                           : (site->flags & abi::kLaunch ? "the launch of " : "") + backquoted(site->callee);
  const char *name = error_name(status.code()), *text = error_text(status.code());
  Finding finding{Kind::Api, {what + " failed with " + (name ? name : "an error"), current_place(), status.message()}};
  if (finding.what.label.empty() && text) finding.what.label = text;
  bool frees = call.function.starts_with("cudaFree");
  for (unsigned i = 0; i < (is_plain_copy(call.function) ? 2 : frees || is_transfer(call.function)); ++i) {
    const Object* object = checker_.objects.holding(call.arguments[i]);
    if (!object || is_sticky(status.code())) continue;
    if (frees && object->freed_at_tick) {
      finding.what = {what + " was given " + object->noun() + " that is already free", current_place()};
      finding.notes.push_back({"it was first freed here", object->freed_at});
    }
    finding.notes.push_back(object->description());
  }
  return finding;
}

void HostCalls::fail(const Status& status) {
  const abi::HostSite* site = current_site();
  const HostCall& call = current();
  int code = status.code();
  has_seen_fault_ |= is_sticky(code);
  if (call.has_finding || (is_sticky(code) && checker_.has_explained_fault)) return;
  // These are mistakes in the program, whether or not it notices.
  bool is_refused =
      code == cudaErrorInvalidValue || code == cudaErrorInvalidPitchValue || code == cudaErrorInvalidMemcpyDirection;
  if (is_refused && (is_transfer(call.function) || call.function.starts_with("cudaFree")))
    return report(describe_failure(status));

  if (!site || !(site->flags & abi::kResultUnread)) {
    std::erase_if(unread_, [&](const UnreadError& error) { return is_sticky(code) && error.code == code; });
    return;
  }
  if (std::ranges::any_of(unread_, [&](const UnreadError& error) {
        return error.code == code && (is_sticky(code) || error.finding.what.place.is_on_line_of(current_place()));
      }))
    return;
  Finding finding = describe_failure(status);
  finding.what.message += ", and the program never read the error";
  if (is_sticky(code)) finding.notes.push_back({"the error is that of an earlier kernel"});
  finding.help = site->flags & abi::kLaunch ? "call `cudaGetLastError` after a launch" : "test the result";
  unread_.push_back({std::this_thread::get_id(), code, finding});
}

void HostCalls::read_last_error() {
  std::erase_if(unread_, [](const UnreadError& error) { return error.thread == std::this_thread::get_id(); });
}

void HostCalls::report_unread_errors() {
  for (const UnreadError& error : std::exchange(unread_, {})) checker_.reporter.report(error.finding);
}

}  // namespace heddle::check
