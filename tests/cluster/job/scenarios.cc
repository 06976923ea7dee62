// scenarios NAME [ARG...]: the jobs that the cluster tests submit.

#include "tests/cluster/job/scenarios.h"

#include <minispark.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>
#include <iostream>
#include <map>
#include <numeric>

#include "tests/cluster/harness/gate.h"

namespace minispark::test {
namespace {

Rdd<int> Numbers(Context& sc, int count, int partitions) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return sc.Parallelize(numbers, partitions);
}

// gated_sum GATE OUT: sums 0 to 999 by their remainder of 4. Stage 0 has six tasks and stage 1 two,
// of which the first attempt at task 0 stops at the gate before it reads the shuffle.
void GatedSum(Context& sc, Args args) {
  using Entry = std::pair<int, int>;
  const auto pass_gate = [](const std::string& gate, Rows<Entry>& rows) {
    const TaskInfo& task = CurrentTask();
    if (task.partition == 0 && task.attempt == 0) Gate(gate).Arrive(task.executor);
    return std::vector<Entry>(rows.begin(), rows.end());
  };
  Numbers(sc, 1000, 6)
      .Map([](int i) { return Entry(i % 4, i); })
      .ReduceByKey(std::plus{}, 2)
      .MapPartitions(Bind(pass_gate, args[1]))
      .SaveAsTextFile(args[2]);
}

// straggler GATE: prints the sum of 0 to 99, and an accumulator's of 1 to 100. The first attempt at
// task 0 stops at the gate, having added its first row.
void Straggler(Context& sc, Args args) {
  const auto total = sc.Accumulator();
  const auto add = [total](const std::string& gate, int i) {
    total += i + 1;
    const TaskInfo& task = CurrentTask();
    if (i == 0 && task.attempt == 0) Gate(gate).Arrive(task.executor);
    return i;
  };
  const int64_t sum = Numbers(sc, 100, 4).Map(Bind(add, args[1])).Sum();
  absl::PrintF("%d %d\n", sum, total.Value());
}

// Four tasks each say their number in four ways.
void Print(Context& sc, Args /*args*/) {
  Numbers(sc, 4, 4)
      .Map([](int i) {
        std::printf("printf from %d\n", i);
        std::cout << "cout from " << i << "\n";
        spdlog::info("spdlog from {}", i);
        std::fprintf(stderr, "unfinished from %d", i);
        return i;
      })
      .Count();
  std::printf("the driver's line\n");
}

// Two jobs of eight tasks use one broadcast. Prints what they added to an accumulator.
void Share(Context& sc, Args /*args*/) {
  const auto threes = sc.Broadcast(std::vector<int>(2'000'000, 3));
  const auto total = sc.Accumulator();
  const auto numbers = Numbers(sc, 8, 8).Map([=](int i) {
    total += threes->at(i);
    return i;
  });
  numbers.Count();
  numbers.Count();
  absl::PrintF("%d\n", total.Value());
}

// Task 2 of four brings down its process every time.
void Segfault(Context& sc, Args /*args*/) {
  Numbers(sc, 4, 4)
      .Map([](int i) {
        const rlimit no_core_file = {};
        setrlimit(RLIMIT_CORE, &no_core_file);
        return i == 2 ? raise(SIGSEGV) : i;
      })
      .Count();
}

// Two tasks read the shipped file "note", and the driver prints their path to it and its text.
void ReadShippedFile(Context& sc, Args /*args*/) {
  const auto read = [](int) { return std::pair(FilePath("note"), Contents(FilePath("note"))); };
  for (const auto& [path, text] : Numbers(sc, 2, 2).Map(read).Collect()) {
    absl::PrintF("%s %s\n", path, text);
  }
}

// exit CODE ARG...: prints the setting "greeting" and the further arguments.
int Exit(Context& sc, Args args) {
  absl::PrintF("%s", sc.Conf("greeting").value_or("none"));
  for (size_t i = 2; i < args.size(); ++i) absl::PrintF("|%s", args[i]);
  return static_cast<int>(args.Int(1));
}

const bool kAdded = AddScenarios({{"gated_sum", GatedSum},
                                  {"print", Print},
                                  {"read_shipped_file", ReadShippedFile},
                                  {"segfault", Segfault},
                                  {"share", Share},
                                  {"straggler", Straggler}});

Scenarios& AllScenarios() {
  static Scenarios all;
  return all;
}

int RunScenario(Context& sc, Args args) {
  if (args[0] == "exit") return Exit(sc, args);
  if (!AllScenarios().contains(args[0])) throw Error("There is no scenario " + args[0]);
  AllScenarios().at(args[0])(sc, args);
  return 0;
}

}  // namespace

bool AddScenarios(Scenarios scenarios) noexcept {
  AllScenarios().merge(scenarios);
  return true;
}

}  // namespace minispark::test

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::test::RunScenario); }
