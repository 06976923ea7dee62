#include "tests/faults/job/steps.h"

#include <unordered_set>

namespace minispark::test {

Rdd<HeavyRow> HeavyRows(Context& sc, int64_t count, int partitions) {
  return sc.Range(0, count, 1, partitions).Map([](int64_t i) { return HeavyRow(i, {i}); });
}

void Meet(const std::string& folder, int party, int parties) {
  Gate(folder + "/" + std::to_string(party)).Open();
  for (int other = 0; other < parties; ++other) {
    Gate(folder + "/" + std::to_string(other)).Arrive(party);
  }
}

void AwaitAllSlots(Context& sc, const std::string& folder) {
  const int slots = sc.DefaultParallelism();
  const auto meet = [slots](const std::string& place, int64_t i) { Meet(place, i, slots); };
  sc.Range(slots).Foreach(Bind(meet, folder + "/slots"));
}

Numbers ShuffledBy(const Numbers& numbers, int64_t (*key_of)(int64_t), int partitions) {
  return numbers.KeyBy(key_of).PartitionBy(partitions).Values();
}

int64_t Itself(int64_t number) { return number; }

Numbers HoldingTheLast(const Numbers& numbers, const std::string& gate) {
  const auto pass = [last = numbers.NumPartitions() - 1](const std::string& place,
                                                         Rows<int64_t>& rows) {
    const TaskInfo& task = CurrentTask();
    if (task.partition == last && task.attempt == 0) Gate(place).Arrive(task.executor);
    return std::vector<int64_t>(rows.begin(), rows.end());
  };
  return numbers.MapPartitions(Bind(pass, gate));
}

void PrintCensus(const std::vector<int64_t>& numbers) {
  absl::PrintF("%d %d\n", numbers.size(),
               std::unordered_set<int64_t>(numbers.begin(), numbers.end()).size());
}

}  // namespace minispark::test
