#include "driver/sql/analyzer/selection.h"

#include <algorithm>

#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

bool HaveSameRows(const node::Window& a, const node::Window& b) {
  return AreSame(a.partition_by, b.partition_by) &&
         std::ranges::equal(a.order_by, b.order_by, [](const SortKey& x, const SortKey& y) {
           return x.order == y.order && IsSame(*x.expr, *y.expr);
         });
}

size_t PlaceOf(const Exprs& exprs, const Expr& expr) {
  return std::ranges::find_if(exprs, [&](const ExprPtr& e) { return IsSame(*e, expr); }) -
         exprs.begin();
}

bool UsesAny(const Expr& expr, const Attributes& columns) {
  return AnyOf(expr, [&](const Expr& part) {
    return part.kind == Expr::Kind::kColumn ? FindAttribute(columns, part.id) != nullptr
                                            : part.plan && UsesAnyOf(part.plan, columns);
  });
}

}  // namespace

ExprPtr Selection::Refer(size_t item) {
  ExprPtr& expr = items_[item].expr;
  if (expr->kind == Expr::Kind::kColumn || expr->kind == Expr::Kind::kLiteral) return expr;
  const Attribute column = Attribute::New(items_[item].name, expr->type, expr->nullable);
  stages_.push_back({node::Project{{expr}}, {column}});
  return expr = column.AsExpr();
}

ExprPtr Selection::AddAggregate(AggregateCall call, const std::string& name) {
  is_grouped_ = true;
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    const AggregateCall& other = aggregates_[i];
    if (other.function == call.function && other.distinct == call.distinct &&
        other.type == call.type && AreSame(other.args, call.args) &&
        AreSame({other.filter}, {call.filter}))
      return aggregate_columns_[i].AsExpr();
  }
  aggregate_columns_.push_back(Attribute::New(name, call.type, call.nullable));
  aggregates_.push_back(std::move(call));
  return aggregate_columns_.back().AsExpr();
}

ExprPtr Selection::AddGrouping(Exprs keys, bool is_id, const ast::Position& at) {
  const ExprPtr column = MakeColumn(NewColumnId(), is_id ? "grouping_id" : "grouping",
                                    is_id ? TypeId::kLong : TypeId::kByte, false);
  grouping_calls_.push_back({column, std::move(keys), at});
  return column;
}

ExprPtr Selection::AddWindow(node::Window window, const std::string& name) {
  const AggregateCall& call = window.calls[0].call;
  const Attribute column = Attribute::New(name, call.type, call.nullable);
  stages_.push_back({std::move(window), {column}});
  return column.AsExpr();
}

void Selection::AddGenerator(const Generator& generator) {
  stages_.push_back({generator.node, generator.output});
  for (const Attribute& column : generator.output) AddItem(Item::Of(ScopeColumn::Of(column)));
}

size_t Selection::AddKey(const ExprPtr& key) {
  const size_t place = PlaceOf(keys_, *key);
  if (place == keys_.size()) keys_.push_back(key);
  return place;
}

bool Selection::IsKey(const Expr& expr) const { return PlaceOf(keys_, expr) < keys_.size(); }

void Selection::Group(std::vector<std::vector<size_t>> sets) {
  is_grouped_ = true;
  sets_ = std::move(sets);
}

ExprPtr Selection::Definition(const ExprPtr& expr) const {
  return ReplaceColumns(expr, [&](const ExprPtr& column) {
    for (const Stage& stage : stages_) {
      const auto* project = std::get_if<node::Project>(&stage.node);
      if (project != nullptr && stage.added[0].id == column->id)
        return Definition(project->exprs[0]);
    }
    return column;
  });
}

bool Selection::UsesAggregate(const Expr& expr) const {
  return UsesAny(expr, aggregate_columns_) ||
         std::ranges::any_of(grouping_calls_, [&](const GroupingCall& call) {
           return UsesAny(expr, {{call.column->id}});
         });
}

bool Selection::UsesStage(const Expr& expr) const {
  return std::ranges::any_of(stages_,
                             [&](const Stage& stage) { return UsesAny(expr, stage.added); });
}

bool Selection::has_row_stages() const {
  return std::ranges::any_of(stages_, [](const Stage& stage) {
    return !std::holds_alternative<node::Project>(stage.node);
  });
}

