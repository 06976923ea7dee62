// Makes each node give only the columns that are used above it.
#include <algorithm>

#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

// Of a list that has one item for each of the last outputs, drops those that are not wanted.
template <class T>
void KeepWanted(std::vector<T>& items, const Attributes& output, const ColumnSet& wanted) {
  const size_t first = output.size() - items.size();
  std::vector<T> kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (wanted.contains(output[first + i].id)) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

Attributes Wanted(const Attributes& output, const ColumnSet& wanted) {
  Attributes kept = output;
  KeepWanted(kept, output, wanted);
  return kept;
}

// Drops what the node itself makes and nobody wants.
Plan WithoutUnwanted(const Plan& plan, ColumnSet wanted) {
  Plan::Node node = plan.node;
  const auto keep = [&](auto& items) { KeepWanted(items, plan.output, wanted); };
  // The outputs before its calls stay.
  const auto keep_calls = [&](auto& calls) {
    for (size_t i = 0; i + calls.size() < plan.output.size(); ++i) wanted.insert(plan.output[i].id);
    keep(calls);
  };
  if (auto* scan = std::get_if<node::Scan>(&node)) {
    keep(scan->columns);
  } else if (auto* shared = std::get_if<node::Shared>(&node)) {
    keep(shared->columns);
  } else if (auto* values = std::get_if<node::Values>(&node)) {
    std::ranges::for_each(values->rows, keep);
  } else if (auto* project = std::get_if<node::Project>(&node)) {
    keep(project->exprs);
  } else if (auto* expand = std::get_if<node::Expand>(&node)) {
    std::ranges::for_each(expand->projections, keep);
  } else if (auto* aggregate = std::get_if<node::Aggregate>(&node)) {
    keep_calls(aggregate->calls);
  } else if (auto* window = std::get_if<node::Window>(&node)) {
    keep_calls(window->calls);
  } else if (!plan.As<node::Union>()) {
    return plan;
  }
  return {std::move(node), plan.inputs, Wanted(plan.output, wanted)};
}

// Whether it gives its first input's rows, with nothing that is wanted added.
bool AddsNothing(const Plan& plan, const ColumnSet& wanted) {
  const auto* join = plan.As<node::Join>();
  const bool only_adds =
      join == nullptr ? plan.As<node::Window>() != nullptr
                      : join->type == node::JoinType::kMark ||
                            (join->type == node::JoinType::kLeft && HasOnePartnerAtMost(plan));
  return only_adds &&
         std::none_of(plan.output.begin() + std::ssize(plan.inputs[0]->output), plan.output.end(),
                      [&](const Attribute& added) { return wanted.contains(added.id); });
}

PlanPtr Exactly(const PlanPtr& plan, const ColumnSet& wanted);

// The result also gives what its own node needs.
PlanPtr AtLeast(const PlanPtr& plan, const ColumnSet& wanted) {
  if (AddsNothing(*plan, wanted)) return AtLeast(plan->inputs[0], wanted);
  Plan kept = WithoutUnwanted(*plan, wanted);
  if (kept.As<node::Aggregate>() && kept.output.empty())
    return MakePlan(node::Values{{std::vector<Value>()}}, {}, {});
  if (kept.inputs.empty() || kept.As<node::Shared>())
    return std::make_shared<Plan>(std::move(kept));
  ColumnSet needed = wanted;
  for (const ExprPtr& expr : ExprsOf(kept)) AddColumns(expr, needed);
  std::vector<PlanPtr> inputs = kept.inputs;
  for (PlanPtr& input : inputs) {
    if (kept.As<node::Union>()) {
      Attributes matching = input->output;
      KeepWanted(matching, plan->output, wanted);
      needed = SetOf(matching);
    }
    // Nothing comes between a Limit and its Sort, and a plain Project narrows its input itself.
    const bool may_give_more =
        IsPlainProject(kept) || (kept.As<node::Limit>() && input->As<node::Sort>());
    input = may_give_more ? AtLeast(input, needed) : Exactly(input, needed);
  }
  const PlanPtr pruned = WithInputs(kept, std::move(inputs));
  return RemoveIdleNode(*pruned).value_or(pruned);
}

PlanPtr Exactly(const PlanPtr& plan, const ColumnSet& wanted) {
  return Selected(AtLeast(plan, wanted), Wanted(plan->output, wanted));
}

}  // namespace

PlanPtr PruneColumns(const PlanPtr& tree) { return Exactly(tree, SetOf(tree->output)); }

}  // namespace minispark::sql
