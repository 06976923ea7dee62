// The operations by key, on keys and values of other shapes.

#include "tests/bench/operations/suite.h"

namespace minispark::bench {
namespace {

// `left` has `count` rows whose values total `SumBelow(count)`, and `right` a 1 for each key.
template <class K, class V>
void TimeShape(const std::string& shape, const Rdd<std::pair<K, V>>& left, int64_t count,
               const Rdd<std::pair<K, int64_t>>& right, int64_t keys) {
  const auto weight = [](const auto& rdd) {
    return rdd.Aggregate(
        int64_t{0}, [](int64_t total, const auto& row) { return total + 1 + TotalOf(row.second); },
        std::plus());
  };
  const auto add = [](int64_t total, const V& value) { return total + TotalOf(value); };
  const int64_t sum = SumBelow(count);

  Suite::Line("AggregateByKey, " + shape, count, sum + keys,
              [&] { return weight(left.AggregateByKey(int64_t{0}, add, std::plus())); });
  Suite::Line("GroupByKey, " + shape, count, sum + keys, [&] { return weight(left.GroupByKey()); });
  Suite::Line("SortByKey, " + shape, count, sum + count, [&] { return weight(left.SortByKey()); });
  Suite::Line("Join, " + shape, count + keys, sum + 2 * count,
              [&] { return weight(left.Join(right)); });
}

void TimeNumbers(const Suite& suite) {
  const int64_t n = suite.rows;
  const auto right = suite.Numbers(suite.keys()).Map([](int64_t i) { return Pair(i, 1); });
  TimeShape("skewed keys",
            suite.Numbers(n).Map([](int64_t i) { return Pair(i % 2 * i / kRowsPerKey, i); }), n,
            right, suite.keys());
  TimeShape("sorted keys",
            suite.sc.Range(n).Map([](int64_t i) { return Pair(i / kRowsPerKey, i); }), n, right,
            suite.keys());
}

void TimeTexts(const Suite& suite, const std::string& shape, int64_t count, int repeats,
               int64_t per_key) {
  const auto key = [repeats](int64_t number) {
    std::string text;
    for (int i = 0; i < repeats; ++i) text += "ключ 鍵 ";
    return text + std::to_string(number);
  };
  const int64_t keys = count / per_key;
  TimeShape(shape, suite.Numbers(count).Map([key, per_key](int64_t i) {
    return std::pair(key(i / per_key), i);
  }),
            count,
            suite.Numbers(keys).Map([key](int64_t i) { return std::pair(key(i), int64_t{1}); }),
            keys);
}

void TimeNested(const Suite& suite) {
  const auto key = [](int64_t number) { return std::pair(number / 7, std::to_string(number % 7)); };
  const auto row = [key](int64_t i) {
    return std::pair(key(i / kRowsPerKey), std::vector<std::optional<int64_t>>{i, std::nullopt, 0});
  };
  const int64_t count = suite.rows / 4;
  const int64_t keys = count / kRowsPerKey;
  TimeShape("nested values with NULLs", suite.Numbers(count).Map(row), count,
            suite.Numbers(keys).Map([key](int64_t i) { return std::pair(key(i), int64_t{1}); }),
            keys);
}

}  // namespace

void TimeShapes(const Suite& suite) {
  TimeNumbers(suite);
  TimeTexts(suite, "distinct string keys", suite.rows / 2, 0, 1);
  TimeTexts(suite, "long non-ASCII keys", suite.rows / 4, 20, kRowsPerKey);
  TimeNested(suite);
}

}  // namespace minispark::bench
