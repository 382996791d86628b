#include <cmath>

#include "profile/report/estimates.h"
#include "profile/report/findings.h"
#include "profile/report/reports.h"
#include "profile/report/text.h"
#include "profile/report/timeline.h"

namespace heddle::profile {
namespace {

/// To the nanosecond.
double rounded(double microseconds) { return std::round(microseconds * 1000) / 1000; }

void write_counters(JsonWriter& json, const Counters& counters, bool with_zeros) {
  json.key("counters").object([&] {
    for (const CounterField& field : kCounterFields)
      if (with_zeros || counters.*field.member) json.field(field.name, counters.*field.member);
  });
  json.field("active_lanes", std::round(100 * ratio(counters.thread_instructions, counters.warp_instructions)) / 100);
}

void write_place(JsonWriter& json, const Profile& profile, SourceLine line) {
  json.field("file", profile.files[line.file]).field("line", line.line);
}

void write_occupancy(JsonWriter& json, const Profile& profile, const Launch& launch) {
  const Kernel& kernel = profile.kernels[launch.kernel];
  Occupancy occupancy = profile.occupancy(launch);
  json.field("fraction", occupancy.fraction).field("blocks_per_sm", occupancy.blocks_per_sm);
  json.field("warps_per_block", occupancy.warps_per_block).field("idle_lanes_per_block", occupancy.idle_lanes);
  json.field("registers", kernel.registers).field("registers_estimated", !kernel.registers_are_given);
  json.field("limited_by", occupancy.limited_by());
  json.key("blocks_allowed_by").object([&] {
    for (const Occupancy::Limit& limit : occupancy.limits) json.field(limit.resource, limit.blocks);
  });
}

void write_estimate(JsonWriter& json, const Profile& profile, const Launch& launch) {
  if (!launch.estimate) {
    json.key("estimated_microseconds").raw("null");
    return;
  }
  json.field("estimated_microseconds", rounded(launch.estimate->microseconds));
  json.key("estimate").object([&] {
    json.field("bound", text_of(launch.estimate->bound).name);
    json.key("microseconds_alone").object([&] {
      for (size_t bound = 0; bound < size_t(Bound::Count); ++bound)
        json.field(text_of(Bound(bound)).name, rounded(launch.estimate->alone[bound]));
    });
    Usage usage = workload_of(profile, launch).usage;
    for (auto [name, part] : {std::pair("l2_read_bytes", Part::L2Reads),
                              {"l2_write_bytes", Part::L2Writes},
                              {"dram_read_bytes", Part::DramReads},
                              {"dram_write_bytes", Part::DramWrites}})
      json.field(name, std::llround(usage[part]));
    json.field("machine_instructions", std::llround(usage[Part::Issue] * models::kSchedulersPerSm));
    json.field("counted_fraction", ratio(launch.modelled.counted_blocks, launch.modelled.blocks));
  });
}

void write_change(JsonWriter& json, const KernelChange& change) {
  json.field("title", change.title()).field("verdict", change.verdict());
  json.field("kernel_before", change.name_before).field("kernel", change.name_after);
  json.field("microseconds_before", rounded(change.cost_before)).field("microseconds", rounded(change.cost_after));
  json.field("fixed", change.fixed).field("new_findings", change.added);
  json.key("changes").array([&] {
    for (const Change& row : change.changes)
      json.object([&] { json.field("what", row.label).field("before", row.before).field("after", row.after); });
  });
}

void write_schedule(JsonWriter& json, const Profile& profile, const CpuSchedule& schedule) {
  json.field("scheduler", schedule.scheduler).field("reason", schedule.reason).field("lanes", schedule.lanes);
  for (bool scatters : {false, true}) {
    json.key(scatters ? "scatters" : "gathers").array([&] {
      for (const CpuSchedule::Gather& access : schedule.gathers) {
        if (access.is_scatter != scatters) continue;
        json.object([&] {
          write_place(json, profile, access.line);
          json.field("unless_consecutive", access.may_be_consecutive);
        });
      }
    });
  }
}

void write_trace_name(JsonWriter& json, const char* what, int process, size_t thread, const std::string& name) {
  json.object([&] {
    json.field("ph", "M").field("name", what).field("pid", process).field("tid", thread);
    json.key("args").object([&] { json.field("name", name); });
  });
}

}  // namespace

void write_activity(JsonWriter& json, const Profile& profile, const Activity& activity) {
  json.field("count", activity.runs).field("faults", activity.faults);
  write_counters(json, activity.total, true);
  json.key("lines").array([&] {
    for (const auto& [line, counters] : activity.lines) {
      json.object([&] {
        write_place(json, profile, line);
        write_counters(json, counters, false);
        if (auto time = activity.line_microseconds.find(line); time != activity.line_microseconds.end())
          json.field("estimated_microseconds", rounded(time->second / double(activity.runs)));
      });
    }
  });
}

void write_configuration(JsonWriter& json, const Profile& profile, const Launch& launch) {
  const Kernel& kernel = profile.kernels[launch.kernel];
  json.field("grid", launch.shape.grid).field("block", launch.shape.block).field("shapes_vary", launch.shapes_vary);
  json.field("static_shared_bytes", kernel.static_shared_bytes)
      .field("dynamic_shared_bytes", launch.shape.dynamic_shared_bytes);
  if (launch.caller.line) json.key("launched_from").object([&] { write_place(json, profile, launch.caller); });
  write_estimate(json, profile, launch);
  json.key("occupancy").object([&] { write_occupancy(json, profile, launch); });
  json.key("cpu").object([&] { write_schedule(json, profile, profile.schedule(launch)); });
}

void write_findings(JsonWriter& json, const Profile& profile) {
  json.key("findings").array([&] {
    for (const Finding& finding : find_waste(profile)) {
      json.object([&] {
        const Kernel& kernel = profile.kernels[finding.kernel];
        json.field("kind", finding.kind).field("kernel", kernel.name).field("symbol", kernel.symbol);
        write_place(json, profile, finding.line);
        json.field("message", finding.what).field("help", finding.help);
        json.field("estimated_gain_microseconds", rounded(finding.gain));
      });
    }
  });
}

void write_accuracy(JsonWriter& json, const Profile& profile) {
  json.key("estimates").object([&] {
    json.field("checked_on", kCheckedGpus).field("mean_error_factor", kMeanError);
    json.field("note", accuracy_note(profile.gpu));
  });
}

void write_comparison(JsonWriter& json, const Profile& profile) {
  if (!profile.comparison) return;
  const Comparison& comparison = *profile.comparison;
  json.key("comparison").object([&] {
    json.field("with", comparison.path).field("gpu_before", comparison.gpu_before);
    json.field("by", comparison.is_by_estimate ? "estimate" : "peak-rates");
    json.key("program").object([&] { write_change(json, comparison.program); });
    json.key("kernels").array([&] {
      for (const KernelChange& kernel : comparison.kernels) json.object([&] { write_change(json, kernel); });
    });
  });
}

std::string json_report(const Profile& profile) {
  JsonWriter json(3);
  json.object([&] {
    json.field("version", kReportVersion).field("program", profile.program).field("gpu", profile.gpu.name);
    write_accuracy(json, profile);
    write_findings(json, profile);
    write_comparison(json, profile);
    json.key("launches").array([&] {
      for (const Launch& launch : profile.launches) {
        if (!launch.is_reported()) continue;
        json.object([&] {
          json.field("kernel", profile.kernels[launch.kernel].name)
              .field("symbol", profile.kernels[launch.kernel].symbol);
          write_configuration(json, profile, launch);
          write_activity(json, profile, launch);
        });
      }
    });
  });
  return json.text();
}

std::string chrome_trace(const Profile& profile) {
  Timeline timeline = lay_out_timeline(profile);
  JsonWriter json(2);
  auto write_process = [&](int process, const std::string& name, Interval Span::* interval) {
    write_trace_name(json, "process_name", process, 0, name);
    // Viewers take a thread's number to be unique across processes.
    auto thread_of = [&](size_t track) { return 2 * (track + 1) + process; };
    for (size_t track = 0; track < timeline.tracks.size(); ++track)
      write_trace_name(json, "thread_name", process, thread_of(track), timeline.tracks[track]);
    for (const Span& span : timeline.spans) {
      // Whole nanoseconds, so that rounding cannot make one span reach into the next.
      double start = std::round((span.*interval).start * 1000), end = std::round((span.*interval).end * 1000);
      json.object([&] {
        json.field("ph", "X").field("name", span.name).field("pid", process).field("tid", thread_of(span.track));
        json.field("ts", start / 1000).field("dur", (end - start) / 1000);
        if (span.bytes) json.key("args").object([&] { json.field("bytes", span.bytes); });
      });
    }
  };
  json.object([&] {
    json.key("otherData").object([&] {
      json.field("version", kReportVersion).field("cut_short", timeline.is_cut_short);
    });
    json.key("traceEvents").array([&] {
      write_process(1, "Estimate for the " + std::string(profile.gpu.name) + " (not measured)", &Span::modelled);
      write_process(2, "This CPU, while profiling", &Span::on_cpu);
    });
  });
  return json.text();
}

}  // namespace heddle::profile
