// Transformations that shuffle one input.

#include "tests/bench/operations/suite.h"

namespace minispark::bench {
namespace {

constexpr int kPartitions = 4;

void TimePartitioning(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t total = suite.pairs_total();
  const auto pairs = suite.Pairs(n);
  const CustomPartitioner custom(kPartitions, [keys = suite.keys()](int64_t key) {
    return static_cast<int>(key * kPartitions / keys);
  });

  Suite::Line("Repartition", n, total, [&] { return Total(pairs.Repartition(kPartitions)); });
  Suite::Line("PartitionBy, hash", n, total, [&] { return Total(pairs.PartitionBy(kPartitions)); });
  Suite::Line("PartitionBy, range", n, total,
              [&] { return Total(pairs.PartitionBy(RangePartitioner(kPartitions))); });
  Suite::Line("PartitionBy, custom", n, total, [&] { return Total(pairs.PartitionBy(custom)); });
  Suite::Line("SortBy", n, n, [&] {
    return CountSorted(pairs.SortBy([](const Pair& row) { return row.second; }));
  });
  Suite::Line("SortByKey", n, n, [&] { return CountSorted(pairs.SortByKey()); });
  Suite::Line("RepartitionAndSortWithinPartitions", n, n,
              [&] { return CountSorted(pairs.RepartitionAndSortWithinPartitions(custom)); });
}

void TimeAggregation(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t total = suite.grouped_total();
  const auto pairs = suite.Pairs(n);
  const std::plus<> add;

  Suite::Line("ReduceByKey, 10 rows a key", n, total,
              [&] { return Total(pairs.ReduceByKey(add)); });
  Suite::Line("ReduceByKey, distinct keys", n, 2 * SumBelow(n),
              [&] { return Total(suite.Pairs(n, 1).ReduceByKey(add)); });
  Suite::Line("FoldByKey", n, total, [&] { return Total(pairs.FoldByKey(0, add)); });
  Suite::Line("AggregateByKey", n, total,
              [&] { return Total(pairs.AggregateByKey(int64_t{0}, add, add)); });
  Suite::Line("CombineByKey", n, total,
              [&] { return Total(pairs.CombineByKey([](int64_t i) { return i; }, add, add)); });
  Suite::Line("GroupByKey", n, total, [&] { return Total(pairs.GroupByKey()); });
  Suite::Line("GroupBy", n, total, [&] {
    return Total(suite.Numbers(n).GroupBy([](int64_t i) { return i / kRowsPerKey; }));
  });
  Suite::Line("Distinct", n, SumBelow(suite.keys()),
              [&] { return Total(pairs.Keys().Distinct()); });
}

}  // namespace

void TimeShuffles(const Suite& suite) {
  TimePartitioning(suite);
  TimeAggregation(suite);
}

}  // namespace minispark::bench
