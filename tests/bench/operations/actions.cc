// Actions, and the shared variables.

#include <numeric>
#include <set>

#include "tests/bench/operations/suite.h"

namespace minispark::bench {
namespace {

void TimeFetching(const Suite& suite) {
  const int64_t n = suite.rows;
  const auto numbers = suite.Numbers(n);

  Suite::Line("Collect", n, SumBelow(n), [&] { return TotalOf(numbers.Collect()); });
  Suite::Line("ToLocalIterator", n, SumBelow(n), [&] {
    int64_t sum = 0;
    for (const int64_t i : numbers.ToLocalIterator()) sum += i;
    return sum;
  });
  Suite::Line("Take", n / 10, SumBelow(n / 10),
              [&] { return TotalOf(suite.sc.Range(n).Take(n / 10)); });
  Suite::Line("First", 1, 7, [&] { return suite.sc.Range(7, n).First(); });
  Suite::Line("IsEmpty", 1, 0, [&] { return numbers.IsEmpty(); });
  Suite::Line("Top 100", n, SumBelow(n) - SumBelow(n - 100),
              [&] { return TotalOf(numbers.Top(100)); });
  Suite::Line("TakeOrdered 100", n, SumBelow(100),
              [&] { return TotalOf(numbers.TakeOrdered(100)); });
  Suite::Line("TakeSample 100", n, 100, [&] {
    const auto sample = numbers.TakeSample(false, 100, 1);
    return std::set(sample.begin(), sample.end()).size();
  });
  Suite::Line("Lookup", n, SumBelow(kRowsPerKey),
              [&] { return TotalOf(suite.Pairs(n).Lookup(0)); });
}

void TimeFolding(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t sum = SumBelow(n);
  const auto numbers = suite.Numbers(n);
  const auto thousand_keys = suite.Pairs(n, n / 1000);
  const std::plus<> add;

  Suite::Line("Count", n, n, [&] { return numbers.Count(); });
  Suite::Line("Reduce", n, sum, [&] { return numbers.Reduce(add); });
  Suite::Line("Fold", n, sum, [&] { return numbers.Fold(0, add); });
  Suite::Line("Aggregate", n, sum, [&] { return numbers.Aggregate(int64_t{0}, add, add); });
  Suite::Line("TreeAggregate, 64 partitions", n, sum,
              [&] { return suite.sc.Range(0, n, 1, 64).TreeAggregate(int64_t{0}, add, add); });
  Suite::Line("Sum", n, sum, [&] { return numbers.Sum(); });
  Suite::Line("Min", n, 0, [&] { return numbers.Min(); });
  Suite::Line("Max", n, n - 1, [&] { return numbers.Max(); });
  Suite::Line("Stats", n, n - 1, [&] { return std::llround(2 * numbers.Stats().mean); });
  Suite::Line("CountByKey, 1,000 keys", n, SumBelow(1000) + n,
              [&] { return TotalOf(thousand_keys.CountByKey()); });
  Suite::Line("CountByValue, 1,000 values", n, SumBelow(1000) + n,
              [&] { return TotalOf(thousand_keys.Keys().CountByValue()); });
}

void TimeSharing(const Suite& suite) {
  const int64_t n = suite.rows;
  const int64_t sum = SumBelow(n);
  const auto numbers = suite.Numbers(n);

  Suite::Line("Foreach, adding to an accumulator", n, sum, [&] {
    const auto total = suite.sc.Accumulator();
    numbers.Foreach([total](int64_t i) { total += i; });
    return total.Value();
  });
  Suite::Line("ForeachPartition", n, sum, [&] {
    const auto total = suite.sc.Accumulator();
    numbers.ForeachPartition([total](Rows<int64_t>& rows) {
      total += std::accumulate(rows.begin(), rows.end(), int64_t{0});
    });
    return total.Value();
  });

  std::vector<int64_t> table(n);
  std::iota(table.begin(), table.end(), 0);
  Suite::Line("Parallelize", n, sum, [&] { return Total(suite.sc.Parallelize(table)); });
  Suite::Line("Broadcast, and a lookup for each row", n, sum, [&] {
    const auto shared = suite.sc.Broadcast(table);
    const int64_t total = Total(numbers.Map([shared](int64_t i) { return (*shared)[i]; }));
    shared.Destroy();
    return total;
  });
}

}  // namespace

void TimeActions(const Suite& suite) {
  TimeFetching(suite);
  TimeFolding(suite);
  TimeSharing(suite);
}

}  // namespace minispark::bench
