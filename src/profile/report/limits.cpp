#include "profile/report/limits.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "profile/report/text.h"

namespace heddle::profile {
namespace {

struct Ratio {
  std::string_view name;
  std::pair<uint64_t, uint64_t> (*terms)(const Counters&);
};

#define RATIO(name, part, whole) {name, [](const Counters& c) { return std::pair(part, whole); }}
constexpr Ratio kRatios[] = {
    RATIO("sectors_per_request", c.global_load_sectors + c.global_store_sectors,
          c.global_load_requests + c.global_store_requests),
    RATIO("load_sectors_per_request", c.global_load_sectors, c.global_load_requests),
    RATIO("store_sectors_per_request", c.global_store_sectors, c.global_store_requests),
    RATIO("sectors_per_ideal", c.global_load_sectors + c.global_store_sectors,
          c.global_load_sectors_ideal + c.global_store_sectors_ideal),
    RATIO("wavefronts_per_ideal", c.shared_wavefronts, c.shared_wavefronts_ideal),
    RATIO("active_lanes", c.thread_instructions, c.warp_instructions),
    RATIO("divergent_fraction", c.divergent_branches, c.branches),
};
#undef RATIO

/// Counts that hold for any way of doing the work, as `--require` wants them.
constexpr std::pair<std::string_view, uint64_t (*)(const Counters&)> kSums[] = {
    {"flops", [](const Counters& c) { return c.flops(); }},
    {"global_bytes", [](const Counters& c) { return c.global_bytes(); }}};

constexpr std::string_view kTime = "estimated_microseconds";

std::string number_text(double number) {
  std::ostringstream text;
  text.precision(number >= 1e5 ? 15 : 6);
  text << number;
  return text.str();
}

}  // namespace

std::pair<std::string, std::string> split_kernel_prefix(const std::string& text) {
  size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {"", text};
  return {text.substr(0, colon), text.substr(colon + 1)};
}

Status require_kernel(const Profile& profile, const std::string& name) {
  constexpr size_t kLongestList = 400;
  std::string names;
  for (const Kernel& kernel : profile.kernels) {
    if (name.empty() || kernel.is_called(name)) return {};
    names += (names.empty() ? "; the program launched " : ", ") + kernel.name;
  }
  return Status::error((name.empty() ? "no kernel" : "no kernel `" + name + "`") + " was launched" +
                       printable(names, kLongestList));
}

std::vector<std::string> idle_kernels(const Profile& profile) {
  std::vector<std::string> names;
  for (const Kernel& kernel : profile.kernels) {
    const Counters& c = kernel.total;
    if (kernel.runs &&
        c.global_store_requests + c.global_atomic_requests + c.texture_requests + c.bulk_store_bytes == 0)
      names.push_back(printable(kernel.name, 200));
  }
  return names;
}

Result<Limit> Limit::parse(const std::string& text, Kind kind) {
  Limit limit;
  auto [kernel, rest] = split_kernel_prefix(text);
  size_t equals = std::min(rest.find('='), rest.size());
  limit.kernel_ = kernel;
  limit.name_ = rest.substr(0, equals);
  limit.is_maximum_ = kind == Kind::Most;
  limit.is_total_ = kind == Kind::Total;
  const char* end = rest.data() + rest.size();
  auto parsed = std::from_chars(rest.data() + std::min(equals + 1, rest.size()), end, limit.bound_);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(limit.bound_) || limit.bound_ < 0)
    return Status::error("`" + text + "` is not a limit; write [KERNEL:]METRIC=NUMBER, such as sectors_per_request=8");

  if (limit.name_ == "occupancy" || limit.name_ == "divergent_fraction")
    if (limit.bound_ > 1) return Status::error("`" + limit.name_ + "` is a fraction, from 0 to 1");
  for (auto [name, sum] : kSums) {
    if (name != limit.name_) continue;
    limit.metric_ = [sum](const Counters& c) { return double(sum(c)); };
    limit.is_count_ = true;
    return limit;
  }
  if (auto field = std::ranges::find(kCounterFields, limit.name_, &CounterField::name);
      field != std::end(kCounterFields)) {
    limit.metric_ = [member = field->member](const Counters& c) { return double(c.*member); };
    limit.is_count_ = true;
    return limit;
  }
  if (limit.is_total_)
    return Status::error("`--require` takes flops, global_bytes or a counter of the JSON report, not `" + limit.name_ +
                         "`");
  if (limit.name_ == "occupancy" || limit.name_ == kTime) return limit;
  std::string names;
  for (const Ratio& known : kRatios) {
    names += std::string(known.name) + ", ";
    if (known.name != limit.name_) continue;
    limit.metric_ = [terms = known.terms](const Counters& c) {
      auto [part, whole] = terms(c);
      return whole ? std::optional(ratio(part, whole)) : std::nullopt;
    };
    return limit;
  }
  return Status::error("unknown metric `" + limit.name_ + "`; choose " + names +
                       "occupancy, estimated_microseconds, flops, global_bytes, or a counter of the JSON report");
}

std::optional<double> Limit::measure(const Profile& profile, const Launch& launch) const {
  if (launch.runs == 0) return std::nullopt;
  if (name_ == kTime) return launch.estimate->microseconds;
  if (!metric_) return profile.occupancy(launch).fraction;
  return is_count_ ? *metric_(launch.total) / double(launch.runs) : metric_(launch.total);
}

std::string Limit::worst_line(const Profile& profile, const Launch& launch) const {
  std::optional<std::pair<SourceLine, double>> worst;
  for (const auto& [line, counters] : launch.lines) {
    std::optional<double> value =
        metric_ && line.line && (is_maximum_ || !is_count_) ? metric_(counters) : std::nullopt;
    if (value && (!worst || is_worse(*value, worst->second))) worst = {line, *value};
  }
  return worst ? "; the worst line is " + profile.place(worst->first) : "";
}

std::vector<std::string> Limit::check_total(const Profile& profile) const {
  double total = 0;
  for (const Kernel& kernel : profile.kernels)
    if (kernel_.empty() || kernel.is_called(kernel_)) total += *metric_(kernel.total);
  if (total >= bound_) return {};
  return {(kernel_.empty() ? "the kernels" : "the launches of `" + kernel_ + "`") + " have " + name_ + " " +
          number_text(total) + " in all, and " + number_text(bound_) + " is required"};
}

Result<std::vector<std::string>> Limit::check(const Profile& profile) const {
  HEDDLE_TRY(require_kernel(profile, kernel_));
  if (is_total_) return check_total(profile);
  if (name_ == kTime && std::ranges::any_of(profile.launches, [](const Launch& l) { return l.runs && !l.estimate; }))
    return Status::error("a launch has no estimate; link the program again with this release of Heddle");
  std::vector<std::string> breaches;
  for (const Kernel& kernel : profile.kernels) {
    if (!kernel_.empty() && !kernel.is_called(kernel_)) continue;
    const Launch* worst = nullptr;
    double worst_value = bound_;
    for (uint32_t index : kernel.launches) {
      std::optional<double> value = measure(profile, profile.launches[index]);
      if (!value || !is_worse(*value, worst_value)) continue;
      worst = &profile.launches[index];
      worst_value = *value;
    }
    if (worst)
      breaches.push_back("kernel `" + printable(kernel.name, 200) + "` has " + name_ + " " + number_text(worst_value) +
                         (is_maximum_ ? ", above" : ", below") + " the limit of " + number_text(bound_) +
                         worst_line(profile, *worst));
  }
  return breaches;
}

}  // namespace heddle::profile
