// Rows whose right answers have a closed form, and checks that run where the rows are.
#pragma once

#include <minispark.h>

namespace minispark::bench {

// A permutation of 0 to `count` - 1, for counts below the prime.
inline int64_t Scramble(int64_t i, int64_t count) { return i * 2'147'483'647 % count; }

inline int64_t SumBelow(int64_t count) { return count * (count - 1) / 2; }

inline void Check(const std::string& what, int64_t answer, int64_t expected) {
  if (answer != expected)
    throw Error(absl::StrFormat("%s gave %d, not %d.", what, answer, expected));
}

struct Stretch {
  void Append(const Stretch& next) {
    if (next.rows == 0) return;
    if (rows == 0) first = next.first;
    descents += next.descents + (rows > 0 && next.first < last ? 1 : 0);
    last = next.last;
    rows += next.rows;
  }

  int64_t rows = 0;
  int64_t descents = 0;
  int64_t first = 0;
  int64_t last = 0;
};

// Counts the rows, and how often a key is less than the one before it.
template <class V>
Stretch StretchOf(const Rdd<std::pair<int64_t, V>>& rdd) {
  return rdd.Aggregate(
      Stretch(),
      [](Stretch& all, const std::pair<int64_t, V>& row) {
        all.Append({1, 0, row.first, row.first});
      },
      [](Stretch& all, const Stretch& part) { all.Append(part); });
}

// -1 unless they are in the order of their keys.
template <class V>
int64_t CountSorted(const Rdd<std::pair<int64_t, V>>& rdd) {
  const Stretch all = StretchOf(rdd);
  return all.descents == 0 ? all.rows : -1;
}

}  // namespace minispark::bench
