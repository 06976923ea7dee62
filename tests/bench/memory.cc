// bench_memory OPERATION MEBIBYTES: runs one operation on that much generated data and checks its
// answer. Then it prints a line "EXECUTOR PEAK_RESIDENT_BYTES" for each executor.

#include <array>
#include <fstream>

#include "tests/bench/generated_rows.h"

namespace minispark::bench {
namespace {

// Its first number is the row's own.
using Payload = std::array<int64_t, 12>;
using Row = std::pair<int64_t, Payload>;

constexpr int64_t kRowsPerGroup = 4;

// The numbers below `count`, scrambled. Each `per_key` neighbours share a key.
Rdd<Row> Generate(Context& sc, int64_t count, int64_t per_key = 1) {
  return sc.Range(count).Map([=](int64_t i) {
    const int64_t number = Scramble(i, count);
    Row row(number / per_key, {number});
    for (size_t k = 1; k < row.second.size(); ++k) {
      row.second[k] = static_cast<int64_t>(0x9e3779b97f4a7c15 * (row.second[k - 1] + k));
    }
    return row;
  });
}

int64_t SumOf(const Group<Payload>& group) {
  int64_t sum = 0;
  for (const Payload& payload : group) sum += payload[0];
  return sum;
}

// Sums the numbers of the groups that are whole.
int64_t SumOfGroups(Context& sc, int64_t rows, int64_t per_key) {
  return Generate(sc, rows, per_key)
      .GroupByKey()
      .Map([=](const auto& row) { return row.second.size() == per_key ? SumOf(row.second) : -1; })
      .Sum();
}

int64_t SumOfJoin(const Rdd<Row>& left, const Rdd<Row>& right) {
  return left.Join(right)
      .Map([](const auto& row) { return row.second.first[0] + row.second.second[0]; })
      .Sum();
}

void RunOperation(Context& sc, const std::string& name, int64_t rows) {
  if (name == "sort") {
    Check(name, CountSorted(Generate(sc, rows).SortByKey()), rows);
  } else if (name == "group") {
    Check(name, SumOfGroups(sc, rows, kRowsPerGroup), SumBelow(rows));
  } else if (name == "reduce") {
    const auto reduced =
        Generate(sc, rows).ReduceByKey([](Payload& a, const Payload& b) { a[0] += b[0]; });
    Check(name, reduced.Map([](const Row& row) { return row.first + row.second[0]; }).Sum(),
          2 * SumBelow(rows));
  } else if (name == "join") {
    Check(name, SumOfJoin(Generate(sc, rows / 2), Generate(sc, rows / 2)), 2 * SumBelow(rows / 2));
  } else if (name == "group_one_key") {
    Check(name, SumOfGroups(sc, rows, rows), SumBelow(rows));
  } else if (name == "cogroup_one_key") {
    const auto sums = Generate(sc, rows, rows).CoGroup(Generate(sc, 3, 3)).Map([](const auto& row) {
      return SumOf(row.second.first) * SumOf(row.second.second);
    });
    Check(name, sums.Sum(), SumBelow(rows) * SumBelow(3));
  } else if (name == "join_one_key") {
    const auto large = Generate(sc, rows, rows);
    const auto small = Generate(sc, 2, 2);
    Check(name, SumOfJoin(large, small), 2 * SumBelow(rows) + rows);
    Check(name, SumOfJoin(small, large), 2 * SumBelow(rows) + rows);
  } else {
    throw Error("There is no operation " + name);
  }
}

int64_t PeakResidentBytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (int64_t kib = 0; word == "VmHWM:" && status >> kib) return kib << 10;
  }
  throw Error("/proc/self/status has no VmHWM.");
}

// A stage with a task for each idle slot reaches every executor.
void PrintPeaks(Context& sc) {
  const auto peaks =
      sc.Range(sc.DefaultParallelism())
          .Map([](int64_t) { return std::pair(CurrentTask().executor, PeakResidentBytes()); })
          .Collect();
  for (const auto& [executor, bytes] : std::map(peaks.begin(), peaks.end())) {
    absl::PrintF("%d %d\n", executor, bytes);
  }
}

void Main(Context& sc, Args args) {
  const int64_t groups = (args.Int(1) << 20) / sizeof(Row) / kRowsPerGroup + 1;
  RunOperation(sc, args[0], groups * kRowsPerGroup);
  PrintPeaks(sc);
}

}  // namespace
}  // namespace minispark::bench

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::bench::Main); }
