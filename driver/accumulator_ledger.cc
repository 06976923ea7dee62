#include "driver/accumulator_ledger.h"

#include <algorithm>

namespace minispark {

void AccumulatorLedger::Add(const scheduling::CommitTask& commit, proto::TaskReport& report) {
  if (!commit.first_time && !stages_.contains(commit.stage)) return;
  Stage& stage = stages_[commit.stage];
  if (stage.recounted ? stage.recounted->insert(commit.index).second : commit.first_time) {
    std::ranges::move(*report.mutable_accumulator_updates(), std::back_inserter(stage.updates));
  }
}

void AccumulatorLedger::StartOver(int stage) {
  if (stages_.contains(stage)) stages_[stage] = {.recounted = std::set<int>()};
}

std::vector<proto::AccumulatorUpdate> AccumulatorLedger::Take() {
  std::vector<proto::AccumulatorUpdate> all;
  for (auto& [id, stage] : stages_) std::ranges::move(stage.updates, std::back_inserter(all));
  stages_.clear();
  return all;
}

}  // namespace minispark
