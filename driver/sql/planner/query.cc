#include "driver/sql/planner/query.h"

#include <exception>

#include "common/config.h"
#include "driver/sql/delta/snapshot_scope.h"
#include "driver/sql/planner/plan_record.h"
#include "driver/sql/planner/planner.h"

namespace minispark::sql {
namespace {

struct Planning {
  Planning(const std::shared_ptr<internal::Runtime>& runtime, const Config& config,
           internal::Where where, bool dry)
      : stages(runtime, config, where, dry), planner(stages) {}

  std::string Print() const {
    const StepCosts costs = stages.Costs();
    std::string text = PrintSteps(*stream.step, costs);
    for (const StepPtr& subquery : planner.subqueries())
      text += PrintSteps({.name = "Subquery", .inputs = {subquery}}, costs);
    return text;
  }

  Stages stages;
  Planner planner;
  // It has no step until the plan is complete.
  Stream stream;
};

}  // namespace

class Query::Impl {
 public:
  bool is_planned() const { return started && started->stream.step != nullptr; }

  Planning& Started() {
    if (is_planned()) return *started;
    start = std::chrono::steady_clock::now();
    is_recorded = false;
    const delta::SnapshotScope scope(snapshots);
    started.emplace(runtime, config, where, /*dry=*/false);
    RecordingFailure([&] { started->stream = started->planner.Build(plan); });
    return *started;
  }

  void RecordingFailure(const std::function<void()>& run) {
    try {
      run();
    } catch (const std::exception& error) {
      RecordOnce(error.what());
      throw;
    }
  }

  void RecordOnce(std::string error) {
    if (!started || std::exchange(is_recorded, true)) return;
    std::vector<StepPtr> roots = started->planner.subqueries();
    roots.push_back(started->stream.step);
    if (!is_planned()) roots.clear();
    Record({label, where, start, started->stages.Jobs(), std::move(error), std::move(roots),
            started->stages.Costs()},
           *runtime);
  }

  const std::shared_ptr<internal::Runtime> runtime;
  const Config config;
  const PlanPtr plan;
  const internal::Where where;
  const std::string label = QueryLabel::Current();
  const std::shared_ptr<delta::SnapshotScope::State> snapshots = delta::SnapshotScope::Current();
  std::optional<Planning> started;
  std::chrono::steady_clock::time_point start;
  bool is_recorded = false;
};

Query::Query(std::shared_ptr<internal::Runtime> runtime, const Config& config, PlanPtr plan,
             internal::Where where)
    : impl_(new Impl{std::move(runtime), config, std::move(plan), where}) {}

Query::~Query() { impl_->RecordOnce(""); }

internal::NodePtr Query::Start() { return impl_->Started().stream.node; }

void Query::Run(const std::function<void(const internal::NodePtr&)>& run_last_stage) {
  const internal::NodePtr last = Start();
  impl_->RecordingFailure([&] { run_last_stage(last); });
  impl_->RecordOnce("");
}

std::vector<Batch> Query::Collect() {
  std::vector<Batch> batches;
  Run([&](const internal::NodePtr& /*last*/) {
    batches = impl_->started->stages.Collect(impl_->started->stream);
  });
  return batches;
}

std::string Query::Explain() {
  if (impl_->is_planned()) return impl_->started->Print();
  Planning first(impl_->runtime, impl_->config, impl_->where, /*dry=*/true);
  first.stream = first.planner.Build(impl_->plan);
  return first.Print();
}

}  // namespace minispark::sql
