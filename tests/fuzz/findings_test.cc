// What the fuzzers have found.

#include <unistd.h>

#include <fstream>

#include "common/serialization/codec.h"
#include "executor/shuffle/frame.h"
#include "executor/shuffle/record_sorter.h"
#include "tests/fuzz/target.h"
#include "tests/support/matchers.h"

namespace minispark::test {
namespace {

using testing::HasSubstr;

int64_t MappedBytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * getpagesize();
}

TEST(FuzzFindingsTest, AFrameThatClaimsToExpandHugelyAllocatesNothing) {
  constexpr uint32_t kClaim = 1 << 30;
  const std::string stored = Resealed(internal::Serialize(uint64_t{0}, 1U, kClaim, 1U, 'x'));
  Frame frame;
  stored.copy(frame.Prepare(stored.size()), stored.size());
  const int64_t before = MappedBytes();
  EXPECT_FALSE(frame.Verify());
  EXPECT_LT(MappedBytes() - before, kClaim / 2);
}

TEST(FuzzFindingsTest, AFalseCountOfLargeElementsReservesLittle) {
  ByteWriter out;
  out.PutVarint(uint64_t{1} << 40);
  out.Append(std::string(10'000, '\0'));
  std::vector<std::pair<std::string, std::array<char, 1 << 15>>> value;
  ByteReader in(out.view());
  EXPECT_THAT(ErrorOf([&] { internal::Read(in, value); }), HasSubstr("cut short"));
  EXPECT_LT(value.capacity() * sizeof(value[0]), 1 << 20);
}

TEST(FuzzFindingsTest, ASortKeyMayNotReachPastItsRow) {
  const auto read = [](uint64_t key_size) {
    ByteWriter out;
    out.PutVarint(3);
    out.PutVarint(key_size << 2 | 1);
    out.Append("row");
    ByteReader in(out.view());
    return std::string(SortRecord::ReadFrom(in).key());
  };
  EXPECT_EQ(read(2), "ow");
  EXPECT_THAT(ErrorOf([&] { read(3); }), HasSubstr("cut short"));
}

}  // namespace
}  // namespace minispark::test
