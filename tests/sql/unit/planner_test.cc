#include <gmock/gmock.h>

#include "driver/sql/planner/join_strategy.h"
#include "driver/sql/planner/read_ranges.h"

namespace minispark::sql {
namespace {

using enum JoinStrategy;
using enum node::JoinType;
using testing::ElementsAre;

TEST(JoinStrategyTest, FollowsTheSizesAndTheType) {
  constexpr double kOrders = 50000;
  constexpr double kCustomers = 8000;
  constexpr double kCountries = 1;
  constexpr double kCurrencies = 0.5;
  constexpr double kPromos = 9;
  const std::vector<std::tuple<double, node::JoinType, double, JoinStrategy>> cases = {
      {kOrders, kInner, kCountries, kBroadcastRight},
      {kOrders, kLeft, kCustomers, kSortMerge},
      {kCountries, kLeft, kOrders, kSortMerge},
      {kOrders, kFull, kCurrencies, kSortMerge},
      {kPromos, kRight, kOrders, kBroadcastLeft},
      {kCurrencies, kInner, kPromos, kBroadcastLeft},
      {10, kInner, 10, kBroadcastRight},
      {10.001, kInner, 10.001, kSortMerge},
      {kCurrencies, kLeft, kPromos, kBroadcastRight},
      {kOrders, kRight, kPromos, kSortMerge},
      {kCurrencies, kSemi, kPromos, kBroadcastRight},
      {kCurrencies, kAnti, kOrders, kSortMerge},
  };
  for (const auto& [left, type, right, expected] : cases) {
    EXPECT_EQ(ChooseJoinStrategy(type, left, right, /*threshold=*/10), expected)
        << left << " " << static_cast<int>(type) << " " << right;
  }
}

std::vector<int> Ends(const std::vector<ShuffleRange>& ranges, int ShuffleRange::* end) {
  std::vector<int> ends;
  ends.reserve(ranges.size());
  for (const ShuffleRange& range : ranges) ends.push_back(range.*end);
  return ends;
}

TEST(ReadRangesTest, CoalescesNeighboursAndSplitsByMaps) {
  EXPECT_THAT(Ends(CoalesceReducers({4, 4, 4, 0, 50, 1, 1}, 10), &ShuffleRange::reducer_end),
              ElementsAre(2, 4, 5, 7));
  EXPECT_THAT(Ends(CoalesceReducers({0, 0}, 0), &ShuffleRange::reducer_end), ElementsAre(1, 2));
  EXPECT_THAT(Ends(SplitByMaps({}, 7, 3), &ShuffleRange::map_end), ElementsAre(2, 4, 7));
  EXPECT_THAT(Ends(SplitByMaps({}, 2, 9), &ShuffleRange::map_end), ElementsAre(1, 2));
}

}  // namespace
}  // namespace minispark::sql
