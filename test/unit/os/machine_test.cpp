#include "os/machine.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace heddle::os {
namespace {

template <class Limit = unsigned>
std::optional<Limit> limit_with(std::initializer_list<std::pair<const char*, const char*>> files,
                                std::optional<Limit> (*find)(const std::filesystem::path&) = cgroup_cpu_limit) {
  Result<TemporaryDirectory> root = TemporaryDirectory::create();
  for (auto [name, text] : files) {
    std::filesystem::create_directories((root->path() / name).parent_path());
    EXPECT_TRUE(write_file_atomically(root->path() / name, text).ok());
  }
  return find(root->path());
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

TEST(Cgroups, LimitMemoryInBothVersions) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/a/b\n"},
                        {"sys/fs/cgroup/a/memory.max", "4096\n"},
                        {"sys/fs/cgroup/a/b/memory.max", "max\n"}},
                       cgroup_memory_limit),
            4096U);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "3:memory:/docker/1\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "8192\n"}},
                       cgroup_memory_limit),
            8192U);
}

TEST(Cgroups, MayHaveNoQuota) {
  EXPECT_EQ(limit_with({}), std::nullopt);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "4:cpu:/\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

}  // namespace
}  // namespace heddle::os
