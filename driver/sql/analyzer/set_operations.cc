#include <algorithm>

#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

using SetKind = ast::rel::SetOperation::Kind;

// Numbers the copies of each row, so that a join can pair them off.
PlanPtr NumberCopies(const PlanPtr& input, const Config& config) {
  node::Window window{
      ExprsOf(input->output), {}, {{ResolveWindowFunction("row_number", {}, config)}}};
  const Attribute number = Attribute::New("copy", window.calls[0].call.type, false);
  return Extend(std::move(window), input, {number});
}

PlanPtr IntersectOrExcept(const ast::rel::SetOperation& operation, const PlanPtr& first,
                          const PlanPtr& second, const Config& config) {
  const PlanPtr left = operation.all ? NumberCopies(first, config) : Distinct(first);
  const PlanPtr right = operation.all ? NumberCopies(second, config) : second;
  Exprs equalities;
  for (size_t i = 0; i < left->output.size(); ++i)
    equalities.push_back(
        ResolveCall("<=>", {left->output[i].AsExpr(), right->output[i].AsExpr()}, config));
  const auto type =
      operation.kind == SetKind::kIntersect ? node::JoinType::kSemi : node::JoinType::kAnti;
  const PlanPtr joined = MakeJoin({type, MakeAnd(std::move(equalities))}, left, right);
  return operation.all ? Project(joined, ExprsOf(first->output)) : joined;
}

PlanPtr Union(const std::vector<PlanPtr>& plans, const Config& config) {
  Attributes output = plans[0]->output;
  for (size_t i = 0; i < output.size(); ++i) {
    output[i].id = NewColumnId();
    for (const PlanPtr& plan : plans) {
      output[i].nullable |= plan->output[i].nullable;
      // The types are equal, but not in which of their parts may be NULL.
      if (output[i].type.is_nested())
        output[i].type =
            CommonType(output[i].type, plan->output[i].type, config).value_or(output[i].type);
    }
  }
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& plan : plans) {
    const std::vector<PlanPtr>& parts = plan->As<node::Union>() ? plan->inputs : std::vector{plan};
    inputs.insert(inputs.end(), parts.begin(), parts.end());
  }
  return MakePlan(node::Union{}, std::move(inputs), std::move(output));
}

}  // namespace

Schema Resolver::MergeByName(Schema merged, const Schema& other, bool allows_missing) const {
  if (!allows_missing && merged.size() != other.size()) {
    ast::Position().Fail("NUM_COLUMNS_MISMATCH",
                         "A union by name has " + std::to_string(merged.size()) +
                             " names on one side and " + std::to_string(other.size()) +
                             " on the other.");
  }
  for (const Field& field : other) {
    const auto has_its_name = [&](const Field& known) { return SameName(known.name, field.name); };
    if (std::ranges::count_if(other, has_its_name) > 1)
      ast::Position().Fail("COLUMN_ALREADY_EXISTS",
                           "A union by name has " + QuotedName({field.name}) + " twice.");
    const auto found = std::ranges::find_if(merged, has_its_name);
    if (found == merged.end() && !allows_missing) {
      ast::Position().Fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES",
                           "Only one side of the union has " + QuotedName({field.name}) + ".");
    }
    if (found == merged.end()) {
      merged.push_back(field);
    } else {
      found->type = MergeByName(found->type, field.type, allows_missing);
    }
  }
  return merged;
}

Type Resolver::MergeByName(const Type& merged, const Type& other, bool allows_missing) const {
  if (merged.id() != other.id()) return merged;
  const Schema& parts = merged.children();
  if (merged.is(TypeId::kStruct))
    return Type::Struct(MergeByName(parts, other.children(), allows_missing));
  if (!merged.is(TypeId::kArray)) return merged;
  return Type::Array(MergeByName(parts[0].type, other.children()[0].type, allows_missing),
                     parts[0].nullable);
}

ExprPtr Resolver::Arrange(const ExprPtr& value, const Type& type) const {
  if (value->type.id() != type.id() || value->type == type) return value;
  if (type.is(TypeId::kStruct)) {
    const ExprPtr rebuilt = Struct(Arrange(FieldsOf({value}), type.children()));
    return Call("case", {Call("isnotnull", {value}), rebuilt, MakeLiteral(rebuilt->type, {})});
  }
  if (!type.is(TypeId::kArray)) return value;
  const auto element = std::make_shared<Expr>(Expr{.kind = Expr::Kind::kVariable,
                                                   .type = value->type.children()[0].type,
                                                   .id = NewColumnId(),
                                                   .name = "element"});
  const ExprPtr body = Arrange(element, type.children()[0].type);
  if (body == element) return value;
  return Call("transform", {value, std::make_shared<Expr>(Expr{.kind = Expr::Kind::kLambda,
                                                               .type = body->type,
                                                               .nullable = body->nullable,
                                                               .args = {body, element}})});
}

