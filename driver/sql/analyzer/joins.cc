#include <algorithm>
#include <array>

#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

constexpr std::string_view kBroadcast = "broadcast broadcastjoin mapjoin";
constexpr std::string_view kMerge = "merge mergejoin shuffle_merge";

node::JoinType TypeOf(ast::rel::JoinType type) {
  using enum node::JoinType;
  constexpr std::array kTypes = {kInner, kLeft, kRight, kFull, kSemi, kAnti};
  return kTypes.at(static_cast<size_t>(type));
}

// In Spark's order of priority.
node::JoinHint HintOf(const std::string& left, const std::string& right) {
  using enum node::JoinHint;
  if (IsAmong(right, kBroadcast)) return kBroadcastRight;
  if (IsAmong(left, kBroadcast)) return kBroadcastLeft;
  if (IsAmong(left, kMerge) || IsAmong(right, kMerge)) return kSortMerge;
  if (right == "shuffle_hash") return kShuffleHashRight;
  if (left == "shuffle_hash") return kShuffleHashLeft;
  return left.empty() && right.empty() ? kNone : kNestedLoop;
}

// Those of `columns` that the plan gives, which may be NULL where it says so.
Scope ScopeOf(PlanPtr plan, const ScopeColumns& columns) {
  Scope scope{std::move(plan)};
  for (const ScopeColumn& column : columns) {
    if (const Attribute* given = FindAttribute(scope.plan->output, column.attribute.id))
      scope.columns.emplace_back(column).attribute.nullable = given->nullable;
  }
  return scope;
}

ScopeColumns Both(ScopeColumns left, const ScopeColumns& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace

bool Resolver::IsJoinHint(std::string_view name) {
  return IsAmong(name, kBroadcast) || IsAmong(name, kMerge) ||
         IsAmong(name, "shuffle_hash shuffle_replicate_nl");
}

Scope Resolver::Step(const ast::rel::Join& node, const ast::Relation& relation) {
  Scope left = Input(relation);
  const ast::Relation& right = *relation.inputs.at(1);
  if (!node.lateral) return Join(node, left, Relation(right), relation.position);
  return LateralJoin(node, std::move(left), right);
}

Scope Resolver::LateralJoin(const ast::rel::Join& node, Scope left, const ast::Relation& right) {
  using enum ast::rel::JoinType;
  if ((node.type != kInner && node.type != kLeft) || !node.using_columns.empty())
    right.position.Fail("INVALID_LATERAL_JOIN_TYPE",
                        "A LATERAL join must be inner, left or cross, without USING.");
  // A generator needs no join, unless a condition decides which rows are padded.
  const auto* alias = right.As<ast::rel::Alias>();
  const auto* function = (alias ? *right.inputs.at(0) : right).As<ast::rel::Function>();
  const ast::ExprPtr& condition = node.condition;
  const bool is_unconditional = condition == nullptr || (condition->type.is(TypeId::kBoolean) &&
                                                         condition->value == Value::Integer(1));
  if (function == nullptr || !IsGenerator(function->name) ||
      (node.type == kLeft && !is_unconditional))
    return Join(node, left, Nested(right, ContextOf(left, "a lateral join")), right.position);
  Scope scope =
      LateralView({ast::Call(function->name, function->args, right.position), node.type == kLeft,
                   alias ? alias->name : "", alias ? alias->columns : ast::Names{}},
                  std::move(left));
  if (!is_unconditional)
    scope.plan = MakePlan(node::Filter{Condition(*condition, ContextOf(scope, "a join condition"))},
                          scope.plan);
  return scope;
}

Scope Resolver::Join(const ast::rel::Join& node, const Scope& left, const Scope& right,
                     const ast::Position& at) {
  node::Join join{.type = TypeOf(node.type), .hint = HintOf(left.hint, right.hint)};
  join.lateral = node.lateral && UsesAnyOf(right.plan, left.plan->output);
  ast::Names names = node.using_columns;
  for (const ScopeColumn& column : node.natural ? left.Visible() : ScopeColumns{}) {
    const auto is_alike = [&](const ScopeColumn& other) {
      return SameName(other.attribute.name, column.attribute.name);
    };
    if (std::ranges::any_of(right.Visible(), is_alike)) names.push_back(column.attribute.name);
  }
  if (!names.empty()) return JoinUsing(std::move(join), names, left, right, at);
  const ScopeColumns columns = Both(left.columns, right.columns);
  if (node.condition != nullptr) {
    const Scope pairs{MakeJoin({}, left.plan, right.plan), columns};
    join.condition = Condition(*node.condition, ContextOf(pairs, "a join condition"));
  }
  return ScopeOf(MakeJoin(std::move(join), left.plan, right.plan), columns);
}

Scope Resolver::JoinUsing(node::Join join, const ast::Names& names, const Scope& left,
                          const Scope& right, const ast::Position& at) {
  ScopeColumns columns = Both(left.columns, right.columns);
  const auto find = [&](const Scope& side, const std::string& name) {
    size_t length = 0;
    if (const ScopeColumn* column = Match(side, *ast::Column({name}, at), length)) return *column;
    ast::Names known;
    for (const ScopeColumn& column : side.columns)
      known.push_back(QuotedName({column.attribute.name}));
    at.Fail("UNRESOLVED_USING_COLUMN_FOR_JOIN", std::string("The join's ") +
                                                    (&side == &left ? "left" : "right") +
                                                    " side has no column " + QuotedName({name}) +
                                                    "." + Suggestion(QuotedName({name}), known));
  };
  ScopeColumns lefts;
  ScopeColumns rights;
  Exprs equalities;
  for (const std::string& name : names) {
    equalities.push_back(Call("=",
                              {lefts.emplace_back(find(left, name)).attribute.AsExpr(),
                               rights.emplace_back(find(right, name)).attribute.AsExpr()},
                              at));
  }
  join.condition = MakeAnd(std::move(equalities));
  const node::JoinType type = join.type;
  PlanPtr plan = MakeJoin(std::move(join), left.plan, right.plan);

  ScopeColumns keys = type == node::JoinType::kRight ? rights : lefts;
  for (size_t i = 0; type == node::JoinType::kFull && i < keys.size(); ++i) {
    const auto padded = [&](const ScopeColumn& key) {
      return FindAttribute(plan->output, key.attribute.id)->AsExpr();
    };
    const ExprPtr either = Call("coalesce", {padded(lefts[i]), padded(rights[i])}, at);
    keys[i] = ScopeColumn::Of(Attribute::New(lefts[i].attribute.name, either->type));
    plan = AddColumn(plan, keys[i].attribute, either);
  }
  const auto is_among = [](const ScopeColumn& column, const ScopeColumns& some) {
    return std::ranges::count(some, column.identity, &ScopeColumn::identity) > 0;
  };
  std::erase_if(columns, [&](const ScopeColumn& column) { return is_among(column, keys); });
  for (ScopeColumn& column : columns)
    column.hidden |= is_among(column, lefts) || is_among(column, rights);
  return ScopeOf(std::move(plan), Both(keys, columns));
}

}  // namespace minispark::sql
