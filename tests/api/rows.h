// Rows and probes that several tests share. Few row types keep the tests quick to compile.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tests/api/fixture.h"

namespace minispark::test {

using Longs = std::vector<int64_t>;
using Pair = std::pair<int64_t, int64_t>;
using Pairs = std::vector<Pair>;
using TextPair = std::pair<std::string, std::string>;
using TextPairs = std::vector<TextPair>;

// 0 to `count` - 1.
Longs Upto(int64_t count);
Rdd<int64_t> Numbers(int64_t count, int partitions);
// The same. Each row that is computed adds one to `computed`.
Rdd<int64_t> Counted(Accumulator<int64_t> computed, int64_t count, int partitions);
// Rows of `i % keys` and `i`.
Rdd<Pair> Keyed(int64_t count, int64_t keys, int partitions);

Rdd<int64_t> RddOf(const Longs& rows, int partitions = 3);
Rdd<Pair> RddOfPairs(const Pairs& rows, int partitions = 3);

// Runs the RDD, and gives what each task of its last stage had measured when its input ended.
template <class T>
std::vector<TaskMetrics> MetricsOf(const Rdd<T>& rdd) {
  return rdd
      .MapPartitions([](Rows<T>& rows) {
        for (auto row = rows.begin(); row != rows.end();) ++row;
        return std::optional(TaskContext::Current()->metrics);
      })
      .Collect();
}

// How many shuffles `ToDebugString` shows.
int ShufflesIn(const std::string& lineage);

// Whether this is the shape of cluster whose executors have only 16 MB.
bool HasSmallExecutors();

template <class T>
std::vector<T> Sorted(std::vector<T> rows) {
  std::ranges::sort(rows);
  return rows;
}

template <class T>
auto SortedRows(const Rdd<T>& rdd) {
  return Sorted(rdd.Collect());
}

}  // namespace minispark::test
