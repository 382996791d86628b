// The model against what an H100 answered. Each file of answers says how it was measured.
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <span>
#include <sstream>

#include "profile/estimate/gpu.h"
#include "profile/model/request.h"

namespace heddle::profile {
namespace {

std::vector<std::string> answers(const std::string& name) {
  std::ifstream file(ANSWERS "/" + name);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);)
    if (!line.starts_with('#')) lines.push_back(line);
  return lines;
}

TEST(H100, Occupancy) {
  std::vector<std::string> lines = answers("occupancy.h100");
  ASSERT_GT(lines.size(), 100U);
  for (const std::string& line : std::span(lines).subspan(1)) {
    std::istringstream sizes(lines[0]), row(line);
    uint32_t registers = 0, static_bytes = 0, dynamic_bytes = 0;
    row >> registers >> static_bytes >> dynamic_bytes;
    for (uint32_t threads = 0, blocks = 0; sizes >> threads;) {
      ASSERT_TRUE(row >> blocks) << line;
      EXPECT_EQ(occupancy_of(*find_gpu("H100"), threads, registers, static_bytes + dynamic_bytes).blocks_per_sm, blocks)
          << threads << " threads: " << line;
    }
  }
}

TEST(H100, Requests) {
  const std::map<std::string, Operation> operations = {{"ld", Operation::Load},
                                                       {"st", Operation::Store},
                                                       {"atom", Operation::Atomic},
                                                       {"cas", Operation::CompareAndSwap}};
  std::vector<std::string> lines = answers("requests.h100");
  ASSERT_GT(lines.size(), 100U);
  for (const std::string& line : lines) {
    if (line.starts_with('?')) continue;
    std::istringstream row(line);
    std::string memory, operation, ideal, element;
    unsigned bytes = 0, units = 0;
    row >> memory >> operation >> bytes >> units >> ideal;
    uint32_t mask = 0;
    uint64_t addresses[kLanes] = {};
    for (unsigned lane = 0; lane < kLanes && row >> element; ++lane) {
      mask |= uint32_t{element != "."} << lane;
      addresses[lane] = element == "." ? 0 : std::stoull(element) * bytes;
    }
    RequestCost cost =
        cost_of({memory == "shared" ? Memory::Shared : Memory::Global, operations.at(operation), uint8_t(bytes)}, mask,
                addresses);
    EXPECT_EQ(cost.units, units) << line;
    EXPECT_TRUE(ideal == "-" || ideal == std::to_string(cost.ideal)) << line;
  }
}

}  // namespace
}  // namespace heddle::profile
