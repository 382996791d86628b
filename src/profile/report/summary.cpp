#include <algorithm>
#include <cmath>
#include <sstream>

#include "profile/report/estimates.h"
#include "profile/report/findings.h"
#include "profile/report/reports.h"
#include "profile/report/text.h"

namespace heddle::profile {
namespace {

constexpr size_t kMostFindings = 5, kMostKernels = 8, kMostPlaces = 4, kWidth = 100, kLongestName = 100,
                 kLongestPath = 400, kLabel = 15, kWideLabel = 19;

constexpr double kNoGain = 0.02;

class Summary {
 public:
  explicit Summary(const Profile& profile) : profile_(profile) {}

  std::string write() {
    std::vector<const Kernel*> kernels;
    uint64_t runs = 0;
    for (const Kernel& kernel : profile_.kernels) {
      if (kernel.runs) kernels.push_back(&kernel);
      runs += kernel.runs;
    }
    if (kernels.empty()) {
      text_ = "heddle profile: no kernel ran to its end\n";
      if (profile_.comparison) add_comparison(*profile_.comparison);
      return text_;
    }
    text_ = "\nheddle profile: " + counted(runs, "launch") + " of " + counted(kernels.size(), "kernel") +
            ", counted on this CPU by the rules of the " + std::string(profile_.gpu.name) + "\n";
    if (std::ranges::any_of(kernels, &Kernel::microseconds)) add_paragraph("", accuracy_note(profile_.gpu));
    add_findings();
    std::ranges::sort(kernels, std::greater(), [&](const Kernel* kernel) {
      return std::pair(kernel->microseconds, Demand(profile_.gpu, kernel->total).sum());
    });
    for (size_t i = 0; i < std::min(kernels.size(), kMostKernels); ++i) add_kernel(*kernels[i]);
    if (kernels.size() > kMostKernels)
      text_ += "\nand " + counted(kernels.size() - kMostKernels, "lighter kernel") + "; see --html or --json\n";
    if (profile_.comparison) add_comparison(*profile_.comparison);
    return text_;
  }

 private:
  /// Wraps `body`, and indents the later lines as far as `lead` reaches.
  void add_paragraph(const std::string& lead, const std::string& body) {
    std::istringstream words(body);
    std::string line = lead;
    for (std::string word; words >> word; line += (line.size() > lead.size() ? " " : "") + word)
      if (line.size() > lead.size() && line.size() + word.size() >= kWidth)
        text_ += std::exchange(line, std::string(lead.size(), ' ')) + "\n";
    text_ += line + "\n";
  }

  void add_row(std::string label, const std::string& body, size_t label_width = kLabel) {
    label.resize(label_width, ' ');
    add_paragraph("  " + label, body);
  }

  void add_findings() {
    std::vector<Finding> findings = find_waste(profile_);
    text_ += findings.empty() ? "\nNothing stands out as worth fixing.\n" : "\nWorth fixing first:\n";
    for (size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i) {
      const Finding& finding = findings[i];
      text_ += "\n";
      add_paragraph(std::to_string(i + 1) + ". ",
                    "kernel `" + printable(profile_.kernels[finding.kernel].name, kLongestName) + "`: " + finding.what);
      if (finding.line.line) add_source(finding.line);
      add_paragraph("   help: ", finding.help);
      if (double time = profile_.kernels[finding.kernel].microseconds; time > 0 && !std::isinf(finding.waste))
        add_paragraph("   gain: ", finding.gain < kNoGain * time
                                       ? "little, while something else bounds the kernel"
                                       : "about " + duration(finding.gain) + " of " + duration(time));
    }
    if (findings.size() > kMostFindings)
      text_ += "\nand " + grouped(findings.size() - kMostFindings) + " more; see --html or --json\n";
  }

  void add_source(SourceLine place) {
    text_ += "   --> " + printable(profile_.place(place), kLongestPath) + "\n";
    std::vector<std::string> lines = read_source(profile_.files[place.file]);
    if (place.line > lines.size()) return;
    std::string_view line = lines[place.line - 1];
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    text_ += "    |  " + printable(line, 2 * kWidth) + "\n";
  }

  void add_requests(const char* label, uint64_t requests, uint64_t units, uint64_t ideal, const std::string& unit) {
    std::string each = decimal(ratio(units, requests));
    if (requests)
      add_row(label, counted(requests, "request") + ", " + each + " " + unit + (each == "1" ? "" : "s") +
                         " each (ideal " + decimal(ratio(ideal, requests)) + ")");
  }

  void add_kernel(const Kernel& kernel) {
    const Counters& c = kernel.total;
    const Launch& launch = profile_.launches[kernel.heaviest_launch];
    bool shapes_vary = std::ranges::any_of(
        kernel.launches, [&](uint32_t other) { return profile_.launches[other].shape != launch.shape; });
    text_ += "\nkernel `" + printable(kernel.name, kLongestName) + "`: " + counted(kernel.runs, "launch") +
             (shapes_vary ? ", the heaviest with" : ",") + " grid " + shape_text(launch.shape.grid) + ", block " +
             shape_text(launch.shape.block) + "\n";
    if (launch.caller.line) add_row("launched from", printable(profile_.place(launch.caller), kLongestPath));
    add_estimate(kernel, launch);
    if (kernel.faults)
      add_row("faults",
              counted(kernel.faults, "launch") + " stopped early, so the counts are partial; try `heddle check`");
    add_requests("global loads", c.global_load_requests, c.global_load_sectors, c.global_load_sectors_ideal, "sector");
    add_requests("global stores", c.global_store_requests, c.global_store_sectors, c.global_store_sectors_ideal,
                 "sector");
    add_requests("shared memory", c.shared_requests, c.shared_wavefronts, c.shared_wavefronts_ideal, "wavefront");
    if (c.bulk_copies)
      add_row("bulk copies", grouped(c.bulk_copies) + ", which load " + byte_size(double(c.bulk_load_bytes)) +
                                 " and store " + byte_size(double(c.bulk_store_bytes)));
    if (c.peer_requests)
      add_row("cluster", counted(c.peer_requests, "request") + " to the shared memory of other blocks");
    add_row("lanes", decimal(ratio(c.thread_instructions, c.warp_instructions)) + " of 32 active" +
                         (c.branches ? "; " + grouped(c.divergent_branches) + " of " + counted(c.branches, "branch") +
                                           " split a warp"
                                     : ""));
    add_row("work", counted(c.flops(), "FLOP") + ", " + counted(c.global_bytes(), "global byte") + ", " +
                        counted(c.atomics, "atomic") + ", " + counted(c.barriers, "barrier arrival"));
    if (c.texture_requests)
      add_row("not counted", "the memory traffic of " + counted(c.texture_requests, "texture or surface request"));
    add_occupancy(kernel, launch);
    add_schedule(profile_.schedule(launch));
  }

