// bench_operations DIR [ROWS]: times each operation of the RDD API, with the making of its input,
// and checks its answer. DIR is an empty folder for the files that it writes.

#include <chrono>

#include "tests/bench/operations/suite.h"

namespace minispark::bench {

void Suite::Line(const std::string& name, int64_t count, int64_t expected,
                 const std::function<int64_t()>& run, const std::function<void()>& undo) {
  const auto time = [&] {
    const auto start = std::chrono::steady_clock::now();
    Check(name, run(), expected);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const double first = time();
  undo();
  absl::PrintF("%s\t%d\t%.6f\t%d\n", name, count, std::min(first, time()), expected);
}

Rdd<int64_t> Suite::Numbers(int64_t count) const {
  return sc.Range(count).Map([count](int64_t i) { return Scramble(i, count); });
}

Rdd<Pair> Suite::Pairs(int64_t count, int64_t per_key) const {
  return Numbers(count).Map([per_key](int64_t i) { return Pair(i / per_key, i); });
}

}  // namespace minispark::bench

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    namespace bench = minispark::bench;
    const int64_t rows = args.size() > 1 ? args.Int(1) : 10'000'000;
    if (rows <= 0 || rows > 1'000'000'000 || rows % 1000 != 0) {
      throw minispark::Error("ROWS must be a multiple of 1,000, up to a billion.");
    }
    const bench::Suite suite{sc, rows, args[0]};
    bench::TimeNarrow(suite);
    bench::TimeShuffles(suite);
    bench::TimeJoins(suite);
    bench::TimeShapes(suite);
    bench::TimeActions(suite);
    bench::TimeStorage(suite);
  });
}
