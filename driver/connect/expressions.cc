#include "driver/connect/translator.h"
#include "driver/connect/trees.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::connect {
namespace {

using Kind = ast::Expr::Kind;
using Boundary = pb::Expression::Window::WindowFrame::FrameBoundary;

template <class Message>
std::optional<int64_t> PlanIdOf(const Message& message) {
  return message.has_plan_id() ? std::optional(message.plan_id()) : std::nullopt;
}

// Without a value, the field is dropped.
ast::ExprPtr Updated(const ast::ExprPtr& parent, std::span<const std::string> path,
                     const ast::ExprPtr& value) {
  const ast::ExprPtr name = Text(path[0]);
  if (path.size() == 1 && value == nullptr) return ast::Call("drop_field", {parent, name});
  return ast::Call("with_field", {parent, name,
                                  path.size() == 1 ? value
                                                   : Updated(ast::Call("get_field", {parent, name}),
                                                             path.subspan(1), value)});
}

ast::Frame::Bound BoundAt(const ast::ExprPtr& distance) {
  using enum ast::Frame::Bound::Kind;
  if (distance->kind != Kind::kLiteral || !distance->type.is_integral() ||
      distance->value.integer() >= 0) {
    return {kFollowing, distance};
  }
  return {kPreceding, ast::Literal(distance->type, Value::Integer(-distance->value.integer()))};
}

}  // namespace

ast::Exprs Translator::Exprs(const Expressions& exprs) {
  ast::Exprs all;
  for (const pb::Expression& expr : exprs) {
    if (expr.has_unresolved_regex()) {
      std::ranges::move(Matches(expr.unresolved_regex()), std::back_inserter(all));
    } else {
      all.push_back(Expr(expr));
    }
  }
  return all;
}

ast::ExprPtr Translator::Expr(const pb::Expression& expr) {
  switch (expr.expr_type_case()) {
    using enum pb::Expression::ExprTypeCase;
    case kLiteral:
      return LiteralOf(expr.literal());
    case kUnresolvedAttribute:
      return Column(expr.unresolved_attribute().unparsed_identifier(),
                    PlanIdOf(expr.unresolved_attribute()));
    case kUnresolvedStar: {
      const pb::Expression::UnresolvedStar& star = expr.unresolved_star();
      return Column(star.has_unparsed_target() ? star.unparsed_target() : "*", PlanIdOf(star));
    }
    case kUnresolvedRegex:
      if (const ast::Exprs found = Matches(expr.unresolved_regex()); found.size() == 1)
        return found[0];
      throw SqlError("INVALID_USAGE_OF_STAR_OR_REGEX", "colRegex must match one column here.");
    case kUnresolvedFunction: {
      const pb::Expression::UnresolvedFunction& call = expr.unresolved_function();
      return Call(call.function_name(), call.arguments(), call.is_distinct());
    }
    case kCallFunction:
      return Call(sql::ParseColumnName(expr.call_function().function_name())->parts.back(),
                  expr.call_function().arguments());
    case kExpressionString:
      return sql::ParseExpression(session_->Substituted(expr.expression_string().expression()));
    case kAlias:
      return Alias(expr.alias());
    case kCast: {
      const pb::Expression::Cast& cast = expr.cast();
      return Cast(Expr(cast.expr()),
                  cast.has_type() ? TypeOf(cast.type()) : sql::ParseType(cast.type_str()),
                  cast.eval_mode() == pb::Expression::Cast::EVAL_MODE_TRY ? "try_cast" : "cast");
    }
    case kSortOrder:
      return SortKey(expr.sort_order());
    case kLambdaFunction: {
      ast::Expr lambda{.kind = Kind::kLambda, .args = {Expr(expr.lambda_function().function())}};
      for (const auto& parameter : expr.lambda_function().arguments())
        lambda.parts.push_back(parameter.name_parts().empty() ? "" : parameter.name_parts(0));
      return ast::Make(std::move(lambda));
    }
    case kUnresolvedNamedLambdaVariable: {
      const Strings& parts = expr.unresolved_named_lambda_variable().name_parts();
      if (parts.empty()) FailInvalid("A lambda's variable has no name.");
      return ast::Column({parts.begin(), parts.end()});
    }
    case kWindow:
      return Over(expr.window());
    case kUnresolvedExtractValue:
      return ast::Call("get_item", {Expr(expr.unresolved_extract_value().child()),
                                    Expr(expr.unresolved_extract_value().extraction())});
    case kUpdateFields: {
      const pb::Expression::UpdateFields& update = expr.update_fields();
      ast::Name path = sql::ParseColumnName(update.field_name())->parts;
      if (path.empty()) path = {update.field_name()};
      return Updated(Expr(update.struct_expression()), path,
                     update.has_value_expression() ? Expr(update.value_expression()) : nullptr);
    }
    case kNamedArgumentExpression:
      return ast::Call("=>", {Text(expr.named_argument_expression().key()),
                              Expr(expr.named_argument_expression().value())});
    case kCommonInlineUserDefinedFunction:
      return PythonCall(expr.common_inline_user_defined_function());
    case kSubqueryExpression:
      return Subquery(expr.subquery_expression());
    case kDirectShufflePartitionId:
      return ast::Call("direct_shuffle_partition_id",
                       {Expr(expr.direct_shuffle_partition_id().child())});
    default:
      FailUnsupported(expr);
  }
}

ast::ExprPtr Translator::Column(const std::string& name, std::optional<int64_t> plan) const {
  ast::Expr column = *sql::ParseColumnName(name);
  if (!plan) return ast::Make(std::move(column));
  const auto source = translated_.find(*plan);
  if (source == translated_.end()) {
    // A DataFrame that is no part of this one, so none of its columns is found.
    column.source = Rows({}, {})->As<ast::rel::Resolved>()->analyzed;
  } else if (const auto* resolved = source->second.tree->As<ast::rel::Resolved>()) {
    column.source = resolved->analyzed;
  }
  return ast::Make(std::move(column));
}

