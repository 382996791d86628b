#include <cmath>

#include "profile/report/findings.h"
#include "profile/report/reports.h"
#include "profile/report/text.h"
#include "profile/report/timeline.h"

namespace heddle::profile {
namespace {

constexpr int kReportVersion = 1;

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
      });
    }
  });
}

void write_configuration(JsonWriter& json, const Profile& profile, const Launch& launch) {
  const Kernel& kernel = profile.kernels[launch.kernel];
  json.field("grid", launch.shape.grid).field("block", launch.shape.block).field("shapes_vary", launch.shapes_vary);
  json.field("static_shared_bytes", kernel.static_shared_bytes)
      .field("dynamic_shared_bytes", launch.shape.dynamic_shared_bytes);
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
      });
    }
  });
}

std::string json_report(const Profile& profile) {
  JsonWriter json(3);
  json.object([&] {
    json.field("version", kReportVersion).field("program", profile.program).field("gpu", profile.gpu.name);
    write_findings(json, profile);
    json.key("launches").array([&] {
      for (const Launch& launch : profile.launches) {
        if (launch.runs == 0) continue;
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
      write_process(1, "Model of the " + std::string(profile.gpu.name) + " (not measured)", &Span::modelled);
      write_process(2, "This CPU, while profiling", &Span::on_cpu);
    });
  });
  return json.text();
}

}  // namespace heddle::profile
