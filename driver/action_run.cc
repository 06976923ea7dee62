#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "common/error.h"
#include "driver/lineage.h"
#include "driver/runtime.h"

namespace minispark::internal {

struct ActionRun::State {
  JobOutcome RunJob(ActionRun& action, Node& last,
                    const std::function<PlannedJob(Planner&)>& plan) {
    std::vector<NodePtr> unprepared;
    {
      const std::lock_guard lock(runtime.lineage_mutex());
      for (Node* node : UnplannedLineage(last)) {
        if (node->prepare) unprepared.push_back(node->shared_from_this());
      }
    }
    for (const NodePtr& node : unprepared) {
      const std::lock_guard lock(node->preparing);
      if (!node->prepare) continue;
      std::string payload = node->prepare(action);
      const std::lock_guard lineage_lock(runtime.lineage_mutex());
      node->payload = std::move(payload);
      node->prepare = nullptr;
    }
    JobOutcome outcome = runtime.RunJob(ticket, plan, result_allowance);
    Count(outcome.accumulator_updates);
    for (proto::Event& event : runtime.shared_variables().DescribeAccumulators(
             outcome.job, outcome.accumulator_updates)) {
      runtime.Tell([event](Coordinator& coordinator) mutable { coordinator.Record(event); });
    }
    if (outcome.cancelled) throw Cancelled(kJobCancelled);
    if (outcome.error) throw Error(*outcome.error);
    if (first_results_at && outcome.input_changed_at > *first_results_at) {
      throw Error(std::string(operation) +
                  " has read part of an RDD that came out differently when lost data was computed "
                  "again. Checkpoint an RDD whose rows are random before you use it.");
    }
    if (!first_results_at && !outcome.results.empty()) first_results_at = outcome.ended_at;
    return outcome;
  }

  // In a fixed order, so that sums of floating-point numbers and lists repeat. Of several
  // computations of a partition, the one that got furthest counts.
  void Count(std::vector<proto::AccumulatorUpdate>& updates) {
    const auto unit_of = [](const proto::AccumulatorUpdate& update) {
      return std::tuple(update.accumulator(), update.node(), update.partition());
    };
    std::ranges::stable_sort(updates, {}, [&](const proto::AccumulatorUpdate& update) {
      return std::pair(unit_of(update), -update.additions());
    });
    for (const proto::AccumulatorUpdate& update : updates) {
      if (counted.insert(unit_of(update)).second) {
        runtime.shared_variables().Accumulate(update.accumulator(), update.value());
      }
    }
  }

  Runtime& runtime;
  Runtime::Ticket ticket;
  const char* operation;
  Where where;
  int64_t result_allowance = 0;
  std::optional<int> first_results_at;
  std::set<std::tuple<int64_t, int, int>> counted;
};

ActionRun::ActionRun(const Node& input, const char* operation, Where where)
    : state_(new State{*input.runtime, input.runtime->NewTicket(), operation, where}) {
  ForgetResults();
}

void ActionRun::ForgetResults() {
  const int64_t limit = state_->runtime.config().Number(settings::kMaxResultSize);
  state_->result_allowance = limit > 0 ? limit : std::numeric_limits<int64_t>::max();
}

ActionRun::~ActionRun() = default;

std::vector<SharedBytes> ActionRun::Run(const NodePtr& input, int kernel, std::string payload,
                                        std::vector<int> partitions) {
  const NodePtr last = Derive({.operation = state_->operation,
                               .where = state_->where,
                               .partitions = input->partitions,
                               .kernel = kernel,
                               .payload = std::move(payload),
                               .parents = {input}});
  JobOutcome outcome = state_->RunJob(*this, *last, [&](Planner& planner) {
    return planner.PlanResultJob(*last, std::move(partitions));
  });
  for (const SharedBytes& result : outcome.results) state_->result_allowance -= result.size();
  return std::move(outcome.results);
}

std::vector<SharedBytes> ActionRun::RunAll(const NodePtr& input, int kernel, std::string payload) {
  std::vector<int> all(input->partitions);
  std::iota(all.begin(), all.end(), 0);
  return Run(input, kernel, std::move(payload), std::move(all));
}

MapStageResult ActionRun::RunMapStage(const NodePtr& writer) {
  return state_
      ->RunJob(*this, *writer, [&](Planner& planner) { return planner.PlanMapJob(*writer); })
      .map_stage;
}

}  // namespace minispark::internal