  void add_estimate(const Kernel& kernel, const Launch& launch) {
    if (!launch.estimate) return add_row("estimated time", "none: link the program again with this release of Heddle");
    const Estimate& estimate = *launch.estimate;
    const BoundText& bound = text_of(estimate.bound);
    std::string time = duration(estimate.microseconds);
    add_row("estimated time",
            (kernel.runs > 1 ? duration(kernel.microseconds) + " in all; " + time + " for the heaviest" : time) +
                ", bound by " + std::string(bound.phrase) + "; " + std::string(bound.help));
    Usage usage = workload_of(profile_, launch).usage;
    double dram = usage[Part::DramReads] + usage[Part::DramWrites], l2 = usage[Part::L2Reads] + usage[Part::L2Writes];
    if (l2 > 0)
      add_row("traffic", "about " + byte_size(l2) + " with L2 and " + byte_size(dram) + " with DRAM, which is " +
                             percent(dram / estimate.microseconds * 1e6 / profile_.gpu.memory_bytes) + " of its peak");
    if (launch.modelled.counted_blocks < launch.modelled.blocks)
      add_row("sampled", "the counts are scaled up from " + grouped(launch.modelled.counted_blocks) + " of " +
                             counted(launch.modelled.blocks, "block"));
  }

  void add_comparison(const Comparison& comparison) {
    text_ += "\n";
    add_paragraph(
        "", "Compared with " + printable(comparison.path, kLongestPath) +
                (comparison.gpu_before == profile_.gpu.name
                     ? ""
                     : ", which is for the " + printable(comparison.gpu_before, kLongestName)) +
                (comparison.is_by_estimate ? ", by estimated time:"
                                           : ", by the counters at peak rates, since one side has no estimates:"));
    auto add_heading = [&](const KernelChange& change) {
      std::string times = change.is_on_both_sides()
                              ? duration(change.cost_before) + " -> " + duration(change.cost_after)
                              : duration(change.cost_before + change.cost_after);
      text_ += "\n" + change.title() + ": " + times + ", " + change.verdict() + "\n";
    };
    for (size_t i = 0; i < std::min(comparison.kernels.size(), kMostKernels); ++i) {
      const KernelChange& kernel = comparison.kernels[i];
      add_heading(kernel);
      for (const Change& change : kernel.changes)
        add_row(change.label, change.before + " -> " + change.after, kWideLabel);
      for (const std::string& kind : kernel.fixed) add_row("fixed", printable(kind, kLongestName), kWideLabel);
      for (const std::string& kind : kernel.added) add_row("new finding", kind, kWideLabel);
    }
    if (comparison.kernels.size() != 1) add_heading(comparison.program);
  }

  void add_occupancy(const Kernel& kernel, const Launch& launch) {
    Occupancy occupancy = profile_.occupancy(launch);
    std::string limits;
    for (std::string_view resource : occupancy.limited_by())
      limits += (limits.empty() ? "" : " and ") + std::string(resource);
    std::ranges::replace(limits, '_', ' ');
    std::string text = percent(occupancy.fraction) + ": " + counted(occupancy.blocks_per_sm, "block") +
                       " per SM, limited by " + limits + "; " + counted(kernel.registers, "register") +
                       (kernel.registers_are_given ? " (given)" : " (estimated)");
    if (occupancy.idle_lanes) text += "; " + counted(occupancy.idle_lanes, "idle lane") + " in each block's last warp";
    if (launch.shape.blocks() < profile_.gpu.sms)
      text +=
          "; the grid has work for only " + grouped(launch.shape.blocks()) + " of " + counted(profile_.gpu.sms, "SM");
    add_row("occupancy", text);
  }

  void add_schedule(const CpuSchedule& schedule) {
    std::string text = (schedule.scheduler == "simd" ? "SIMD scheduler, " + counted(schedule.lanes, "lane")
                                                     : schedule.scheduler + " scheduler") +
                       ": " + schedule.reason;
    for (size_t i = 0; i < std::min(schedule.gathers.size(), kMostPlaces); ++i) {
      const CpuSchedule::Gather& access = schedule.gathers[i];
      text += (access.is_scatter ? "; scatter at " : "; gather at ") +
              printable(profile_.place(access.line), kLongestPath) +
              (access.may_be_consecutive ? " unless consecutive" : "");
    }
    if (schedule.gathers.size() > kMostPlaces)
      text += "; and " + grouped(schedule.gathers.size() - kMostPlaces) + " more";
    add_row("on this CPU", text);
  }

  const Profile& profile_;
  std::string text_;
};

}  // namespace

std::string terminal_summary(const Profile& profile) { return Summary(profile).write(); }

}  // namespace heddle::profile
