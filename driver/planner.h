// Cuts a lineage into stages at its shuffles.
#pragma once

#include <string>
#include <vector>

#include "driver/lineage.h"
#include "driver/scheduler/messages.h"
#include "proto/events.pb.h"
#include "proto/execution.pb.h"

namespace minispark {

struct PlannedStage {
  scheduling::StageSpec spec;
  // Its operations, and the place of the last in the user's code.
  std::string name;
  proto::StagePlan plan;
  proto::StageOutline outline;
};

struct PlannedJob {
  int id = 0;
  std::string name;
  // Parents come first. Map stages that an earlier job planned are left out.
  std::vector<PlannedStage> new_stages;
  int final_stage = 0;
  std::string group;
};

// `root` and its ancestors, each once and after its own, not counting the writers of shuffles that
// are planned already and what lies behind them.
std::vector<internal::Node*> UnplannedLineage(internal::Node& root);

// "word_count.cc:12".
std::string FormatWhere(const internal::Where& where);

// For the event log. `nodes` are the stage's, parents first.
proto::StageOutline OutlineOf(const PlannedStage& stage, const std::vector<internal::Node*>& nodes);

// Numbers jobs and stages from 0. Not thread-safe.
class Planner {
 public:
  // A job that runs `last` on these partitions.
  PlannedJob PlanResultJob(internal::Node& last, std::vector<int> partitions);
  // A job that only writes this shuffle.
  PlannedJob PlanMapJob(internal::Node& writer);

 private:
  PlannedJob PlanParents(internal::Node& last);
  void PlanMapStage(internal::Node& writer, PlannedJob& job);
  PlannedStage PlanStage(internal::Node& last, std::vector<int> partitions);

  int next_job_ = 0;
  int next_stage_ = 0;
};

}  // namespace minispark
