// What the families of operations share: their inputs, and how a line is timed and checked.
#pragma once

#include <functional>

#include "tests/bench/generated_rows.h"

namespace minispark::bench {

using Pair = std::pair<int64_t, int64_t>;

inline constexpr int64_t kRowsPerKey = 10;

struct Suite {
  // Times `run`, which handles `count` rows, and prints "NAME<TAB>ROWS<TAB>SECONDS<TAB>ANSWER" of
  // the better of two runs. `undo` comes between them. Throws unless each gives `expected`.
  static void Line(
      const std::string& name, int64_t count, int64_t expected, const std::function<int64_t()>& run,
      const std::function<void()>& undo = [] {});

  // From 0 to `count` - 1, scrambled.
  Rdd<int64_t> Numbers(int64_t count) const;
  // Those numbers, each under the key `number / per_key`.
  Rdd<Pair> Pairs(int64_t count, int64_t per_key = kRowsPerKey) const;

  int64_t keys() const { return rows / kRowsPerKey; }
  // The `Total` of `Pairs(rows)`, and of that with one row for each key.
  int64_t pairs_total() const { return kRowsPerKey * SumBelow(keys()) + SumBelow(rows); }
  int64_t grouped_total() const { return SumBelow(keys()) + SumBelow(rows); }

  Context& sc;
  // A multiple of 1,000.
  const int64_t rows;
  // An empty folder.
  const std::string dir;
};

// The sum of all numbers within a row. Text is read as a number.
template <class T>
int64_t TotalOf(const T& row) {
  if constexpr (std::is_integral_v<T>) {
    return row;
  } else if constexpr (std::convertible_to<T, std::string_view>) {
    return Parse<int64_t>(row);
  } else if constexpr (requires { row.has_value(); }) {
    return row ? TotalOf(*row) : 0;
  } else if constexpr (requires { row.begin(); }) {
    int64_t total = 0;
    for (const auto& each : row) total += TotalOf(each);
    return total;
  } else {
    return std::apply([](const auto&... fields) { return (TotalOf(fields) + ...); }, row);
  }
}

// The action that ends the line of a transformation. It reads every field.
template <class T>
int64_t Total(const Rdd<T>& rdd) {
  return rdd.Aggregate(
      int64_t{0}, [](int64_t total, const T& row) { return total + TotalOf(row); }, std::plus());
}

void TimeNarrow(const Suite& suite);
void TimeShuffles(const Suite& suite);
void TimeJoins(const Suite& suite);
void TimeShapes(const Suite& suite);
void TimeActions(const Suite& suite);
void TimeStorage(const Suite& suite);

}  // namespace minispark::bench
