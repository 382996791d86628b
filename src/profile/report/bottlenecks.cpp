// Findings that no single request shows: each needs a pattern in the counters, and a clear gain when the estimate is
// made again with the remedy applied. What a remedy leaves of each part is typical of the step between two kernels in
// bench/gpu_model/course, so a gain is rougher than an estimate.
#include <algorithm>
#include <cmath>

#include "profile/estimate/rates.h"
#include "profile/report/estimates.h"
#include "profile/report/findings.h"
#include "profile/report/text.h"

namespace heddle::profile {
namespace {

constexpr double kLeastGain = 0.08;       ///< Of the kernel's time.
constexpr double kLeastMicroseconds = 1;  ///< Gained by each launch.

Remedy all_of(std::vector<Remedy> remedies) {
  return [remedies = std::move(remedies)](const Launch& launch, Workload& work) {
    for (const Remedy& remedy : remedies) remedy(launch, work);
  };
}

class Adviser {
 public:
  Adviser(const Profile& profile, uint32_t kernel, std::vector<Finding>& findings)
      : profile_(profile),
        index_(kernel),
        kernel_(profile.kernels[kernel]),
        launch_(profile.launches[kernel_.heaviest_launch]),
        c_(launch_.total),
        work_(workload_of(profile, launch_)),
        findings_(findings) {}

  void run() {
    reloaded_data();
    shared_traffic();
    narrow_accesses();
    hot_atomics();
    slow_arithmetic();
    waiting();
    grid();
    launches();
  }

 private:
  bool add(std::string_view kind, SourceLine line, std::string what, std::string help, const Remedy& remedy) {
    double gain = microseconds_saved(profile_, kernel_, remedy);
    if (gain < std::max(kLeastGain * kernel_.microseconds, kLeastMicroseconds * double(kernel_.runs))) return false;
    findings_.push_back({kind, index_, line, std::move(what), std::move(help), 0, gain});
    return true;
  }

  bool has(std::string_view kind) const {
    return std::ranges::any_of(findings_, [&](const Finding& f) { return f.kernel == index_ && f.kind == kind; });
  }
  double alone(Bound bound) const { return launch_.estimate->alone[size_t(bound)]; }
  double each_run(uint64_t count) const { return ratio(count, launch_.runs); }
  double threads() const { return work_.blocks * launch_.shape.threads_per_block(); }

  SourceLine line_with_most(Part part) const {
    return std::ranges::max_element(launch_.usage, {}, [&](const auto& line) { return line.second[part]; })->first;
  }
  SourceLine line_with_most(uint64_t Counters::* counter) const {
    return std::ranges::max_element(launch_.lines, {}, [&](const auto& line) { return line.second.*counter; })->first;
  }

  void reloaded_data() {
    double times = each_run(c_.global_load_bytes) / std::max(work_.usage[Part::DramReads], 1.0);
    if (times < 8 || c_.global_load_bytes < c_.shared_bytes || each_run(c_.global_load_bytes) < 64 * threads() ||
        has("uncoalesced-load"))
      return;
    add("reloaded-data", line_with_most(&Counters::global_load_requests),
        "threads load each byte of global memory about " + grouped(std::llround(times)) + " times",
        "let each block copy a tile into `__shared__` memory once, and have its threads read it there",
        all_of({reduce({}, {Part::L1, Part::Issue}, 0.6), reduce({}, {Part::Link, Part::L2, Part::Waiting}, 0.25)}));
  }

  void shared_traffic() {
    double products = double(c_.flops_fp16 + c_.flops_fp32 + c_.flops_fp64) / 2;
    double words = double(c_.shared_bytes) / (c_.flops_fp64 > c_.flops_fp32 ? 8 : 4) / products;
    if (each_run(uint64_t(products)) < 32 * threads() || words < 0.7 || words > 3 || has("bank-conflict")) return;
    add("shared-traffic", line_with_most(&Counters::shared_requests),
        "each multiply-add takes " + decimal(words) + " values from shared memory",
        words > 1.5
            ? "let each thread compute several results, such as a column of 8, so that it can keep a value in a "
              "register and use it for all of them"
            : "let each thread compute a 2-D tile of results, such as 8x8: load a column and a row into "
              "registers, and add up their outer product",
        all_of({reduce({}, {Part::Shared, Part::Waiting, Part::Chain}, 0.4), reduce({}, {Part::Issue}, 0.75)}));
  }

  void narrow_accesses() {
    uint64_t requests = c_.global_load_requests + c_.global_store_requests;
    double width = ratio(c_.global_load_bytes + c_.global_store_bytes, requests) / kLanes;
    // Vectors suit lanes that have neighbouring elements, not scattered ones and not the same one.
    double used = ratio(c_.global_load_bytes, c_.global_load_sectors * kSectorBytes);
    if (requests == 0 || width > 4 || width < 1 || used < 0.5 || used > 2 || has("reloaded-data") ||
        has("shared-traffic") || work_.blocks * work_.warps_per_block < profile_.gpu.sms)
      return;
    auto fewer_requests = [](const Launch& launch, Workload& work) {
      const Counters& c = launch.total;
      double saved = 0.75 * ratio(c.global_load_requests + c.global_store_requests, launch.runs);
      // Each request has an instruction for its address too.
      work.usage[Part::Issue] -= std::min(2 * saved / models::kSchedulersPerSm, work.usage[Part::Issue] / 2);
    };
    add("narrow-accesses", line_with_most(&Counters::global_load_requests),
        "global memory moves " + counted(std::llround(width), "byte") +
            " for each lane and request, where it could move 16",
        c_.shared_requests > 2 * requests ? "load and store aligned `float4` vectors, and lay the tiles out so that a "
                                            "thread's values lie side by side "
                                            "in shared memory too, transposing one if need be"
                                          : "let each thread load and store an aligned vector, such as `float4`",
        all_of({fewer_requests, reduce({}, {Part::Waiting}, 0.5)}));
  }

