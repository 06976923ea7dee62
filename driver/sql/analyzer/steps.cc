#include <algorithm>

#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {

Scope Resolver::Step(const ast::rel::Limit& node, const ast::Relation& relation) {
  Scope scope = Input(relation);
  const auto count = [&](const ast::ExprPtr& expr) {
    const ExprPtr literal = Constant(expr, "a LIMIT or an OFFSET");
    const auto fail = [&](const std::string& problem) {
      expr->position.Fail("INVALID_LIMIT_LIKE_EXPRESSION." + problem,
                          "A LIMIT or an OFFSET must be an integer that is at least 0.");
    };
    if (!literal->type.is_integral()) fail("DATA_TYPE");
    if (literal->value.is_null()) fail("IS_NULL");
    if (literal->value.integer() < 0) fail("IS_NEGATIVE");
    // Their sum must not overflow, and no table has so many rows.
    return static_cast<int64_t>(std::min<Int128>(literal->value.integer(), INT64_MAX / 4));
  };
  node::Limit limit;
  if (node.rows != nullptr) limit.rows = count(node.rows);
  if (node.offset != nullptr) limit.offset = count(node.offset);
  scope.plan = MakePlan(limit, scope.plan);
  return scope;
}

Scope Resolver::Step(const ast::rel::Hint& node, const ast::Relation& relation) {
  const std::string name = Lower(node.name);
  if (IsAmong(name, "coalesce repartition repartition_by_range rebalance")) {
    ast::rel::Repartition repartition{.shuffles = name != "coalesce"};
    for (const ast::ExprPtr& arg : node.args) {
      if (arg->kind != ast::Expr::Kind::kLiteral) {
        repartition.keys.push_back(arg);
      } else if (arg->type.is_integral()) {
        repartition.partitions =
            static_cast<int>(std::clamp<Int128>(arg->value.integer(), 0, INT32_MAX));
      } else {
        repartition.keys.push_back(ast::Column({arg->value.bytes()}, arg->position));
      }
    }
    for (ast::ExprPtr& key : repartition.keys) {
      if (name == "repartition_by_range" && key->kind != ast::Expr::Kind::kSortKey)
        key = ast::Make(
            {.kind = ast::Expr::Kind::kSortKey, .args = {key}, .position = key->position});
    }
    if (!repartition.shuffles && (!repartition.partitions || !repartition.keys.empty()))
      relation.position.Fail("INVALID_PARAMETER_VALUE", "COALESCE takes a number of partitions.");
    return Repartition(repartition, Input(relation));
  }
  if (!IsJoinHint(name)) return Input(relation);
  const size_t outer_count = around_.hints.size();
  for (const ast::ExprPtr& arg : node.args)
    around_.hints.emplace_back(OwnName(*arg).value_or(arg->value.bytes()), name);
  Scope scope = Input(relation);
  around_.hints.resize(outer_count);
  if (node.args.empty()) scope.hint = name;
  return scope;
}

Scope Resolver::Step(const ast::rel::Repartition& node, const ast::Relation& relation) {
  return Repartition(node, Input(relation));
}

Scope Resolver::Repartition(const ast::rel::Repartition& node, Scope scope) {
  if (node.partitions.value_or(1) < 1)
    ast::Position().Fail("INVALID_PARAMETER_VALUE", "The number of partitions must be positive.");
  Context context = ContextOf(scope, "a partitioning key");
  context.looks_below = true;
  node::Repartition resolved{.partitions = node.partitions, .shuffles = node.shuffles};
  resolved.by_number = node.keys.size() == 1 && node.keys[0]->IsCall("direct_shuffle_partition_id");
  const bool by_ranges =
      std::ranges::count(node.keys, ast::Expr::Kind::kSortKey, &ast::Expr::kind) > 0;
  for (const ast::ExprPtr& key : resolved.by_number ? node.keys[0]->args : node.keys) {
    const auto [expr, order] = ResolveSortKey(*key, context);
    resolved.keys.push_back(expr);
    if (by_ranges) CheckOrdered(expr->type, key->position);
    if (by_ranges) resolved.orders.push_back(order);
  }
  if (resolved.by_number) {
    if (resolved.keys.size() != 1 || !resolved.keys[0]->type.is_integral())
      node.keys[0]->position.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                                  "A partition's number must be one integer.");
    resolved.keys[0] = Cast(resolved.keys[0], TypeId::kInt);
  }
  for (const ExprPtr& key : resolved.keys) scope.Provide(*key);
  scope.plan = MakePlan(std::move(resolved), scope.plan);
  return scope;
}

