// Scenarios of applications that go on for many jobs or many steps.

#include <ctime>
#include <future>

#include "tests/faults/job/steps.h"

namespace minispark::test {
namespace {

int64_t PlusOne(int64_t i) { return i + 1; }

// Leaves a broadcast, cache files and a shuffle to be cleared away.
void RunWhole(Context& sc) {
  const auto text = sc.Broadcast(std::string(300'000, 1));
  const Numbers cached = sc.Range(0, 1000, 1, 2)
                             .Map([text](int64_t i) -> int64_t { return text->at(i); })
                             .Persist(StorageLevel::kDiskOnly);
  if (cached.Repartition(2).Sum() != 1000) throw std::logic_error("The sum is wrong.");
  text.Destroy();
}

void RunFailing(Context& sc) {
  const auto fail = [](int64_t i) { return i == 7 ? throw std::out_of_range("no such row") : i; };
  sc.Range(0, 1000, 1, 2).Repartition(2).Map(fail).Repartition(2).Count();
}

// Its map tasks would write for ever.
void RunCancelled(Context& sc, const std::string& gate) {
  const auto thin_out = [](const std::string& place, int64_t i) {
    if (i == 50'000) Gate(place).Open();
    return i < 50'000;
  };
  auto job = std::async(std::launch::async, [&] {
    return sc.Range(0, INT64_MAX, 1, 2).Filter(Bind(thin_out, gate)).Repartition(1).Count();
  });
  Gate(gate).Arrive(kDriver);
  sc.CancelAllJobs();
  job.get();
}

// many_jobs GATES: runs 200 jobs, of which a tenth fail and a tenth are cancelled, and prints both
// counts. The driver stops at GATES/40 and GATES/200 after so many, and at GATES/last between
// writing a shuffle and printing its census.
void ManyJobs(Context& sc, Args args) {
  AwaitAllSlots(sc, args[1]);
  int failed = 0;
  int cancelled = 0;
  for (int job = 1; job <= 200; ++job) {
    const std::string gate = args[1] + "/" + std::to_string(job);
    try {
      job % 10 == 1 ? RunFailing(sc) : job % 10 == 2 ? RunCancelled(sc, gate) : RunWhole(sc);
    } catch (const Cancelled&) {
      ++cancelled;
    } catch (const Error&) {
      ++failed;
    }
    if (job == 40 || job == 200) Gate(gate).Arrive(kDriver);
  }
  absl::PrintF("%d %d\n", failed, cancelled);
  AwaitAllSlots(sc, args[1] + "/last");
  const Numbers shuffled = sc.Range(0, 1000, 1, 4).Repartition(2);
  shuffled.Count();
  Gate(args[1] + "/last").Arrive(kDriver);
  PrintCensus(shuffled.Collect());
}

// broadcast_loop GATE: 64 jobs each use one table of 4 MiB, and 2 MiB that are never destroyed.
// Prints the sum of their sizes in MiB, and ends at the gate.
void BroadcastLoop(Context& sc, Args args) {
  const auto table = sc.Broadcast(std::string(4 << 20, 't'));
  int64_t bytes = 0;
  for (int round = 0; round < 64; ++round) {
    const auto fresh = sc.Broadcast(std::string(2 << 20, 'f'));
    bytes += sc.Range(0, 1, 1, 1).Map([=](int64_t) { return table->size() + fresh->size(); }).Sum();
  }
  absl::PrintF("%d\n", bytes >> 20);
  Gate(args[1]).Arrive(kDriver);
}

// release_when_idle GATES: the driver stops at GATES/holding with a shuffle and a broadcast, and at
// GATES/released without them.
void ReleaseWhenIdle(Context& sc, Args args) {
  {
    const auto text = sc.Broadcast(std::string(300'000, 1));
    const Numbers shuffled =
        sc.Range(100).Map([text](int64_t i) -> int64_t { return text->at(i); }).Repartition(2);
    absl::PrintF("%d\n", shuffled.Sum());
    Gate(args[1] + "/holding").Arrive(kDriver);
    text.Destroy();
  }
  Gate(args[1] + "/released").Arrive(kDriver);
}

Numbers OneStep(const Numbers& numbers, const std::string& kind) {
  if (kind == "pull") {
    return numbers.MapPartitions(
        [](Rows<int64_t>& rows) { return std::optional(*rows.begin() + 1); });
  }
  if (kind == "empty_shuffle") {
    const auto stage = [](Rows<int64_t>& rows) {
      return std::optional<int64_t>(rows.begin() == rows.end() ? CurrentTask().stage : -1);
    };
    return numbers.Filter([](int64_t) { return false; }).Repartition(1).MapPartitions(stage);
  }
  const Numbers next = numbers.Map(PlusOne);
  return kind == "cache" ? next.Cache() : kind == "shuffle" ? next.Repartition(1) : next;
}

// deep_lineage KIND STEPS: adds 1 in each step, which is a "map", a "pull" by MapPartitions, a
// "cache" or a "shuffle". An "empty_shuffle" spares the disk, and counts by its stage's number.
// Prints the result, and again once the lineage is destroyed.
void DeepLineage(Context& sc, Args args) {
  Numbers numbers = sc.Range(0, 1, 1, 1);
  for (int step = 0; step < args.Int(2); ++step) numbers = OneStep(numbers, args[1]);
  const int64_t result = numbers.Sum();
  if (numbers.ToDebugString().find("Range") != std::string::npos) absl::PrintF("%d\n", result);
  numbers = sc.Range(result, result + 1);
  absl::PrintF("%d\n", numbers.Sum());
}

// checkpoint_loop GATE: 200 rounds add 1 to each of 100 numbers, shuffle them and checkpoint them.
// Prints their sum, the lines of the last lineage, and the driver's median processor time for the
// first and the last 50 rounds. It ends at the gate.
void CheckpointLoop(Context& sc, Args args) {
  Numbers numbers = sc.Range(0, 100, 1, 2);
  std::vector<std::clock_t> times;
  for (int round = 0; round < 200; ++round) {
    const std::clock_t start = std::clock();
    numbers = numbers.Map(PlusOne).Repartition(2).Checkpoint();
    times.push_back(std::clock() - start);
  }
  std::sort(times.begin(), times.begin() + 50);
  std::sort(times.end() - 50, times.end());
  absl::PrintF("%d %d %d %d\n", numbers.Sum(), std::ranges::count(numbers.ToDebugString(), '\n'),
               times[25], times[175]);
  Gate(args[1]).Arrive(kDriver);
}

const bool kAdded = AddScenarios({{"broadcast_loop", BroadcastLoop},
                                  {"checkpoint_loop", CheckpointLoop},
                                  {"deep_lineage", DeepLineage},
                                  {"many_jobs", ManyJobs},
                                  {"release_when_idle", ReleaseWhenIdle}});

}  // namespace
}  // namespace minispark::test