// Each row goes to the aggregate once for each set, with NULL for the keys that are not in it. The
// set's number and the grouping calls, which depend only on that, are further keys.
PlanPtr Selection::ExpandSets(node::Aggregate& aggregate) {
  if (keys_.size() > 64)
    ast::Position().Fail("GROUPING_SIZE_LIMIT_EXCEEDED", "Grouping sets may have at most 64 keys.");
  node::Expand expand{std::vector<Exprs>(sets_.size())};
  Attributes output;
  const auto add = [&](const Expr& like, const std::function<ExprPtr(size_t)>& in_set) {
    Attribute& column = output.emplace_back(Attribute::New(like.name, like.type, false));
    for (size_t set = 0; set < sets_.size(); ++set)
      column.nullable |= expand.projections[set].emplace_back(in_set(set))->nullable;
    return column.AsExpr();
  };
  const auto has = [&](size_t set, size_t key) { return std::ranges::count(sets_[set], key) > 0; };

  PlanPtr input = input_.plan;
  for (size_t key = 0; key < keys_.size(); ++key) {
    ExprPtr value = keys_[key];
    if (value->kind != Expr::Kind::kColumn) {
      input = AddColumn(input, Attribute::New(value->name, value->type, value->nullable), value);
      value = input->output.back().AsExpr();
    }
    aggregate.keys[key] = add(
        *value, [&](size_t set) { return has(set, key) ? value : MakeLiteral(value->type, {}); });
  }
  for (const GroupingCall& call : grouping_calls_) {
    const Exprs& asked = call.keys.empty() ? keys_ : call.keys;
    const bool is_id = call.column->type.is(TypeId::kLong);
    if (is_id ? !AreSame(asked, keys_) : !IsKey(*asked[0])) {
      call.position.Fail(
          is_id ? "GROUPING_ID_COLUMN_MISMATCH" : "GROUPING_COLUMN_MISMATCH",
          "The arguments of " + call.column->name + " must match the GROUP BY clause.");
    }
    aggregate.keys.push_back(add(*call.column, [&](size_t set) {
      uint64_t bits = 0;
      for (const ExprPtr& key : asked) bits = bits << 1 | (has(set, PlaceOf(keys_, *key)) ? 0 : 1);
      return IntegerLiteral(call.column->type.id(), static_cast<int64_t>(bits));
    }));
  }
  aggregate.keys.push_back(add({.type = TypeId::kInt, .name = "grouping_set"},
                               [](size_t set) { return IntegerLiteral(TypeId::kInt, set); }));

  std::map<ColumnId, ExprPtr> copies;
  const Replacer copy = [&](const ExprPtr& column) {
    if (FindAttribute(input->output, column->id) == nullptr) return column;
    ExprPtr& copied = copies[column->id];
    if (copied == nullptr) copied = add(*column, [&](size_t /*set*/) { return column; });
    return copied;
  };
  for (AggregateCall& call : aggregate.calls) {
    for (ExprPtr& arg : call.args) arg = ReplaceColumns(arg, copy);
    if (call.filter != nullptr) call.filter = ReplaceColumns(call.filter, copy);
  }
  return MakePlan(std::move(expand), {input}, std::move(output));
}

PlanPtr Selection::BuildAggregate() {
  node::Aggregate aggregate{keys_, aggregates_};
  const PlanPtr input = sets_.empty() ? input_.plan : ExpandSets(aggregate);
  Attributes output = OutputFor(aggregate.keys, input);
  for (size_t i = 0; i < keys_.size(); ++i) grouped_.emplace_back(keys_[i], output[i].AsExpr());
  for (size_t i = 0; i < grouping_calls_.size(); ++i)
    grouped_.emplace_back(grouping_calls_[i].column, output[keys_.size() + i].AsExpr());
  output.insert(output.end(), aggregate_columns_.begin(), aggregate_columns_.end());
  return MakePlan(std::move(aggregate), {input}, std::move(output));
}

ExprPtr Selection::Grouped(const ExprPtr& expr, bool is_whole) const {
  // A literal among a call's arguments may have to stay one.
  if (expr->kind == Expr::Kind::kLiteral && !is_whole) return expr;
  for (const auto& [before, after] : grouped_) {
    if (IsSame(*before, *expr)) return after;
  }
  if (expr->kind == Expr::Kind::kColumn) {
    if (FindAttribute(input_.plan->output, expr->id) == nullptr) return expr;
    const ast::Position at =
        uses_.contains(expr.get()) ? uses_.at(expr.get()).second : ast::Position();
    const std::string problem = QuotedName({expr->name}) + " is in no aggregate function, and ";
    if (keys_.empty()) at.Fail("MISSING_GROUP_BY", problem + "the query has no GROUP BY. Add one.");
    at.Fail("MISSING_AGGREGATION",
            problem + "not in the GROUP BY clause. Add it there, or use any_value(" + expr->name +
                ").");
  }
  Exprs args;
  for (const ExprPtr& arg : expr->args) args.push_back(Grouped(arg, false));
  ExprPtr grouped = WithArgs(expr, std::move(args));
  if (expr->plan == nullptr) return grouped;
  return ReplaceColumns(grouped, [&](const ExprPtr& column) { return Grouped(column, false); });
}

bool Selection::Waits(Plan::Node node) const {
  bool waits = false;
  ForEachExpr(node, [&](const ExprPtr& expr) { waits |= UsesStage(*expr); });
  return waits;
}

