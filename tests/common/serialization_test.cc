#include <gtest/gtest.h>

#include <map>
#include <set>

#include "common/error.h"
#include "common/serialization/hash.h"
#include "common/serialization/order.h"
#include "tests/support/text.h"

namespace minispark::internal {
namespace {

struct Padded {
  bool operator==(const Padded&) const = default;

  int8_t small;
  int64_t large;
};

using Nested = std::tuple<std::optional<std::string>, std::vector<Padded>, std::map<int16_t, bool>>;
using Limits = std::numeric_limits<double>;

// From few choices, so that ties and shared prefixes are common.
template <class T>
void Randomize(std::mt19937_64& random, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = random() % 2 == 0;
  } else if constexpr (std::is_floating_point_v<T>) {
    const std::array choices = {
        0.0, -0.0, 1.5, -1.5, Limits::infinity(), -Limits::infinity(), Limits::denorm_min(), -1e30};
    value = static_cast<T>(choices[random() % choices.size()]);
  } else if constexpr (Number<T>) {
    value = static_cast<T>(random() % 2 == 0 ? random() : random() % 3 - 1);
  } else if constexpr (Text<T>) {
    value = test::RandomText(random, random() % 4, std::string_view("\0\1a\xFF", 4));
  } else if constexpr (Optional<T>) {
    if (random() % 2 == 0) Randomize(random, value.emplace());
  } else if constexpr (Container<T>) {
    for (size_t left = random() % 3; left > 0; --left) {
      Element<T> item{};
      Randomize(random, item);
      value.insert(value.end(), item);
    }
  } else {
    ForEachPart(value, [&](auto& part) { Randomize(random, part); });
  }
}

template <class T>
std::vector<T> Samples() {
  std::mt19937_64 random(1);
  std::vector<T> samples(80);
  for (T& sample : samples) Randomize(random, sample);
  return samples;
}

template <class T>
std::string SortKeyOf(const T& value) {
  ByteWriter out;
  WriteSortKey(out, value);
  return std::string(out.view());
}

template <class T>
uint64_t HashOf(const T& value) {
  ByteWriter scratch;
  return HashKey(value, scratch);
}

int Sign(int order) { return (order > 0) - (order < 0); }

template <class T>
class SerializationProperty : public testing::Test {};
using Types = testing::Types<int8_t, uint64_t, double, std::string, std::pair<std::string, float>,
                             std::vector<std::string>, std::array<int32_t, 2>, Nested>;
TYPED_TEST_SUITE(SerializationProperty, Types);

TYPED_TEST(SerializationProperty, RoundTripsAndThrowsWhenCut) {
  for (const TypeParam& value : Samples<TypeParam>()) {
    const std::string bytes = Serialize(value);
    ASSERT_TRUE(Deserialize<TypeParam>(bytes) == value);
    for (size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_THROW(Deserialize<TypeParam>(bytes.substr(0, size)), Error);
    }
  }
}

TYPED_TEST(SerializationProperty, SortKeysAndHashesAgreeWithCompare) {
  const std::vector<TypeParam> samples = Samples<TypeParam>();
  for (const TypeParam& a : samples) {
    for (const TypeParam& b : samples) {
      const int order = Sign(Compare(a, b));
      if constexpr (!std::same_as<TypeParam, Nested>) {
        ASSERT_EQ(order, (b < a) - (a < b));
      }
      ASSERT_EQ(order == 0, a == b);
      ASSERT_EQ(Sign(SortKeyOf(a).compare(SortKeyOf(b))), order);
      ASSERT_EQ(HashOf(a) == HashOf(b), order == 0);
    }
  }
}

TEST(SerializationTest, KeysHaveOneZeroAndOneNanButValuesKeepTheirSign) {
  const double nan = Limits::quiet_NaN();
  EXPECT_EQ(HashOf(nan), HashOf(-nan));
  EXPECT_EQ(HashOf(std::vector{-0.0, nan}), HashOf(std::vector{0.0, -nan}));
  EXPECT_EQ(Compare(nan, -nan), 0);
  EXPECT_GT(Compare(-nan, Limits::infinity()), 0);
  EXPECT_GT(SortKeyOf(-nan), SortKeyOf(Limits::infinity()));
  EXPECT_TRUE(std::signbit(Deserialize<double>(Serialize(-0.0))));
}

TEST(SerializationTest, PaddingIsNeitherStoredNorHashed) {
  Padded dirty;
  std::memset(&dirty, 0xAB, sizeof dirty);
  dirty.small = 1;
  dirty.large = 2;
  EXPECT_EQ(Serialize(dirty), Serialize(int8_t{1}, int64_t{2}));
  EXPECT_EQ(HashOf(dirty), HashOf(std::pair(int8_t{1}, int64_t{2})));
}

TEST(SerializationTest, ATextsHashDependsOnNeitherItsAddressNorItsNeighbours) {
  const std::string pages(3 * 4096, 'x');
  for (size_t size = 0; size < 20; ++size) {
    const uint64_t expected = HashText(std::string(size, 'x'));
    for (size_t at = 0; at < 4096; ++at) ASSERT_EQ(HashText({&pages[at], size}), expected);
  }
}

TEST(SerializationTest, KeysWithAStrideSpreadEvenly) {
  std::array<int, 8> counts = {};
  for (int key = 0; key < 8000; ++key) ++counts.at(PartitionOf(HashOf(key * 1024), counts.size()));
  for (const int count : counts) EXPECT_NEAR(count, 1000, 150);
}

TEST(SerializationTest, AnAbsurdLengthThrowsRatherThanAllocates) {
  ByteWriter out;
  out.PutVarint(uint64_t{1} << 61);
  EXPECT_THROW(Deserialize<std::vector<int64_t>>(out.view()), Error);
  EXPECT_THROW(Deserialize<std::vector<std::string>>(out.view()), Error);
}

}  // namespace
}  // namespace minispark::internal