  void hot_atomics() {
    if (c_.atomics == 0 || has("atomic-contention") || launch_.estimate->bound != Bound::Atomics) return;
    bool is_global = work_.usage[Part::Atomics] * profile_.gpu.sms > work_.usage[Part::SharedAtomics];
    add("atomic-traffic", line_with_most(is_global ? Part::Atomics : Part::SharedAtomics),
        counted(c_.atomics / launch_.runs, "atomic") + " take turns in " + (is_global ? "L2" : "shared memory"),
        is_global ? "let each block gather its updates in shared memory, and add them to global memory once"
                  : "sum in registers first, or give each warp counters of its own",
        reduce({}, {Part::Atomics, Part::SharedAtomics}, 0.1));
  }

  void slow_arithmetic() {
    if (c_.flops_fp64 && !has("double-precision") && alone(Bound::Fp64) >= alone(Bound::Issue))
      add("double-precision", line_with_most(Part::Fp64),
          counted(c_.flops_fp64, "FLOP") + " in `double` keep its pipeline busy",
          "if `float` is precise enough, use it, and write constants as `0.5f`", reduce({}, {Part::Fp64}, 0));
    if (2 * alone(Bound::Special) >= alone(Bound::Issue) && work_.usage[Part::Special] > 0) {
      SourceLine line = line_with_most(Part::Special);
      add("slow-arithmetic", line, "divisions, roots or conversions take much of the time",
          "divide by constants or multiply by a reciprocal; where a few bits do not matter, use `rsqrtf` and "
          "`__fdividef`, or `--use_fast_math`",
          reduce(line, {Part::Special, Part::Issue, Part::Fp32, Part::Integer, Part::Chain}, 0.5));
    }
  }

  void waiting() {
    if ((launch_.estimate->bound != Bound::Latency && launch_.estimate->bound != Bound::Barriers) ||
        has("reloaded-data") || has("narrow-accesses") || work_.imbalance.chain > 4)
      return;
    if (work_.usage[Part::Waiting] > work_.usage[Part::Chain])
      add("memory-latency", line_with_most(Part::Waiting),
          "warps wait for global loads " +
              percent(work_.usage[Part::Waiting] / (work_.usage[Part::Waiting] + work_.usage[Part::Chain])) +
              " of the time, and too few other warps are ready",
          "have more loads in flight: give each thread several elements and load them all before using any, and mark "
          "pointers `__restrict__` so that loads may pass stores",
          reduce({}, {Part::Waiting}, 0.25));
    else if (each_run(c_.barriers) >= 4 * work_.blocks * work_.warps_per_block)
      add("barrier-latency", line_with_most(&Counters::barriers),
          "a block passes " + grouped(std::llround(each_run(c_.barriers) / work_.blocks / work_.warps_per_block)) +
              " barriers, with little work between them",
          "let each thread combine several elements first, and use warp shuffles for the last 32",
          reduce({}, {Part::Chain, Part::Issue, Part::Barriers, Part::Waiting}, 0.4));
  }

  void grid() {
    const Gpu& gpu = profile_.gpu;
    if (work_.blocks < gpu.sms * work_.blocks_per_sm / 2.0)
      add("too-few-blocks", {},
          "the grid has " + counted(launch_.shape.blocks(), "block") + ", and the " + std::string(gpu.name) + "'s " +
              counted(gpu.sms, "SM") + " could hold " + grouped(uint64_t{gpu.sms} * work_.blocks_per_sm),
          "split the work more finely: smaller tiles, fewer elements for each thread, or a warp for what a thread does "
          "now",
          [&](const Launch&, Workload& work) { work = spread_out(gpu, work); });
    if (work_.imbalance.chain > 2)
      add("uneven-blocks", {},
          "the longest block runs " + decimal(work_.imbalance.chain) + " times as long as the mean",
          "cut the long pieces of work up, or share the work out by its size",
          [](const Launch&, Workload& work) { work.imbalance = {}; });
    if (launch_.estimate->bound == Bound::Launch && work_.blocks > gpu.sms * work_.blocks_per_sm)
      add("small-blocks", {}, counted(launch_.shape.blocks(), "block") + " take longer to start than to run",
          "use 256 threads in a block, or give each thread several elements", [](const Launch&, Workload& work) {
            work.blocks /= 4;
            work.usage[Part::Chain] /= 4, work.usage[Part::Waiting] /= 4;
          });
  }

  void launches() {
    constexpr uint64_t kManyLaunches = 100;
    double overhead = kLaunchMicroseconds * double(kernel_.runs);
    if (kernel_.runs >= kManyLaunches && 2 * overhead > kernel_.microseconds)
      findings_.push_back({"small-launches",
                           index_,
                           {},
                           counted(kernel_.runs, "launch") + " each take longer to start than to run",
                           "move the loop into the kernel, fuse kernels, or launch them as a CUDA graph",
                           0,
                           overhead / 2});
  }

  const Profile& profile_;
  uint32_t index_;
  const Kernel& kernel_;
  const Launch& launch_;
  const Counters& c_;
  Workload work_;
  std::vector<Finding>& findings_;
};

}  // namespace

void find_bottlenecks(const Profile& profile, uint32_t kernel, std::vector<Finding>& findings) {
  const Launch& heaviest = profile.launches[profile.kernels[kernel].heaviest_launch];
  if (heaviest.estimate && !heaviest.usage.empty() && !heaviest.lines.empty()) Adviser(profile, kernel, findings).run();
}

}  // namespace heddle::profile
