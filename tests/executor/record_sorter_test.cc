#include "executor/shuffle/record_sorter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/support/text.h"

namespace minispark::test {
namespace {

constexpr size_t kReadableAfterKey = 8;

// Keys are `prefix` and up to `max_tail` bytes of `alphabet`. More such bytes follow each.
void ExpectStableOrder(KeyOrder order, const std::string& prefix, size_t max_tail,
                       std::string_view alphabet) {
  std::mt19937_64 random(1);
  RecordSorter sorter(order);
  for (const size_t count : {0, 1, 2, 17, 300, 5000}) {
    std::vector<std::string> texts(count);
    std::vector<SortRecord> records;
    for (std::string& text : texts) {
      text = prefix + RandomText(random, random() % (max_tail + 1) + kReadableAfterKey, alphabet);
      records.push_back({.key_data = text.data(),
                         .key_size = static_cast<uint32_t>(text.size() - kReadableAfterKey)});
    }
    std::vector<uint64_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](uint64_t a, uint64_t b) {
      if (order.descending) std::swap(a, b);
      return order.custom != nullptr ? order.custom(records[a].key(), records[b].key()) < 0
                                     : records[a].key() < records[b].key();
    });
    EXPECT_TRUE(std::ranges::equal(sorter.Sort(records), expected)) << count << " records";
  }
}

class RecordSorterTest : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Descending, RecordSorterTest, testing::Bool());

TEST_P(RecordSorterTest, RandomKeys) {
  ExpectStableOrder({GetParam()}, "", 20, "abcdefghij\x80\xFF");
}

TEST_P(RecordSorterTest, LongSharedPrefixes) {
  ExpectStableOrder({GetParam()}, std::string(101, 'p'), 14, "ab");
}

TEST_P(RecordSorterTest, KeysThatDifferOnlyInZeroBytes) {
  ExpectStableOrder({GetParam()}, "", 30, std::string_view("\0\0\0\0\0\0\0\1", 8));
}

TEST_P(RecordSorterTest, EqualKeys) {
  ExpectStableOrder({GetParam()}, "all the same key", 0, "xy");
}

TEST_P(RecordSorterTest, ACustomOrder) {
  const auto by_size = [](std::string_view a, std::string_view b) {
    return static_cast<int>(a.size()) - static_cast<int>(b.size());
  };
  ExpectStableOrder({GetParam(), by_size}, "", 10, "abc");
}

}  // namespace
}  // namespace minispark::test
