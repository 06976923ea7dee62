// Transformations that shuffle several inputs.

#include "tests/bench/operations/suite.h"

namespace minispark::bench {

void TimeJoins(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t keys = suite.keys();
  const int64_t half = keys / 2;
  // The right side has one row, with the value 1, for each key from `half` to `half + keys`.
  const auto left = suite.Pairs(n);
  const auto right = suite.Numbers(keys).Map([half](int64_t i) { return Pair(i + half, 1); });
  const int64_t both = n + keys;

  const int64_t left_only = kRowsPerKey * SumBelow(half) + SumBelow(n / 2);
  const int64_t right_only = SumBelow(half + keys) - SumBelow(keys) + half;
  const int64_t inner = suite.pairs_total() - left_only + n / 2;
  const int64_t grouped = SumBelow(half + keys) + SumBelow(n) + keys;

  Suite::Line("CoGroup", both, grouped, [&] { return Total(left.CoGroup(right)); });
  Suite::Line("CoGroup of three", both + keys, grouped + keys,
              [&] { return Total(left.CoGroup(std::tuple(right, right))); });
  Suite::Line("Join", both, inner, [&] { return Total(left.Join(right)); });
  Suite::Line("LeftOuterJoin", both, inner + left_only,
              [&] { return Total(left.LeftOuterJoin(right)); });
  Suite::Line("RightOuterJoin", both, inner + right_only,
              [&] { return Total(left.RightOuterJoin(right)); });
  Suite::Line("FullOuterJoin", both, inner + left_only + right_only,
              [&] { return Total(left.FullOuterJoin(right)); });
  Suite::Line("SubtractByKey", both, left_only, [&] { return Total(left.SubtractByKey(right)); });
  Suite::Line("Subtract", both, kRowsPerKey * SumBelow(half),
              [&] { return Total(left.Keys().Subtract(right.Keys())); });
  Suite::Line("Intersection", both, SumBelow(keys) - SumBelow(half),
              [&] { return Total(left.Keys().Intersection(right.Keys())); });
}

}  // namespace minispark::bench
