// Scenarios of concurrent jobs, cancellation and dynamic allocation.

#include <unistd.h>

#include <future>

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {
namespace {

// Long enough that the scheduler does not queue such tasks ahead.
void Work() { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }

// two_threads GATES: two jobs of six tasks, for two slots. The early job takes both, and holds them
// at GATES/start. From then on neither job can end unless the other has a slot too.
void TwoThreads(Context& sc, Args args) {
  const auto early = [](const std::string& gates, int64_t i) {
    Gate(gates + (i < 2 ? "/early_began" : "/early_went_on")).Open();
    Gate(gates + (i < 2 ? "/start" : "/late_ended")).Arrive(CurrentTask().executor);
    Work();
    return i;
  };
  const auto late = [](const std::string& gates, int64_t i) {
    Gate(gates + "/early_went_on").Arrive(CurrentTask().executor);
    Work();
    return 10 * i;
  };
  const auto numbers = sc.Range(0, 6, 1, 6);
  auto early_sum =
      std::async(std::launch::async, [&] { return numbers.Map(Bind(early, args[1])).Sum(); });
  Gate(args[1] + "/early_began").Arrive(kDriver);
  const int64_t late_sum = numbers.Map(Bind(late, args[1])).Sum();
  Gate(args[1] + "/late_ended").Open();
  absl::PrintF("%d %d\n", early_sum.get(), late_sum);
}

// cancel_endless GATE: cancels a task that never ends, and then runs another job.
void CancelEndless(Context& sc, Args args) {
  const auto endless = [](const std::string& gate, int64_t) -> int64_t {
    Gate(gate).Open();
    while (true) pause();
  };
  const auto one = sc.Range(0, 1, 1, 1);
  auto doomed = std::async(std::launch::async, [&] {
    sc.SetJobGroup("doomed");
    return one.Map(Bind(endless, args[1])).Sum();
  });
  Gate(args[1]).Arrive(kDriver);
  sc.CancelJobGroup("doomed");
  try {
    doomed.get();
  } catch (const Cancelled&) {
    absl::PrintF("cancelled\n");
  }
  absl::PrintF("executor %d\n",
               one.Map([](int64_t) -> int64_t { return CurrentTask().executor; }).Sum());
}

// idle_between GATES: shuffles, idles at GATES/idle, and reads the shuffle again with two tasks
// that wait for each other.
void IdleBetween(Context& sc, Args args) {
  const auto meet = [](const std::string& gates, Rows<int64_t>& rows) {
    const TaskInfo& task = CurrentTask();
    Gate(gates + "/" + std::to_string(1 - task.partition)).Open();
    Gate(gates + "/" + std::to_string(task.partition)).Arrive(task.executor);
    return std::vector<int64_t>(rows.begin(), rows.end());
  };
  const auto shuffled = sc.Range(0, 600, 1, 6).Repartition(2);
  absl::PrintF("%d\n", shuffled.Sum());
  Gate(args[1] + "/idle").Arrive(kDriver);
  absl::PrintF("%d\n", shuffled.MapPartitions(Bind(meet, args[1])).Sum());
}

const bool kAdded = AddScenarios({{"cancel_endless", CancelEndless},
                                  {"idle_between", IdleBetween},
                                  {"two_threads", TwoThreads}});

}  // namespace
}  // namespace minispark::test
