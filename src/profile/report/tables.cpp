#include "profile/report/tables.h"

#include <algorithm>

#include "profile/report/estimates.h"
#include "profile/report/text.h"
#include "profile/report/timeline.h"

namespace heddle::profile {
namespace {

constexpr size_t kLongestCell = 200;

struct Times {
  uint64_t calls = 0;
  double total = 0, least = 0, most = 0;

  void add(double each, uint64_t count) {
    least = calls ? std::min(least, each) : each;
    most = std::max(most, each);
    calls += count;
    total += each * double(count);
  }
};

std::string note_on(const Profile& profile, const Timeline& timeline) {
  return accuracy_note(profile.gpu) + " Copies are at peak rates." +
         (timeline.is_cut_short ? " Only those among the first 10,000 calls are listed." : "");
}

bool is_transfer(const Span& span) { return span.call > Call::Kernel && span.call <= Call::Fill; }

}  // namespace

std::string Table::text() const {
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], std::min(row[column].size(), kLongestCell + 3));
  std::string text = "\n";
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      std::string cell = printable(row[column], kLongestCell);
      if (column + 1 < row.size()) cell.resize(std::max(cell.size(), widths[column]) + 2, ' ');
      text += cell;
    }
    text += "\n";
  }
  return note.empty() ? text : text + "\n" + note + "\n";
}

std::string Table::csv() const {
  std::string text;
  for (const auto& row : rows) {
    for (const std::string& cell : row) {
      text += &cell == row.data() ? "\"" : ",\"";
      for (char c : cell) text.append(c == '"' ? 2 : 1, c);
      text += '"';
    }
    text += "\n";
  }
  return text;
}

Table activity_table(const Profile& profile) {
  std::map<std::string, Times> activities;
  for (const Launch& launch : profile.launches)
    if (launch.is_reported())
      activities[profile.kernels[launch.kernel].name].add(launch.estimate ? launch.estimate->microseconds : 0,
                                                          launch.runs);
  Timeline timeline = lay_out_timeline(profile);
  for (const Span& span : timeline.spans)
    if (is_transfer(span)) activities["[" + span.name + "]"].add(span.modelled.end - span.modelled.start, 1);
  std::vector<std::pair<std::string, Times>> sorted(activities.begin(), activities.end());
  std::ranges::sort(sorted, {}, [](const auto& row) { return std::pair(-row.second.total, row.first); });
  double all = 0;
  for (const auto& [name, times] : sorted) all += times.total;

  Table table{{{"Time (%)", "Estimated total (us)", "Calls", "Avg (us)", "Min (us)", "Max (us)", "Name"}},
              note_on(profile, timeline)};
  for (const auto& [name, t] : sorted)
    table.rows.push_back({plain_number(all > 0 ? 100 * t.total / all : 0), plain_number(t.total),
                          std::to_string(t.calls), plain_number(t.total / double(t.calls)), plain_number(t.least),
                          plain_number(t.most), name});
  return table;
}

Table trace_table(const Profile& profile) {
  Timeline timeline = lay_out_timeline(profile);
  Table table{{{"Start (us)", "Estimated duration (us)", "Grid", "Block", "Bytes", "Stream", "Name"}},
              note_on(profile, timeline)};
  for (const Span& span : timeline.spans) {
    if (span.launch ? span.launch->is_left_out : !is_transfer(span)) continue;
    table.rows.push_back({plain_number(span.modelled.start), plain_number(span.modelled.end - span.modelled.start),
                          span.launch ? shape_text(span.launch->shape.grid) : "",
                          span.launch ? shape_text(span.launch->shape.block) : "",
                          span.launch ? "" : std::to_string(span.bytes), timeline.tracks[span.track],
                          span.launch ? span.name : "[" + span.name + "]"});
  }
  return table;
}

}  // namespace heddle::profile
