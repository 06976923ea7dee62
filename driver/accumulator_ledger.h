#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "driver/scheduler/messages.h"
#include "proto/execution.pb.h"

namespace minispark {

// The accumulator updates of one job: for each task, those of the one attempt that counts.
class AccumulatorLedger {
 public:
  // Takes the report's updates, unless the task only made lost output again.
  void Add(const scheduling::CommitTask& commit, proto::TaskReport& report);
  // The stage's input has changed. What it has added is void, and its next attempts count instead.
  void StartOver(int stage);

  std::vector<proto::AccumulatorUpdate> Take();

 private:
  struct Stage {
    std::vector<proto::AccumulatorUpdate> updates;
    // The tasks that have counted since it started over, if it has.
    std::optional<std::set<int>> recounted;
  };

  std::map<int, Stage> stages_;
};

}  // namespace minispark
