// Scenarios that are struck while they save.

#include <csignal>

#include "tests/faults/job/steps.h"
#include "tests/faults/job/system_calls.h"

namespace minispark::test {
namespace {

// Stops this thread at the gate, after the next such call.
void HoldAfter(CallPattern pattern, const std::string& gate, int executor) {
  AfterCall(std::move(pattern), [=](const std::string& /*path*/) {
    Gate(gate).Arrive(executor);
    return 0;
  });
}

// held_writer GATES CALL OUT: stage 1 saves 120,000 numbers in two parts. The first attempt at part
// 0 stops at GATES/writer after its file's first "write" or its "close". Later ones stop at
// GATES/retry. The driver stops at GATES/publishing and GATES/saved.
void HeldWriter(Context& sc, Args args) {
  AwaitAllSlots(sc, args[1]);
  const auto arm = [](const std::string& gates, const std::string& call, int64_t i) {
    if (const TaskInfo& task = CurrentTask(); i == 0 && task.attempt == 0) {
      HoldAfter({{call}, "/task-"}, gates + "/writer", task.executor);
    } else if (i == 0) {
      Gate(gates + "/retry").Arrive(task.executor);
    }
    return i;
  };
  HoldAfter({{"mkdir"}, "/ready"}, args[1] + "/publishing", kDriver);
  sc.Range(0, 120'000, 1, 2).Map(Bind(arm, args[1], args[2])).SaveAsTextFile(args[3]);
  Gate(args[1] + "/saved").Arrive(kDriver);
}

// save_numbers OUT FIRST PARTS [STEP]: saves 100 numbers from FIRST on. With STEP, the driver kills
// itself after so many of its calls that touch the folder around OUT.
void SaveNumbers(Context& sc, Args args) {
  if (args.size() > 4) {
    const std::string around = std::filesystem::path(args[1]).parent_path();
    AfterCall({{"close", "mkdir", "rename"}, around, args.Int(4) - 1},
              [](const std::string& /*path*/) { return raise(SIGKILL); });
  }
  sc.Range(args.Int(2), args.Int(2) + 100, 1, args.Int(3)).SaveAsTextFile(args[1]);
}

const bool kAdded = AddScenarios({{"held_writer", HeldWriter}, {"save_numbers", SaveNumbers}});

}  // namespace
}  // namespace minispark::test
