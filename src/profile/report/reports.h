// The forms in which a profile is given. docs/profiling.md describes each.
#pragma once

#include "profile/report/profile.h"
#include "support/json.h"

namespace heddle::profile {

inline constexpr int kReportVersion = 1;

std::string terminal_summary(const Profile& profile);
std::string json_report(const Profile& profile);
std::string chrome_trace(const Profile& profile);
std::string html_page(const Profile& profile);

// The parts of the JSON report that the page has too. Each adds fields to an open object.
void write_activity(JsonWriter& json, const Profile& profile, const Activity& activity);
void write_configuration(JsonWriter& json, const Profile& profile, const Launch& launch);
void write_findings(JsonWriter& json, const Profile& profile);
void write_accuracy(JsonWriter& json, const Profile& profile);
void write_comparison(JsonWriter& json, const Profile& profile);

}  // namespace heddle::profile
