// The relations that take more than one node of the analyzer's, or more than one input.

#include <cmath>

#include "driver/connect/translator.h"
#include "driver/connect/trees.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::connect {
namespace {

namespace rel = ast::rel;

rel::JoinType JoinTypeOf(pb::Join::JoinType type) {
  switch (type) {
    case pb::Join::JOIN_TYPE_FULL_OUTER:
      return rel::JoinType::kFull;
    case pb::Join::JOIN_TYPE_LEFT_OUTER:
      return rel::JoinType::kLeft;
    case pb::Join::JOIN_TYPE_RIGHT_OUTER:
      return rel::JoinType::kRight;
    case pb::Join::JOIN_TYPE_LEFT_ANTI:
      return rel::JoinType::kAnti;
    case pb::Join::JOIN_TYPE_LEFT_SEMI:
      return rel::JoinType::kSemi;
    default:
      return rel::JoinType::kInner;
  }
}

std::vector<sql::Column> AsColumns(const ast::Exprs& exprs) { return {exprs.begin(), exprs.end()}; }

// For each count from 0, the chance of drawing at most so many.
ast::ExprPtr PoissonSteps(double mean) {
  constexpr double kMostMean = 1000;
  if (mean > kMostMean) sql::ThrowUnsupported("a sample of more than 1000 times the rows");
  ast::Exprs steps;
  double total = 0;
  for (int count = 0; count < mean + 10 * std::sqrt(mean) + 10; ++count) {
    total += mean == 0 ? 1 : std::exp(count * std::log(mean) - mean - std::lgamma(count + 1));
    steps.push_back(Real(total));
  }
  return ast::Call("array", std::move(steps));
}

}  // namespace

ast::RelationPtr Translator::Project(const pb::Project& project) {
  std::vector<ast::RelationPtr> inputs;
  if (project.has_input()) inputs.push_back(Tree(project.input()));
  return ast::Make(rel::Select{Exprs(project.expressions())}, std::move(inputs));
}

ast::RelationPtr Translator::Aggregate(const pb::Aggregate& aggregate) {
  const ast::RelationPtr input = Tree(aggregate.input());
  ast::Exprs items = Exprs(aggregate.grouping_expressions());
  const ast::Exprs calls = Exprs(aggregate.aggregate_expressions());
  const pb::Aggregate::GroupType type = aggregate.group_type();
  if (type == pb::Aggregate::GROUP_TYPE_PIVOT) {
    ast::Exprs values;
    for (const auto& value : aggregate.pivot().values()) values.push_back(LiteralOf(value));
    return Frame(aggregate.input())
        .GroupBy(AsColumns(items))
        .Pivot(sql::Column(Expr(aggregate.pivot().col())), AsColumns(values))
        .Agg(AsColumns(calls))
        .relation();
  }
  const auto unnamed = [](ast::Exprs keys) {
    for (ast::ExprPtr& key : keys) key = key->kind == ast::Expr::Kind::kAlias ? key->args[0] : key;
    return keys;
  };
  using enum rel::Grouping::Kind;
  rel::Grouping grouping{type == pb::Aggregate::GROUP_TYPE_ROLLUP          ? kRollup
                         : type == pb::Aggregate::GROUP_TYPE_CUBE          ? kCube
                         : type == pb::Aggregate::GROUP_TYPE_GROUPING_SETS ? kSets
                                                                           : kPlain,
                         unnamed(items)};
  for (const auto& set : aggregate.grouping_sets())
    grouping.sets.push_back(unnamed(Exprs(set.grouping_set())));
  items.insert(items.end(), calls.begin(), calls.end());
  return ast::Make(rel::Select{.items = std::move(items), .group_by = std::move(grouping)},
                   {input});
}

ast::RelationPtr Translator::Join(const pb::Join& join) {
  if (join.has_join_data_type()) sql::ThrowUnsupported("joinWith");
  const std::vector inputs = {Tree(join.left()), Tree(join.right())};
  return ast::Make(rel::Join{JoinTypeOf(join.join_type()),
                             join.has_join_condition() ? Expr(join.join_condition()) : nullptr,
                             {join.using_columns().begin(), join.using_columns().end()}},
                   inputs);
}

ast::RelationPtr Translator::LateralJoin(const pb::LateralJoin& join) {
  const std::vector inputs = {Tree(join.left()), InnerTree(join.right())};
  return ast::Make(
      rel::Join{.type = JoinTypeOf(join.join_type()),
                .condition = join.has_join_condition() ? Expr(join.join_condition()) : nullptr,
                .lateral = true},
      inputs);
}

