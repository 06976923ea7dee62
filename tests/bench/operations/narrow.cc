// Transformations that do not shuffle.

#include <array>

#include "tests/bench/operations/suite.h"

namespace minispark::bench {
namespace {

void TimeRowByRow(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t sum = SumBelow(n);
  const auto numbers = suite.Numbers(n);
  const auto pairs = suite.Pairs(n);
  const auto next = [](int64_t i) { return i + 1; };
  const auto twice = [](int64_t i) { return std::array{i, i}; };

  Suite::Line("Range", n, sum, [&] { return Total(suite.sc.Range(n)); });
  Suite::Line("Generating the pairs that other lines start from", n, suite.pairs_total(),
              [&] { return Total(pairs); });
  Suite::Line("Map", n, sum + n, [&] { return Total(numbers.Map(next)); });
  Suite::Line("Filter", n, 2 * SumBelow(n / 2),
              [&] { return Total(numbers.Filter([](int64_t i) { return i % 2 == 0; })); });
  Suite::Line("FlatMap", n, 2 * sum, [&] { return Total(numbers.FlatMap(twice)); });
  Suite::Line("MapValues", n, suite.pairs_total() + n,
              [&] { return Total(pairs.MapValues(next)); });
  Suite::Line("FlatMapValues", n, 2 * suite.pairs_total(),
              [&] { return Total(pairs.FlatMapValues(twice)); });
  Suite::Line("Keys", n, suite.pairs_total() - sum, [&] { return Total(pairs.Keys()); });
  Suite::Line("Values", n, sum, [&] { return Total(pairs.Values()); });
  Suite::Line("KeyBy", n, 2 * sum + n, [&] { return Total(numbers.KeyBy(next)); });
  for (const bool replace : {false, true}) {
    Suite::Line(replace ? "Sample, with replacement" : "Sample", n, 1, [&] {
      return std::abs(numbers.Sample(replace, 0.1, 1).Count() - n / 10) < 6 * std::sqrt(n / 10);
    });
  }
  Suite::Line("RandomSplit, reading both parts", n, sum,
              [&] { return Total(suite.sc.Union(numbers.RandomSplit({1, 3}, 1))); });
}

void TimeWholePartitions(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t sum = SumBelow(n);
  const auto numbers = suite.Numbers(n);

  Suite::Line("MapPartitions", n, sum + n, [&] {
    return Total(numbers.MapPartitions<int64_t>([](Rows<int64_t>& rows, auto& emit) {
      for (const int64_t i : rows) emit(i + 1);
    }));
  });
  Suite::Line("MapPartitionsWithIndex", n, sum + n / 4 * SumBelow(4), [&] {
    return Total(
        suite.sc.Range(0, n, 1, 4)
            .MapPartitionsWithIndex<int64_t>([](int partition, Rows<int64_t>& rows, auto& emit) {
              for (const int64_t i : rows) emit(i + partition);
            }));
  });
  Suite::Line("Glom", n, sum, [&] { return Total(numbers.Glom()); });
  Suite::Line("Union", 2 * n, 2 * sum, [&] { return Total(numbers.Union(numbers)); });
  Suite::Line("Coalesce", n, sum, [&] { return Total(suite.sc.Range(0, n, 1, 100).Coalesce(4)); });
  Suite::Line("Zip", n, 2 * sum, [&] { return Total(numbers.Zip(numbers)); });
  Suite::Line("ZipWithIndex", n, 2 * sum, [&] { return Total(numbers.ZipWithIndex()); });
  Suite::Line("Cartesian, by rows made", n, 1000 * SumBelow(n / 1000) + n / 1000 * SumBelow(1000),
              [&] { return Total(suite.Numbers(n / 1000).Cartesian(suite.Numbers(1000))); });
  Suite::Line("Pipe through cat", n, sum, [&] { return Total(numbers.Pipe("cat")); });
}

}  // namespace

void TimeNarrow(const Suite& suite) {
  TimeRowByRow(suite);
  TimeWholePartitions(suite);
}

}  // namespace minispark::bench
