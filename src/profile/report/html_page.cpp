// The page is the fixed text of ../page, and one JSON value. Its scripts put strings into the document only as text.
#include <algorithm>
#include <cmath>
#include <set>

#include "profile/report/reports.h"
#include "profile/report/text.h"
#include "profile/report/timeline.h"

namespace heddle::profile {
namespace {

constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kDataMark = "{{profile}}";

constexpr size_t kMostLaunchViews = 16, kMostSamplesOfALine = 6, kLongestLine = 400;
constexpr uint32_t kContextLines = 8;

void write_gpu(JsonWriter& json, const Gpu& gpu) {
  json.field("name", gpu.name)
      .field("sms", gpu.sms)
      .field("warps_per_sm", gpu.warps_per_sm)
      .field("memory_bytes", gpu.memory_bytes);
  json.field("fp16", gpu.fp16).field("fp32", gpu.fp32).field("fp64", gpu.fp64).field("tensor", gpu.tensor);
}

/// Only the lines near those that ran, since a page gets passed around.
void write_sources(JsonWriter& json, const Profile& profile) {
  std::map<uint32_t, std::set<uint32_t>> wanted;
  for (const Kernel& kernel : profile.kernels)
    for (const auto& [place, counters] : kernel.lines)
      for (uint32_t step = 0; place.line && step <= 2 * kContextLines; ++step)
        if (place.line + step > kContextLines) wanted[place.file].insert(place.line + step - kContextLines);
  for (const auto& [file, numbers] : wanted) {
    std::vector<std::string> lines = read_source(profile.files[file]);
    json.key(profile.files[file]).object([&] {
      for (uint32_t number : numbers)
        if (number <= lines.size()) json.field(std::to_string(number), lines[number - 1].substr(0, kLongestLine));
    });
  }
}

void write_sample(JsonWriter& json, const Profile& profile, const SampleRecord& record) {
  constexpr const char* kMemories[] = {"global", "shared", "local", "constant"};
  const Sample& sample = record.sample;
  json.field("file", profile.files[record.line.file]).field("line", record.line.line);
  json.field("memory", kMemories[size_t(sample.type.memory) % std::size(kMemories)]).field("bytes", sample.type.bytes);
  json.field("operation", sample.type.is_atomic()                     ? "atomic"
                          : sample.type.operation == Operation::Store ? "store"
                                                                      : "load");
  json.field("units", sample.cost.units)
      .field("ideal", sample.cost.ideal)
      .field("warp", sample.warp)
      .field("block", sample.block);
  json.field("grid", profile.launches[record.launch].shape.grid);
  json.key("addresses").array([&] {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      sample.mask >> lane & 1 ? json.value(sample.addresses[lane]) : json.raw("null");
  });
}

/// An unrolled loop gives a line many instructions that cost the same. One stands for them all.
void write_samples(JsonWriter& json, const Profile& profile, const Activity& activity) {
  std::vector<const SampleRecord*> samples;
  samples.reserve(activity.samples.size());
  for (const auto& [site, record] : activity.samples) samples.push_back(&record);
  std::ranges::sort(samples, std::greater(), [](const SampleRecord* record) { return record->sample.rank(); });
  std::map<SourceLine, std::set<std::tuple<Memory, Operation, uint8_t, uint8_t>>> shown;
  for (const SampleRecord* record : samples) {
    const Sample& sample = record->sample;
    auto& kinds = shown[record->line];
    if (kinds.size() < kMostSamplesOfALine &&
        kinds.emplace(sample.type.memory, sample.type.operation, sample.type.bytes, sample.cost.units).second)
      json.object([&] { write_sample(json, profile, *record); });
  }
}

void write_view(JsonWriter& json, const Profile& profile, const std::string& label, const Activity& activity,
                const Launch& launch) {
  json.object([&] {
    json.field("label", label);
    write_configuration(json, profile, launch);
    write_activity(json, profile, activity);
    json.key("line_thousandths").array([&] {
      double total = Demand(profile.gpu, activity.total).sum();
      for (const auto& [line, counters] : activity.lines) {
        auto time = activity.line_microseconds.find(line);
        double share = time != activity.line_microseconds.end() ? time->second / activity.microseconds
                       : total > 0                              ? Demand(profile.gpu, counters).sum() / total
                                                                : 0;
        json.value(std::lround(1000 * share));
      }
    });
    json.field("total_microseconds", activity.microseconds);
    json.key("samples").array([&] { write_samples(json, profile, activity); });
    json.key("blocks_by_warps").array([&] {
      for (uint32_t warps = 1; warps <= 32; ++warps)
        json.value(profile.occupancy(launch, warps * kLanes).blocks_per_sm);
    });
  });
}

/// The kernel as a whole, and then those of its launches that differ.
void write_views(JsonWriter& json, const Profile& profile, const Kernel& kernel) {
  write_view(json, profile, kernel.runs == 1 ? "the only launch" : "all " + counted(kernel.runs, "launch"), kernel,
             profile.launches[kernel.heaviest_launch]);
  std::vector<std::pair<uint64_t, const Launch*>> distinct;
  uint64_t number = 0;
  for (uint32_t index : kernel.launches) {
    const Launch& launch = profile.launches[index];
    auto is_same = [&](const auto& other) {
      return other.second->shape == launch.shape && other.second->total == launch.total;
    };
    number += launch.runs;
    if (launch.runs == 1 && distinct.size() < kMostLaunchViews && std::ranges::none_of(distinct, is_same))
      distinct.emplace_back(number, &launch);
  }
  if (distinct.size() < 2) return;
  for (auto [ordinal, launch] : distinct)
    write_view(json, profile,
               "launch " + grouped(ordinal) + ": grid " + shape_text(launch->shape.grid) + ", block " +
                   shape_text(launch->shape.block),
               *launch, *launch);
}

void write_timeline(JsonWriter& json, const Timeline& timeline) {
  std::map<std::string, size_t> names;
  json.field("tracks", timeline.tracks).field("cut_short", timeline.is_cut_short);
  json.key("spans").array([&] {
    for (const Span& span : timeline.spans) {
      json.array([&] {
        json.value(names.try_emplace(span.name, names.size()).first->second)
            .value(span.track)
            .value(uint32_t(span.call))
            .value(span.bytes);
        for (double time : {span.modelled.start, span.modelled.end, span.on_cpu.start, span.on_cpu.end})
          json.value(int64_t(time * 1000));
      });
    }
  });
  std::vector<std::string_view> by_number(names.size());
  for (const auto& [name, number] : names) by_number[number] = name;
  json.field("names", by_number);
}

}  // namespace

std::string html_page(const Profile& profile) {
  JsonWriter json;
  json.object([&] {
    json.field("program", profile.program);
    json.key("gpu").object([&] { write_gpu(json, profile.gpu); });
    json.key("sources").object([&] { write_sources(json, profile); });
    write_accuracy(json, profile);
    json.key("bounds").object([&] {
      for (size_t bound = 0; bound < size_t(Bound::Count); ++bound) {
        const BoundText& text = text_of(Bound(bound));
        json.key(text.name).object([&] { json.field("phrase", text.phrase).field("help", text.help); });
      }
    });
    write_findings(json, profile);
    write_comparison(json, profile);
    json.key("kernels").array([&] {
      for (const Kernel& kernel : profile.kernels) {
        if (kernel.runs == 0) continue;
        json.object([&] {
          json.field("name", kernel.name).field("symbol", kernel.symbol);
          json.key("views").array([&] { write_views(json, profile, kernel); });
        });
      }
    });
    json.key("timeline").object([&] { write_timeline(json, lay_out_timeline(profile)); });
  });
  return std::string(kPage).replace(kPage.find(kDataMark), kDataMark.size(), json.text());
}

}  // namespace heddle::profile