// For each left row, the nearest right row in the given direction.
ast::RelationPtr Translator::AsOfJoin(const pb::AsOfJoin& join) {
  const sql::DataFrame left = Frame(join.left());
  const sql::DataFrame right = Frame(join.right());
  const std::string how = Lower(join.join_type());
  if (!sql::IsAmong(how, "inner left leftouter left_outer"))
    sql::ThrowUnsupported("an as-of join of the type " + how);
  const std::string& direction = join.direction();
  const ast::ExprPtr distance =
      Formula(direction == "backward"  ? ":a - :b"
              : direction == "forward" ? ":b - :a"
                                       : "greatest(:a, :b) - least(:a, :b)",
              {Expr(join.left_as_of()), Expr(join.right_as_of())});
  const std::string is_before = join.allow_exact_matches() ? " <= " : " < ";
  ast::Exprs conditions = {Formula(direction == "backward"      ? ":b" + is_before + ":a"
                                   : direction == "forward"     ? ":a" + is_before + ":b"
                                   : join.allow_exact_matches() ? ":a = :b OR :a != :b"
                                                                : ":a != :b",
                                   {Expr(join.left_as_of()), Expr(join.right_as_of())})};
  if (join.has_tolerance())
    conditions.push_back(Formula(":a" + is_before + ":b", {distance, Expr(join.tolerance())}));
  if (join.has_join_expr()) conditions.push_back(Expr(join.join_expr()));
  for (const std::string& name : join.using_columns())
    conditions.push_back((left[name] == right[name]).expr());
  ast::RelationPtr nearest = right.relation();
  for (const ast::ExprPtr& condition : conditions)
    nearest = ast::Make(rel::Filter{condition}, {nearest});
  nearest = ast::Make(rel::Limit{Whole(1)}, {ast::Make(rel::Sort{{distance}}, {nearest})});
  return ast::Make(rel::Join{.type = how == "inner" ? rel::JoinType::kInner : rel::JoinType::kLeft,
                             .lateral = true},
                   {left.relation(), nearest});
}

ast::RelationPtr Translator::SetOperation(const pb::SetOperation& operation) {
  using enum rel::SetOperation::Kind;
  const pb::SetOperation::SetOpType type = operation.set_op_type();
  return ast::Make(
      rel::SetOperation{type == pb::SetOperation::SET_OP_TYPE_INTERSECT ? kIntersect
                        : type == pb::SetOperation::SET_OP_TYPE_EXCEPT  ? kExcept
                                                                        : kUnion,
                        operation.is_all(), operation.by_name(), operation.allow_missing_columns()},
      {Tree(operation.left_input()), Tree(operation.right_input())});
}

ast::RelationPtr Translator::Sample(const pb::Sample& sample) {
  ast::RelationPtr input = Tree(sample.input());
  const double fraction = sample.upper_bound() - sample.lower_bound();
  if (!(fraction >= 0) || (!sample.with_replacement() && fraction > 1 + 1e-6)) {
    throw SqlError("INVALID_PARAMETER_VALUE",
                   "A sample's fraction must be at least 0, and without replacement at most 1.");
  }
  const ast::ExprPtr chance = ast::Call(
      "rand", sample.has_seed() ? ast::Exprs{Whole(sample.seed(), TypeId::kLong)} : ast::Exprs{});
  if (sample.with_replacement()) {
    const ast::ExprPtr copies =
        Formula("explode(aggregate(array(:a), array(0D), (unused, u) -> filter(:b, p -> p <= u)))",
                {chance, PoissonSteps(fraction)});
    const ast::Names copy = {"the copy of a sampled row"};
    return ast::Make(rel::Drop{copy},
                     {ast::Make(rel::LateralView{.generator = copies, .columns = copy}, {input})});
  }
  if (sample.deterministic_order()) {
    // The splits of `randomSplit` must all see the rows in one order.
    rel::Sort sort{.global = false};
    for (const FrameColumn& column : ColumnsOf(Frame(sample.input()))) {
      if (sql::IsOrderable(column.field.type)) sort.keys.push_back(column.expr);
    }
    if (!sort.keys.empty()) input = ast::Make(std::move(sort), {input});
  }
  // It draws once for each row.
  return ast::Make(
      rel::Filter{Formula("width_bucket(:a, :b, :c, 1) = 1",
                          {chance, Real(sample.lower_bound()), Real(sample.upper_bound())})},
      {input});
}

ast::RelationPtr Translator::Unpivot(const pb::Unpivot& unpivot) {
  const ast::RelationPtr input = Tree(unpivot.input());
  rel::Unpivot node{.ids = Exprs(unpivot.ids()),
                    .label_name = unpivot.variable_column_name(),
                    .value_names = {unpivot.value_column_name()}};
  for (const ast::ExprPtr& value : Exprs(unpivot.values().values()))
    node.groups.push_back({{value}});
  if (unpivot.has_values() && node.groups.empty())
    throw SqlError("UNPIVOT_REQUIRES_VALUE_COLUMNS", "unpivot needs a column of values.");
  return ast::Make(std::move(node), {input});
}

// The rows are kept while the request runs, so the metrics are of just those that it saw.
ast::RelationPtr Translator::Observe(const pb::Relation& relation) {
  const pb::CollectMetrics& observe = relation.collect_metrics();
  const sql::AnalyzedPtr input = AnalyzedOf(Frame(observe.input()));
  const sql::DataFrame kept(session_, sql::ReadingFrom(session_->Cache(input->plan), *input));
  observations_.push_back(
      {observe.name(), relation.common().plan_id(), kept.Agg(AsColumns(Exprs(observe.metrics())))});
  return kept.relation();
}

}  // namespace minispark::connect
