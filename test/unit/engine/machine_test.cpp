#include "backend/cpu/engine/machine.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace heddle::cpu {
namespace {

std::optional<unsigned> limit_with(std::initializer_list<std::pair<const char*, const char*>> files) {
  Result<TemporaryDirectory> root = TemporaryDirectory::create();
  for (auto [name, text] : files) {
    std::filesystem::create_directories((root->path() / name).parent_path());
    EXPECT_TRUE(write_file_atomically(root->path() / name, text).ok());
  }
  return cgroup_cpu_limit(root->path());
}

TEST(Cgroups, TheTightestAncestorDecides) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/a/b/c\n"},
                        {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                        {"sys/fs/cgroup/a/b/cpu.max", "800000 100000\n"},
                        {"sys/fs/cgroup/a/b/c/cpu.max", "max 100000\n"}}),
            3U);
}

TEST(Cgroups, AContainerSeesItsVersion1GroupAtTheRoot) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1234\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            1U);
}

TEST(Cgroups, MayHaveNoQuota) {
  EXPECT_EQ(limit_with({}), std::nullopt);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "4:cpu:/\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace heddle::cpu