Items Resolver::Arrange(const Items& items, const Schema& schema) const {
  Items arranged;
  for (const Field& field : schema) {
    const auto found = std::ranges::find_if(
        items, [&](const Item& item) { return SameName(item.name, field.name); });
    arranged.push_back(
        {found == items.end() ? MakeLiteral(field.type, {}) : Arrange(found->expr, field.type),
         field.name});
  }
  return arranged;
}

std::vector<Items> Resolver::Align(const ast::rel::SetOperation& node,
                                   const std::vector<Scope>& inputs) const {
  std::vector<Items> sides;
  Schema merged;
  for (const Scope& input : inputs) {
    Items& items = sides.emplace_back();
    Schema schema;
    for (const ScopeColumn& column : input.Visible()) {
      items.push_back(Item::Of(column));
      schema.push_back({column.attribute.name, column.attribute.type});
    }
    if (node.by_name)
      merged = MergeByName(sides.size() == 1 ? schema : merged, schema, node.allow_missing_columns);
  }
  for (size_t i = 0; node.by_name && i < sides.size(); ++i) sides[i] = Arrange(sides[i], merged);
  return sides;
}

Scope Resolver::Step(const ast::rel::SetOperation& node, const ast::Relation& relation) {
  std::vector<Scope> inputs;
  inputs.reserve(relation.inputs.size());
  for (const ast::RelationPtr& input : relation.inputs) inputs.push_back(Relation(*input));
  return Combine(node, inputs, relation);
}

Scope Resolver::Combine(const ast::rel::SetOperation& node, const std::vector<Scope>& inputs,
                        const ast::Relation& relation) {
  const std::vector<Items> sides = Align(node, inputs);
  std::vector<Type> types(sides[0].size());
  for (size_t side = 0; side < sides.size(); ++side) {
    const ast::Position& at = relation.inputs[side]->position;
    if (sides[side].size() != types.size()) {
      at.Fail("NUM_COLUMNS_MISMATCH", "This query has " + std::to_string(sides[side].size()) +
                                          " columns, but the first has " +
                                          std::to_string(types.size()) + ".");
    }
    for (size_t i = 0; i < types.size(); ++i) {
      const Type& type = sides[side][i].expr->type;
      const auto common = CommonType(types[i], type, config_);
      if (!common) {
        at.Fail("INCOMPATIBLE_COLUMN_TYPE", "Column " + std::to_string(i + 1) + " is " +
                                                Quoted(type) + " here, but " + Quoted(types[i]) +
                                                " before.");
      }
      if ((node.kind != SetKind::kUnion || !node.all) && Contains(type, TypeId::kMap))
        at.Fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "Maps cannot be compared.");
      if (node.kind != SetKind::kUnion) RefuseVariant(type);
      types[i] = *common;
    }
  }
  std::vector<PlanPtr> plans;
  for (size_t side = 0; side < sides.size(); ++side) {
    Exprs exprs;
    for (size_t i = 0; i < types.size(); ++i) exprs.push_back(Cast(sides[side][i].expr, types[i]));
    const PlanPtr& plan = inputs[side].plan;
    plans.push_back(plan);
    if (IdsOf(OutputFor(exprs, plan)) != IdsOf(plan->output))
      plans.back() = Project(plan, std::move(exprs));
  }

  PlanPtr plan = plans[0];
  if (node.kind == SetKind::kUnion) {
    // A union takes in the inputs of one under it, and so is no deeper.
    if (plan->As<node::Union>() && inputs[0].depth == deepest_input_) --deepest_input_;
    plan = node.all ? Union(plans, config_) : Distinct(Union(plans, config_));
  } else {
    deepest_input_ =
        ast::CheckDepth(deepest_input_ + 2 * static_cast<int>(plans.size()), relation.position);
    for (size_t i = 1; i < plans.size(); ++i)
      plan = IntersectOrExcept(node, plan, plans[i], config_);
  }
  Scope scope = Scope::Of(std::move(plan));
  const ScopeColumns first = inputs[0].Visible();
  for (size_t i = 0; i < types.size(); ++i) {
    if (i < first.size()) {
      scope.columns[i] = {scope.columns[i].attribute, first[i].qualifier, first[i].identity};
      scope.columns[i].attribute.metadata = first[i].attribute.metadata;
    }
    scope.columns[i].attribute.name = sides[0][i].name;
  }
  return scope;
}

}  // namespace minispark::sql