// HAVING comes before window functions and generators, but after the aliases that it uses.
PlanPtr Selection::BuildStages(PlanPtr plan) {
  const auto take = [&](size_t place) {
    Stage stage = std::move(stages_[place]);
    stages_.erase(stages_.begin() + place);
    return stage;
  };
  const auto stack = [&](Stage stage) {
    const auto* project = std::get_if<node::Project>(&stage.node);
    plan = project != nullptr ? AddColumn(plan, stage.added[0], project->exprs[0])
                              : Extend(std::move(stage.node), plan, stage.added);
  };
  if (having != nullptr) {
    for (size_t i = 0; i < stages_.size() && UsesStage(*having);) {
      if (std::holds_alternative<node::Project>(stages_[i].node) && !Waits(stages_[i].node)) {
        stack(take(i));
      } else {
        ++i;
      }
    }
    if (UsesStage(*having)) {
      ast::Position().Fail("UNSUPPORTED_EXPR_FOR_OPERATOR",
                           "HAVING cannot use a window function or a generator. Use a subquery.");
    }
    plan = MakePlan(node::Filter{having}, plan);
  }
  while (!stages_.empty()) {
    // Window functions that need the rows in one order share a node.
    auto* window = std::get_if<node::Window>(&stages_[0].node);
    std::vector<size_t> alike;
    for (size_t i = 1; window != nullptr && i < stages_.size(); ++i) {
      const auto* other = std::get_if<node::Window>(&stages_[i].node);
      if (std::holds_alternative<node::Generate>(stages_[i].node)) break;
      if (other == nullptr || !HaveSameRows(*window, *other) || Waits(*other)) continue;
      window->calls.push_back(other->calls[0]);
      stages_[0].added.push_back(stages_[i].added[0]);
      alike.push_back(i);
    }
    for (size_t i = alike.size(); i-- > 0;) take(alike[i]);
    stack(take(0));
  }
  return plan;
}

ExprPtr Selection::Projected(const ExprPtr& key, const PlanPtr& input, Exprs& exprs,
                             Attributes& output) const {
  if (key->kind == Expr::Kind::kLiteral) return key;
  if (const size_t place = PlaceOf(exprs, *key); place < exprs.size())
    return output[place].AsExpr();
  if (key->kind == Expr::Kind::kColumn && FindAttribute(input->output, key->id) == nullptr)
    return key;
  if (key->kind == Expr::Kind::kColumn || key->plan != nullptr) {
    if (distinct) {
      ast::Position().Fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                           "SELECT DISTINCT cannot sort by " + QuotedName({key->name}) +
                               ", which is not in its result.");
    }
    exprs.push_back(key);
    return output.emplace_back(OutputFor({key}, input)[0]).AsExpr();
  }
  Exprs args;
  for (const ExprPtr& arg : key->args) args.push_back(Projected(arg, input, exprs, output));
  return WithArgs(key, std::move(args));
}

PlanPtr Selection::BuildGroups() {
  if (sets_.empty() && !grouping_calls_.empty()) {
    grouping_calls_[0].position.Fail("UNSUPPORTED_GROUPING_EXPRESSION",
                                     "This function needs GROUPING SETS, ROLLUP or CUBE.");
  }
  if (!is_grouped_) return input_.plan;
  PlanPtr plan = BuildAggregate();
  const auto group = [&](ExprPtr& expr) { expr = Grouped(expr, !sets_.empty()); };
  for (Stage& stage : stages_) {
    ForEachExpr(stage.node, [&](ExprPtr& expr) { expr = Grouped(expr, false); });
    // A key that some set lacks is NULL there, which changes what is computed from it.
    if (sets_.empty()) continue;
    for (Attribute& column : stage.added) {
      if (!std::holds_alternative<node::Project>(stage.node) || column.nullable) continue;
      const ExprPtr before = column.AsExpr();
      column.nullable = true;
      grouped_.emplace_back(before, column.AsExpr());
    }
  }
  for (Item& item : items_) group(item.expr);
  for (SortKey& key : sort.keys) group(key.expr);
  if (having != nullptr) group(having);
  return plan;
}

Scope Selection::Build() {
  const PlanPtr input = BuildStages(BuildGroups());
  const bool keeps_rows = !is_grouped_ && !distinct;
  Scope scope{.hint = input_.hint};
  Exprs exprs;
  for (const Item& item : items_) {
    exprs.push_back(item.expr);
    scope.columns.push_back(
        {{.name = item.name, .metadata = item.metadata}, item.qualifier, item.identity});
  }
  for (const ScopeColumn& column : input_.columns) {
    if (!column.hidden || !keeps_rows) continue;
    exprs.push_back(column.attribute.AsExpr());
    scope.columns.push_back(column);
  }
  Attributes output = OutputFor(exprs, input);
  for (size_t i = 0; i < output.size(); ++i) {
    output[i].name = scope.columns[i].attribute.name;
    output[i].metadata = scope.columns[i].attribute.metadata;
    scope.columns[i].attribute = output[i];
  }
  for (SortKey& key : sort.keys) key.expr = Projected(key.expr, input, exprs, output);

  const bool changes_nothing = IdsOf(output) == IdsOf(input->output);
  scope.plan = input;
  if (!changes_nothing) scope.plan = MakePlan(node::Project{std::move(exprs)}, {input}, output);
  if (distinct) scope.plan = Distinct(scope.plan);
  if (!sort.keys.empty()) scope.plan = MakePlan(std::move(sort), scope.plan);
  if (keeps_rows) scope.below = std::make_shared<Scope>(std::move(input_));
  return scope;
}

}  // namespace minispark::sql
