// Partitions larger than a small executor. Their rows and order must be as if they had fitted.
#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;

constexpr int64_t kRows = 30'000;
constexpr int64_t kKeys = 20'011;

// In no order, and some twice.
int64_t KeyAt(int64_t i) { return i * 7919 % kKeys; }

template <class K>
K KeyOf(int64_t number) {
  if constexpr (std::same_as<K, int64_t>) {
    return (number - kKeys / 2) * 1'000'003;
  } else {
    return std::to_string(number) + std::string(number % 30, 'k');
  }
}

// One partition. Its values are the rows' numbers, padded to `width`.
template <class K>
Rdd<std::pair<K, std::string>> Input(int64_t first, int64_t step, int width) {
  return sc().Range(first, first + kRows, 1, 1).Map([step, width](int64_t i) {
    std::string value = std::to_string(i);
    value.resize(width, ' ');
    return std::pair(KeyOf<K>(KeyAt(i) * step), value);
  });
}

// The numbers in a value, without the padding.
struct Brief {
  std::string operator()(const std::string& text) const { return text.substr(0, text.find(' ')); }
  std::string operator()(const std::optional<std::string>& text) const {
    return text ? (*this)(*text) : "-";
  }
  std::string operator()(const Group<std::string>& group) const {
    std::string all;
    for (const std::string_view text : group) all += (*this)(std::string(text)) + ",";
    return all;
  }
  template <class A, class B>
  std::string operator()(const std::pair<A, B>& both) const {
    return (*this)(both.first) + "/" + (*this)(both.second);
  }
};

// `operation` gives brief values. It runs on narrow rows, which fit, and on wide ones.
template <class K, class Operation>
void ExpectSameWhenSpilled(Operation operation) {
  const auto run = [&](int width) {
    return operation(Input<K>(0, 2, width), Input<K>(kRows, 3, width));
  };
  const auto fitting = run(6);
  const auto spilling = run(700);
  EXPECT_EQ(MetricsOf(fitting).at(0).spill_bytes, 0);
  EXPECT_EQ(MetricsOf(spilling).at(0).spill_bytes > 0, HasSmallExecutors());
  const auto expected = fitting.Collect();
  EXPECT_GT(expected.size(), 5000);
  EXPECT_TRUE(spilling.Collect() == expected);
  // Both sides run at once, so they compete for memory.
  EXPECT_TRUE(spilling.Keys().Zip(spilling.Values()).Collect() == expected);
  EXPECT_TRUE(spilling.RandomSplit({1, 1}, 3)[0].Collect() ==
              fitting.RandomSplit({1, 1}, 3)[0].Collect());
}

const auto kReduce = [](const auto& left, const auto&) {
  const auto prepend = [](const std::string& a, const std::string& b) {
    return Brief()(a) + "+" + b;
  };
  return left.ReduceByKey(prepend, 1).MapValues(Brief());
};
const auto kGroup = [](const auto& left, const auto&) {
  return left.GroupByKey(1).MapValues(Brief());
};

TEST(SpillTest, ReduceByKey) {
  ExpectSameWhenSpilled<int64_t>(kReduce);
  ExpectSameWhenSpilled<std::string>(kReduce);
}

TEST(SpillTest, GroupByKey) {
  ExpectSameWhenSpilled<int64_t>(kGroup);
  ExpectSameWhenSpilled<std::string>(kGroup);
}

TEST(SpillTest, CoGroup) {
  ExpectSameWhenSpilled<std::string>([](const auto& left, const auto& right) {
    return left.CoGroup(right, 1).MapValues(Brief());
  });
}

TEST(SpillTest, Joins) {
  ExpectSameWhenSpilled<std::string>(
      [](const auto& left, const auto& right) { return left.Join(right, 1).MapValues(Brief()); });
  ExpectSameWhenSpilled<std::string>([](const auto& left, const auto& right) {
    return left.LeftOuterJoin(right, 1).MapValues(Brief());
  });
  ExpectSameWhenSpilled<std::string>([](const auto& left, const auto& right) {
    return left.RightOuterJoin(right, 1).MapValues(Brief());
  });
  ExpectSameWhenSpilled<std::string>([](const auto& left, const auto& right) {
    return left.FullOuterJoin(right, 1).MapValues(Brief());
  });
}

TEST(SpillTest, SortWithinPartitions) {
  const auto sort = [](const auto& left, const auto&) {
    return left.RepartitionAndSortWithinPartitions(1, kDescending).MapValues(Brief());
  };
  ExpectSameWhenSpilled<std::string>(sort);
}

// 30 MB under one key, between two small keys.
Rdd<TextPair> Skewed() {
  return sc().Range(-1, kRows + 1, 1, 3).Map([](int64_t i) {
    return TextPair(i < 0       ? "first"
                    : i < kRows ? "huge"
                                : "last",
                    std::to_string(i) + std::string(1000, ' '));
  });
}

// How many values count up from 0, in two passes together.
int64_t InOrder(const Group<std::string>& group) {
  int64_t total = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (int64_t next = 0; const std::string_view value : group) {
      total += std::stoll(std::string(value)) == next++;
    }
  }
  return total;
}

TEST(HugeKeyTest, GroupByKeyAndCoGroupStreamIt) {
  EXPECT_THAT(SortedRows(Skewed().GroupByKey(1).MapValues(InOrder).Values()),
              ElementsAre(0, 0, 2 * kRows));
  const auto both = Skewed().CoGroup(Skewed(), 1).Values().Map([](const auto& groups) {
    return InOrder(groups.first) + InOrder(groups.second);
  });
  EXPECT_THAT(SortedRows(both), ElementsAre(0, 0, 4 * kRows));
}

TEST(HugeKeyTest, JoinTakesItOnEitherSide) {
  const auto small = sc().Parallelize(TextPairs{{"huge", "s"}, {"other", "t"}}, 1);
  Lines on_left;
  Lines on_right;
  for (const int64_t i : Upto(kRows)) {
    on_left.push_back(std::to_string(i) + "/s");
    on_right.push_back("s/" + std::to_string(i));
  }
  EXPECT_TRUE(Skewed().Join(small).MapValues(Brief()).Values().Collect() == on_left);
  EXPECT_TRUE(small.Join(Skewed()).MapValues(Brief()).Values().Collect() == on_right);
}

}  // namespace
}  // namespace minispark::test
