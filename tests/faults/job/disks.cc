// Scenarios whose files are damaged, or whose disk fills up.

#include "tests/faults/job/steps.h"
#include "tests/faults/job/system_calls.h"

namespace minispark::test {
namespace {

std::vector<int64_t> SwallowingErrors(Rows<int64_t>& rows) {
  std::vector<int64_t> read;
  try {
    for (const int64_t row : rows) read.push_back(row);
  } catch (...) {
    std::puts("swallowed an error");
  }
  return read;
}

Numbers Stored(const Numbers& numbers, const std::string& kind) {
  if (kind == "sort") return numbers.SortBy([](int64_t i) { return -i; }, kAscending, 2);
  if (kind == "cache") return numbers.Persist(StorageLevel::kDiskOnly).Coalesce(1);
  const Numbers dealt = numbers.Repartition(2);
  return kind == "swallow" ? dealt.MapPartitions(SwallowingErrors) : dealt;
}

// read_back GATE KIND: stores 160,000 numbers in four files, of a "shuffle", "sort" or "cache". The
// driver stops at the gate, and then prints their census. "swallow" is a shuffle whose reader
// catches every error.
void ReadBack(Context& sc, Args args) {
  const Numbers stored = Stored(sc.Range(0, 160'000, 1, 4), args[2]);
  stored.Count();
  Gate(args[1]).Arrive(kDriver);
  PrintCensus(stored.Collect());
}

// write_scratch GATES KIND OUT: one task writes 32 MiB to a "shuffle", a "cache", the "spill" of a
// group or the "overflow" of a product, and 32,768 numbers are saved. Its first two attempts stop
// at GATES/0 and GATES/1, when three quarters are written.
void WriteScratch(Context& sc, Args args) {
  constexpr int64_t kRows = 32'768;
  AwaitAllSlots(sc, args[1]);
  const auto pass = [](const std::string& gates, const Ballast& row) {
    if (const TaskInfo& task = CurrentTask(); row[0] == kRows / 4 * 3 && task.attempt < 2) {
      Gate(gates + "/" + std::to_string(task.attempt)).Arrive(task.executor);
    }
    return row;
  };
  const std::string& kind = args[2];
  auto rows = HeavyRows(sc, kRows, 1);
  if (kind == "spill") rows = rows.PartitionBy(1);
  rows = rows.MapValues(Bind(pass, args[1]));
  if (kind == "shuffle") rows = rows.PartitionBy(1);
  if (kind == "cache") rows.Persist(StorageLevel::kDiskOnly);
  if (kind == "spill")
    rows = rows.GroupByKey(1).MapValues([](Group<Ballast> g) { return *g.begin(); });
  if (kind == "overflow") rows = sc.Range(0, 1, 1, 1).Cartesian(rows).Values();
  // Every byte has a part in the number.
  rows.Map([](const HeavyRow& row) {
        return row == HeavyRow(row.first, {row.first}) ? row.first : -1;
      })
      .SaveAsTextFile(args[3]);
}

// fail_at_close PATH_PART ATTEMPTS OUT: saves 1,000 numbers by way of a cache and a shuffle. In so
// many attempts, the file with PATH_PART in its path turns out at `close` not to have fitted.
void FailAtClose(Context& sc, Args args) {
  const auto arm = Bind(
      [attempts = args.Int(2)](const std::string& path_part, int64_t i) {
        if (i > 0 || CurrentTask().attempt >= attempts) return i;
        AfterCall({{"close"}, path_part}, [](const std::string& path) {
          std::filesystem::resize_file(path, 0);
          return ENOSPC;
        });
        return i;
      },
      args[1]);
  const auto before = [&](const char* writer_of, const Numbers& numbers) {
    return args[1] == writer_of ? numbers.Map(arm) : numbers;
  };
  const Numbers cached =
      before("/cache/", sc.Range(0, 1000, 1, 1)).Persist(StorageLevel::kDiskOnly);
  before("/task-", before("/shuffle-", cached).Repartition(1)).SaveAsTextFile(args[3]);
}

// count_lines GATE IN: the first attempt stops at the gate when it has read the line "first".
void CountLines(Context& sc, Args args) {
  const auto pass = [](const std::string& gate, std::string_view line) {
    const TaskInfo& task = CurrentTask();
    if (line == "first" && task.attempt == 0) Gate(gate).Arrive(task.executor);
    return true;
  };
  absl::PrintF("%d\n", sc.TextFile(args[2]).Filter(Bind(pass, args[1])).Count());
}

const bool kAdded = AddScenarios({{"count_lines", CountLines},
                                  {"fail_at_close", FailAtClose},
                                  {"read_back", ReadBack},
                                  {"write_scratch", WriteScratch}});

}  // namespace
}  // namespace minispark::test