ast::Exprs Translator::Matches(const pb::Expression::UnresolvedRegex& regex) const {
  const std::string& name = regex.col_name();
  const auto source = translated_.find(regex.plan_id());
  if (name.size() < 2 || !name.starts_with('`') || !name.ends_with('`') ||
      source == translated_.end()) {
    return {Column(name, PlanIdOf(regex))};
  }
  const sql::DataFrame frame = FrameOf(source->second.tree);
  const std::string pattern = std::string(SameName(frame, "a", "A") ? "(?i)" : "") +
                              "^(?:" + name.substr(1, name.size() - 2) + ")$";
  ast::Exprs found;
  for (const FrameColumn& column :
       ColumnsOf({session_, source->second.tree->As<ast::rel::Resolved>()->analyzed})) {
    const ast::ExprPtr test = ast::Call("rlike", {Text(column.field.name), Text(pattern)});
    if (sql::AnalyzeConstant(test, *session_->config())->value.integer() != 0)
      found.push_back(column.expr);
  }
  return found;
}

ast::ExprPtr Translator::Call(const std::string& name, const Expressions& args, bool distinct) {
  ast::Expr call{
      .kind = Kind::kCall, .name = Lower(name), .args = Exprs(args), .distinct = distinct};
  if (sql::IsAmong(call.name, "distributed_sequence_id distributed_id"))
    sql::ThrowUnsupported("the pandas API on Spark");
  if (call.name == "==") call.name = "=";
  if (call.name == "when") call.name = "case";
  return ast::Make(std::move(call));
}

ast::ExprPtr Translator::Alias(const pb::Expression::Alias& alias) {
  if (alias.name().empty()) FailInvalid("An alias has no name.");
  return ast::Make({.kind = Kind::kAlias,
                    .parts = {alias.name().begin(), alias.name().end()},
                    .args = {Expr(alias.expr())},
                    .value = alias.metadata().empty() ? Value() : Value::Bytes(alias.metadata())});
}

ast::ExprPtr Translator::SortKey(const pb::Expression::SortOrder& order) {
  using Order = pb::Expression::SortOrder;
  const ast::ExprPtr key = Expr(order.child());
  return ast::Make({.kind = Kind::kSortKey,
                    .args = {key->kind == Kind::kSortKey ? key->args[0] : key},
                    .descending = order.direction() == Order::SORT_DIRECTION_DESCENDING,
                    .nulls_first = order.null_ordering() == Order::SORT_NULLS_FIRST});
}

ast::ExprPtr Translator::Over(const pb::Expression::Window& window) {
  ast::Window spec{.partition_by = Exprs(window.partition_spec())};
  for (const auto& order : window.order_spec()) spec.order_by.push_back(SortKey(order));
  if (window.has_frame_spec()) {
    using enum ast::Frame::Bound::Kind;
    const auto bound = [&](const Boundary& boundary, ast::Frame::Bound::Kind unbounded) {
      if (boundary.has_value()) return BoundAt(Expr(boundary.value()));
      return ast::Frame::Bound{boundary.has_unbounded() ? unbounded : kCurrentRow};
    };
    const pb::Expression::Window::WindowFrame& frame = window.frame_spec();
    spec.frame = {frame.frame_type() == pb::Expression::Window::WindowFrame::FRAME_TYPE_RANGE,
                  bound(frame.lower(), kUnboundedPreceding),
                  bound(frame.upper(), kUnboundedFollowing)};
  }
  const auto shared = std::make_shared<ast::Window>(std::move(spec));
  if (window.window_function().has_common_inline_user_defined_function())
    return PythonCall(window.window_function().common_inline_user_defined_function(), shared);
  ast::Expr call = *Expr(window.window_function());
  if (call.kind != Kind::kCall)
    throw SqlError("UNSUPPORTED_EXPR_FOR_WINDOW", "Only a function can be taken over a window.");
  call.window = shared;
  return ast::Make(std::move(call));
}

const pb::Relation& Translator::PlanOf(const pb::SubqueryExpression& subquery) const {
  const auto found = references_.find(subquery.plan_id());
  if (found == references_.end()) FailInvalid("A subquery's plan is missing.");
  return *found->second;
}

ast::ExprPtr Translator::Subquery(const pb::SubqueryExpression& subquery) {
  const pb::SubqueryExpression::SubqueryType type = subquery.subquery_type();
  if (type == pb::SubqueryExpression::SUBQUERY_TYPE_TABLE_ARG) {
    const ast::RelationPtr table = Tree(PlanOf(subquery));
    const pb::SubqueryExpression::TableArgOptions& options = subquery.table_arg_options();
    ast::Window groups{.partition_by = Exprs(options.partition_spec())};
    if (options.with_single_partition()) groups.partition_by = {Whole(0, TypeId::kBoolean)};
    for (const auto& order : options.order_spec()) groups.order_by.push_back(SortKey(order));
    return ast::Make({.kind = Kind::kSubquery,
                      .name = "table",
                      .query = table,
                      .window = std::make_shared<ast::Window>(std::move(groups))});
  }
  return ast::Make({.kind = Kind::kSubquery,
                    .name = type == pb::SubqueryExpression::SUBQUERY_TYPE_IN       ? "in"
                            : type == pb::SubqueryExpression::SUBQUERY_TYPE_EXISTS ? "exists"
                                                                                   : "scalar",
                    .args = Exprs(subquery.in_subquery_values()),
                    .query = InnerTree(PlanOf(subquery))});
}

}  // namespace minispark::connect
