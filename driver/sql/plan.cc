#include "driver/sql/plan.h"

#include <algorithm>
#include <map>

#include "executor/sql/formats/conform.h"

namespace minispark::sql {
namespace {

// Finds the expressions of each kind of node.
struct ExprVisitor {
  void operator()(ExprPtr& expr) const {
    if (expr != nullptr) visit(expr);
  }
  template <class T>
  void operator()(std::vector<T>& items) const {
    for (T& item : items) (*this)(item);
  }
  template <class... Parts>
  void All(Parts&... parts) const {
    ((*this)(parts), ...);
  }

  void operator()(SortKey& key) const { All(key.expr); }
  void operator()(AggregateCall& call) const { All(call.args, call.filter); }
  void operator()(WindowCall& call) const {
    All(call.call, call.frame.start.value, call.frame.end.value);
  }

  void operator()(node::Project& node) const { All(node.exprs); }
  void operator()(node::Filter& node) const { All(node.condition); }
  void operator()(node::Aggregate& node) const { All(node.keys, node.calls); }
  void operator()(node::Join& node) const { All(node.condition); }
  void operator()(node::Expand& node) const { All(node.projections); }
  void operator()(node::Sort& node) const { All(node.keys); }
  void operator()(node::Window& node) const { All(node.partition_by, node.order_by, node.calls); }
  void operator()(node::Generate& node) const { All(node.collection); }
  void operator()(node::Repartition& node) const { All(node.keys); }
  void operator()(node::Scan& /*node*/) const {}
  void operator()(node::Values& /*node*/) const {}
  void operator()(node::Union& /*node*/) const {}
  void operator()(node::Limit& /*node*/) const {}
  void operator()(node::Shared& /*node*/) const {}

  const std::function<void(ExprPtr&)>& visit;
};

// Inputs go first, so an id that is not known when it is used is an outer query's.
PlanPtr Renumber(const PlanPtr& plan, std::map<ColumnId, ColumnId>& ids) {
  Plan copy = *plan;
  if (plan->As<node::Shared>() == nullptr) {
    for (PlanPtr& input : copy.inputs) input = Renumber(input, ids);
  }
  ForEachExpr(copy.node, [&](ExprPtr& expr) {
    expr = Rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
      const bool is_known = part->kind == Expr::Kind::kColumn && ids.contains(part->id);
      if (!is_known && part->plan == nullptr) return part;
      const auto changed = std::make_shared<Expr>(*part);
      if (is_known) changed->id = ids[part->id];
      if (part->plan != nullptr) changed->plan = Renumber(part->plan, ids);
      return changed;
    });
  });
  for (Attribute& attribute : copy.output) {
    attribute.id = ids.try_emplace(attribute.id, NewColumnId()).first->second;
  }
  return std::make_shared<Plan>(std::move(copy));
}

}  // namespace

PlanPtr MakePlan(Plan::Node node, std::vector<PlanPtr> inputs, Attributes output) {
  return std::make_shared<Plan>(Plan{std::move(node), std::move(inputs), std::move(output)});
}

PlanPtr MakePlan(Plan::Node node, const PlanPtr& input) {
  return MakePlan(std::move(node), {input}, input->output);
}

PlanPtr MakeJoin(node::Join join, const PlanPtr& left, const PlanPtr& right,
                 const std::optional<Attribute>& mark) {
  using enum node::JoinType;
  Attributes output;
  const auto add = [&](const PlanPtr& side, bool padded) {
    for (const Attribute& attribute : side->output)
      output.emplace_back(attribute).nullable |= padded;
  };
  add(left, join.type == kRight || join.type == kFull);
  if (join.type <= kSingle) add(right, join.type != kInner && join.type != kRight);
  if (join.type == kMark) output.push_back(mark.value());
  return MakePlan(std::move(join), {left, right}, std::move(output));
}

std::vector<ColumnId> IdsOf(const Attributes& attributes) {
  std::vector<ColumnId> ids;
  ids.reserve(attributes.size());
  for (const Attribute& attribute : attributes) ids.push_back(attribute.id);
  return ids;
}

Exprs ExprsOf(const Attributes& attributes) {
  Exprs exprs;
  for (const Attribute& attribute : attributes) exprs.push_back(attribute.AsExpr());
  return exprs;
}

const Attribute* FindAttribute(const Attributes& attributes, ColumnId id) {
  const auto found = std::ranges::find(attributes, id, &Attribute::id);
  return found == attributes.end() ? nullptr : &*found;
}

bool AreSame(const Exprs& a, const Exprs& b) {
  return std::ranges::equal(a, b, [](const ExprPtr& x, const ExprPtr& y) {
    return x == nullptr || y == nullptr ? x == y : IsSame(*x, *y);
  });
}

Schema AllNullable(Schema fields) {
  return ConvertLeaves(Type::Struct(std::move(fields)), std::identity()).children();
}

void ForEachExpr(Plan::Node& node, const std::function<void(ExprPtr&)>& visit) {
  std::visit(ExprVisitor{visit}, node);
}

PlanPtr WithNewIds(const PlanPtr& plan) {
  std::map<ColumnId, ColumnId> ids;
  return Renumber(plan, ids);
}

}  // namespace minispark::sql