Scope Resolver::Step(const ast::rel::Rename& node, const ast::Relation& relation) {
  Scope scope = Input(relation);
  scope.fallback = nullptr;
  scope.below = std::make_shared<Scope>(scope);
  for (const auto& [old_name, new_name] : node.names) {
    for (ScopeColumn& column : scope.columns) {
      if (column.hidden || !SameName(column.attribute.name, old_name)) continue;
      column = ScopeColumn::Of(column.attribute);
      column.attribute.name = new_name;
    }
  }
  return scope;
}

Scope Resolver::Step(const ast::rel::Drop& node, const ast::Relation& relation) {
  Scope scope = Input(relation);
  std::vector<int> identities;
  for (const ast::ExprPtr& expr : node.columns) {
    if (expr->kind != ast::Expr::Kind::kColumn) continue;
    if (const auto item = FindColumn(*expr, {.scope = &scope}))
      identities.push_back(item->identity);
  }
  scope.fallback = nullptr;
  scope.below = std::make_shared<Scope>(scope);
  std::erase_if(scope.columns, [&](const ScopeColumn& column) {
    const auto is_its_name = [&](const std::string& name) {
      return SameName(name, column.attribute.name);
    };
    return std::ranges::count(identities, column.identity) > 0 ||
           std::ranges::any_of(node.names, is_its_name);
  });
  return scope;
}

Scope Resolver::Step(const ast::rel::Deduplicate& node, const ast::Relation& relation) {
  const auto input = std::make_shared<Scope>(Input(relation));
  Scope scope = *input;
  scope.columns = scope.Visible();
  scope = Deduplicate(node.columns, std::move(scope));
  scope.fallback = std::make_shared<Fallback>(
      Fallback{.plan = scope.plan, .input = input, .distinct_by = node.columns});
  return scope;
}

Scope Resolver::Deduplicate(const ast::Names& keys, Scope scope) {
  scope.below = nullptr;
  std::vector<bool> is_key;
  for (const ScopeColumn& column : scope.columns) is_key.push_back(keys.empty() && !column.hidden);
  for (const std::string& name : keys) {
    bool found = false;
    for (size_t i = 0; i < is_key.size(); ++i) {
      const ScopeColumn& column = scope.columns[i];
      if (!column.hidden && SameName(column.attribute.name, name)) is_key[i] = found = true;
    }
    if (!found) FailUnknownColumn(*ast::Column({name}), {.scope = &scope});
  }
  node::Aggregate aggregate;
  Attributes output;
  Attributes firsts;
  for (size_t i = 0; i < is_key.size(); ++i) {
    Attribute& attribute = scope.columns[i].attribute;
    if (is_key[i]) {
      if (FindAttribute(output, attribute.id) != nullptr) continue;
      RefuseVariant(attribute.type);
      aggregate.keys.push_back(attribute.AsExpr());
      output.push_back(attribute);
    } else {
      aggregate.calls.push_back(ResolveAggregate("first", {attribute.AsExpr()}, config_));
      attribute.id = NewColumnId();
      firsts.push_back(attribute);
    }
  }
  output.insert(output.end(), firsts.begin(), firsts.end());
  scope.plan = output.empty() ? Distinct(scope.Result())
                              : MakePlan(std::move(aggregate), {scope.plan}, std::move(output));
  return scope;
}

Scope Resolver::Step(const ast::rel::Sample& node, const ast::Relation& relation) {
  Scope scope = Input(relation);
  const ExprPtr chance =
      Call("rand", node.seed ? Exprs{IntegerLiteral(TypeId::kLong, *node.seed)} : Exprs{});
  const ExprPtr fraction = MakeLiteral(TypeId::kDouble, Value::Real(node.fraction));
  scope.plan = MakePlan(node::Filter{Call("<", {chance, fraction})}, scope.plan);
  return scope;
}

}  // namespace minispark::sql
