#include "common/unnamed_file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <thread>

#include "tests/support/files.h"

namespace minispark::test {
namespace {

// From now on, the calling thread gets the answer that NFS gives to O_TMPFILE.
bool DoWithoutTmpfile() {
  std::array<sock_filter, 6> steps = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program = {steps.size(), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST(UnnamedFileTest, NeedsNoTmpfileAndLeavesNoName) {
  const TempDir dir;
  absl::StatusOr<File> file;
  std::thread([&] {
    ASSERT_TRUE(DoWithoutTmpfile());
    ASSERT_FALSE(File::Open(dir.path(), O_TMPFILE | O_RDWR).ok());
    file = CreateUnnamedFile(dir.path());
  }).join();
  ASSERT_TRUE(file.ok()) << file.status();
  EXPECT_THAT(NamesIn(dir.path()), testing::IsEmpty());

  std::string read(4, '\0');
  ASSERT_TRUE(file->Write("rows").ok());
  ASSERT_TRUE(file->Read(0, read.data(), read.size()).ok());
  EXPECT_EQ(read, "rows");
}

}  // namespace
}  // namespace minispark::test
