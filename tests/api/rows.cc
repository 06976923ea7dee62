#include "tests/api/rows.h"

#include <numeric>

namespace minispark::test {

Longs Upto(int64_t count) {
  Longs numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Rdd<int64_t> Numbers(int64_t count, int partitions) { return sc().Range(0, count, 1, partitions); }

Rdd<int64_t> Counted(Accumulator<int64_t> computed, int64_t count, int partitions) {
  return Numbers(count, partitions).Map([computed](int64_t i) {
    computed += 1;
    return i;
  });
}

Rdd<Pair> Keyed(int64_t count, int64_t keys, int partitions) {
  return Numbers(count, partitions).KeyBy([keys](int64_t i) { return i % keys; });
}

Rdd<int64_t> RddOf(const Longs& rows, int partitions) { return sc().Parallelize(rows, partitions); }

Rdd<Pair> RddOfPairs(const Pairs& rows, int partitions) {
  return sc().Parallelize(rows, partitions);
}

int ShufflesIn(const std::string& lineage) {
  int count = 0;
  for (size_t at = 0; (at = lineage.find("+- shuffle", at)) != std::string::npos; ++at) ++count;
  return count;
}

bool HasSmallExecutors() { return sc().Conf("spark.executor.memory") == "16m"; }

}  // namespace minispark::test
