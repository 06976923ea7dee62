#include "driver/sql/planner/query.h"

#include "common/config.h"
#include "driver/sql/planner/planner.h"

namespace minispark::sql {
namespace {

struct Planning {
  Planning(const std::shared_ptr<internal::Runtime>& runtime, const Config& config,
           const PlanPtr& plan, internal::Where where, bool dry)
      : stages(runtime, config, where, dry), planner(stages), stream(planner.Build(plan)) {}

  std::string Print() const {
    const StepCosts costs = stages.Costs();
    std::string text = PrintSteps(*stream.step, costs);
    for (const StepPtr& subquery : planner.subqueries())
      text += PrintSteps({.name = "Subquery", .inputs = {subquery}}, costs);
    return text;
  }

  Stages stages;
  Planner planner;
  const Stream stream;
};

}  // namespace

class Query::Impl {
 public:
  Planning& Started() {
    if (!started) started.emplace(runtime, config, plan, where, /*dry=*/false);
    return *started;
  }

  const std::shared_ptr<internal::Runtime> runtime;
  const Config config;
  const PlanPtr plan;
  const internal::Where where;
  std::optional<Planning> started;
};

Query::Query(std::shared_ptr<internal::Runtime> runtime, const Config& config, PlanPtr plan,
             internal::Where where)
    : impl_(new Impl{std::move(runtime), config, std::move(plan), where}) {}

Query::~Query() = default;

internal::NodePtr Query::Start() { return impl_->Started().stream.node; }

std::vector<Batch> Query::Collect() {
  return impl_->Started().stages.Collect(impl_->Started().stream);
}

std::string Query::Explain() {
  if (impl_->started) return impl_->started->Print();
  return Planning(impl_->runtime, impl_->config, impl_->plan, impl_->where, /*dry=*/true).Print();
}

}  // namespace minispark::sql
