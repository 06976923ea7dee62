#include "driver/sql/optimizer/print.h"

#include <array>

#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/table.h"
#include "executor/sql/display.h"

namespace minispark::sql {
namespace {

std::string Show(const ExprPtr& expr) { return Display(*expr); }
std::string Show(const Attribute& attribute) { return attribute.name; }
std::string Show(const AggregateCall& call) { return Display(call); }

std::string Show(const SortKey& key) {
  std::string text = Show(key.expr) + (key.order.descending ? " DESC" : "");
  if (key.order.nulls_first != key.order.descending) return text;
  return text + (key.order.nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

std::string Show(const WindowFrame::Bound& bound) {
  if (bound.kind == WindowFrame::Bound::Kind::kUnbounded) return "unbounded";
  if (bound.kind == WindowFrame::Bound::Kind::kCurrentRow) return "current";
  return bound.value != nullptr ? Show(bound.value) : std::to_string(bound.rows);
}

std::string Show(const WindowCall& call) {
  return Show(call.call) + (call.ignore_nulls ? " IGNORE NULLS" : "") +
         (call.frame.is_range ? " range " : " rows ") + Show(call.frame.start) + " to " +
         Show(call.frame.end);
}

template <class T>
std::string Show(const std::vector<T>& items) {
  std::string text;
  for (const T& item : items) text += (text.empty() ? "" : ", ") + Show(item);
  return "[" + text + "]";
}

struct Describer {
  std::string operator()(const node::Scan& scan) const {
    return "Scan " + scan.table->Describe() + " " + Show(output);
  }
  std::string operator()(const node::Values& values) const {
    return "Values " + std::to_string(values.rows.size()) + " rows " + Show(output);
  }
  std::string operator()(const node::Project& project) const {
    return "Project " + Show(project.exprs);
  }
  std::string operator()(const node::Filter& filter) const {
    return "Filter " + Show(filter.condition);
  }
  std::string operator()(const node::Aggregate& aggregate) const {
    return "Aggregate " + Show(aggregate.keys) + " " + Show(aggregate.calls);
  }
  std::string operator()(const node::Join& join) const {
    return std::string("Join ") + NameOf(join.type) + (join.lateral ? " lateral" : "") +
           (join.hint != node::JoinHint::kNone ? " hinted" : "") +
           (join.condition != nullptr ? " " + Show(join.condition) : "");
  }
  std::string operator()(const node::Union& /*node*/) const { return "Union"; }
  std::string operator()(const node::Expand& expand) const {
    return "Expand " + Show(expand.projections);
  }
  std::string operator()(const node::Sort& sort) const {
    return (sort.global ? "Sort " : "Sort each partition ") + Show(sort.keys);
  }
  std::string operator()(const node::Limit& limit) const {
    return "Limit " + (limit.rows ? std::to_string(*limit.rows) : "all") +
           (limit.offset != 0 ? " offset " + std::to_string(limit.offset) : "");
  }
  std::string operator()(const node::Window& window) const {
    return "Window " + Show(window.calls) + " partition " + Show(window.partition_by) + " order " +
           Show(window.order_by) +
           (window.limit ? " up to rank " + std::to_string(window.limit->most_rank) : "");
  }
  std::string operator()(const node::Generate& generate) const {
    return "Generate " + Show(generate.collection) + (generate.with_position ? " position" : "") +
           (generate.inlines ? " inline" : "") + (generate.outer ? " outer" : "");
  }
  std::string operator()(const node::Repartition& repartition) const {
    std::vector<SortKey> keys;
    keys.reserve(repartition.orders.size());
    for (const SortOrder order : repartition.orders)
      keys.push_back({repartition.keys[keys.size()], order});
    return (repartition.shuffles ? "Repartition " : "Coalesce ") +
           (keys.empty() ? Show(repartition.keys) : "by ranges " + Show(keys)) +
           (repartition.by_number ? " by number" : "") +
           (repartition.partitions ? " into " + std::to_string(*repartition.partitions) : "");
  }
  std::string operator()(const node::Shared& /*node*/) const { return "Shared " + Show(output); }

  const Attributes& output;
};

void Print(const Plan& plan, int depth, std::set<const Plan*>& shown, std::string& text) {
  text += std::string(2 * depth, ' ') + DescribeNode(plan) + "\n";
  if (plan.As<node::Shared>() && !shown.insert(plan.inputs[0].get()).second) return;
  for (const ExprPtr& expr : ExprsOf(plan)) {
    AnyOf(*expr, [&](const Expr& part) {
      if (part.plan == nullptr) return false;
      const bool is_new = shown.insert(part.plan.get()).second;
      text += std::string(2 * depth + 2, ' ') + (is_new ? "Subquery\n" : "Subquery as above\n");
      if (is_new) Print(*part.plan, depth + 2, shown, text);
      return false;
    });
  }
  for (const PlanPtr& input : plan.inputs) Print(*input, depth + 1, shown, text);
}

}  // namespace

const char* NameOf(node::JoinType type) {
  constexpr std::array kNames = {"inner",  "left", "right", "full",
                                 "single", "semi", "anti",  "mark"};
  return kNames.at(static_cast<size_t>(type));
}

std::string DescribeNode(const Plan& plan) { return std::visit(Describer{plan.output}, plan.node); }

std::string PrintPlan(const PlanPtr& plan) {
  std::set<const Plan*> shown;
  std::string text;
  Print(*plan, 0, shown, text);
  return text;
}

}  // namespace minispark::sql
