// tiny_tasks JOBS TASKS: runs JOBS jobs of TASKS one-element partitions one after another, and
// prints the seconds that they took.

#include <minispark.h>

#include <chrono>

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    if (args.size() != 2 || args.Int(0) < 0 || args.Int(1) < 1 || args.Int(1) > 10'000'000) {
      throw minispark::Error("Usage: tiny_tasks JOBS TASKS, with 1 to 10000000 tasks");
    }
    const int64_t jobs = args.Int(0);
    const std::vector<int> ones(args.Int(1), 1);

    const auto start = std::chrono::steady_clock::now();
    int64_t elements = 0;
    for (int64_t job = 0; job < jobs; ++job) elements += sc.Parallelize(ones, ones.size()).Count();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    absl::PrintF("%d elements\n%.6f\n", elements, elapsed.count());
  });
}
