#include "common/cgroup.h"

#include <absl/strings/str_format.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

#include "common/host.h"
#include "common/units.h"
#include "tests/support/files.h"

namespace minispark {
namespace {

constexpr CgroupLimits kNone;

class CgroupTest : public testing::Test {
 protected:
  void Mount(const char* root, const char* folder, const char* type, const char* options) {
    absl::StrAppendFormat(&mounts_, "36 27 0:32 %s %s rw,relatime shared:9 - %s cgroup %s\n", root,
                          dir_ / folder, type, options);
  }
  CgroupLimits Read(const char* groups) const { return ReadCgroupLimits(groups, mounts_); }

  test::TempDir dir_;
  std::string mounts_ = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
};

TEST_F(CgroupTest, AContainerSeesItsLimitsAtTheTop) {
  Mount("/", "v2", "cgroup2", "rw");
  dir_.Write("v2/cpu.max", "200000 100000\n");
  dir_.Write("v2/memory.max", "4294967296\n");
  EXPECT_EQ(Read("0::/\n").cores, 2);
  EXPECT_EQ(Read("0::/\n").memory, 4 * kGiB);
}

TEST_F(CgroupTest, APartOfACoreIsRoundedUp) {
  Mount("/", "v2", "cgroup2", "rw");
  dir_.Write("v2/cpu.max", "10000 100000\n");
  EXPECT_EQ(Read("0::/\n").cores, 1);
  dir_.Write("v2/cpu.max", "125000 50000\n");
  EXPECT_EQ(Read("0::/\n").cores, 3);
}

TEST_F(CgroupTest, TheTightestOfNestedGroupsCounts) {
  Mount("/", "v2", "cgroup2", "rw");
  dir_.Write("v2/a/cpu.max", "300000 100000\n");
  dir_.Write("v2/a/memory.max", "8589934592\n");
  dir_.Write("v2/a/b:c/cpu.max", "max 100000\n");
  dir_.Write("v2/a/b:c/memory.high", "1073741824\n");
  dir_.Write("v2/a/b:c/d/cpu.max", "800000 100000\n");
  dir_.Write("v2/a/b:c/d/memory.max", "max\n");
  dir_.Write("v2/a/sibling/cpu.max", "100000 100000\n");
  EXPECT_EQ(Read("0::/a/b:c/d\n").cores, 3);
  EXPECT_EQ(Read("0::/a/b:c/d\n").memory, kGiB);
  EXPECT_EQ(Read("0::/a\n").memory, 8 * kGiB);
}

TEST_F(CgroupTest, Version1HasAGroupForEachController) {
  Mount("/", "cpu", "cgroup", "rw,cpu,cpuacct");
  Mount("/", "memory", "cgroup", "rw,memory");
  Mount("/", "unified", "cgroup2", "rw");
  dir_.Write("cpu/a/cpu.cfs_quota_us", "400000\n");
  dir_.Write("cpu/a/cpu.cfs_period_us", "100000\n");
  dir_.Write("cpu/a/b/cpu.cfs_quota_us", "-1\n");
  dir_.Write("cpu/a/b/cpu.cfs_period_us", "100000\n");
  dir_.Write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  dir_.Write("memory/a/memory.limit_in_bytes", "1048576\n");
  dir_.Write("memory/m/memory.limit_in_bytes", "2147483648\n");
  const CgroupLimits limits = Read("4:memory:/m\n3:cpuset:/a\n2:cpu,cpuacct:/a/b\n0::/a\n");
  EXPECT_EQ(limits.cores, 4);
  EXPECT_EQ(limits.memory, 2 * kGiB);
}

TEST_F(CgroupTest, AMountMayShowOnlyASubtree) {
  Mount("/pods/a\\040b", "my\\040memory", "cgroup", "rw,memory");
  dir_.Write("my memory/memory.stat", "cache 0\nhierarchical_memory_limit 3221225472\nrss 1\n");
  dir_.Write("my memory/inner/memory.limit_in_bytes", "1073741824\n");
  EXPECT_EQ(Read("4:memory:/pods/a b\n").memory, 3 * kGiB);
  EXPECT_EQ(Read("4:memory:/pods/a b/inner\n").memory, kGiB);
  EXPECT_EQ(Read("4:memory:/pods/a bc\n").memory, kNone.memory);
}

TEST_F(CgroupTest, WhatCannotBeReadSetsNoLimit) {
  Mount("/", "v2", "cgroup2", "rw");
  dir_.Write("v2/cpu.max", "100000 0\n");
  dir_.Write("v2/memory.max", "");
  dir_.Write("outside/memory.max", "1048576\n");
  for (const char* groups : {"", "nonsense", "0::", "0::/", "0::/gone", "0::/../outside"}) {
    EXPECT_EQ(Read(groups).cores, kNone.cores) << groups;
    EXPECT_EQ(Read(groups).memory, kNone.memory) << groups;
  }
}

TEST(HostTest, CoresFollowTheAffinity) {
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(HostCores(), 1);
  }).join();
}

}  // namespace
}  // namespace minispark
