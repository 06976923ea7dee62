#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/analyzer/selection.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/python.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using Kind = ast::Expr::Kind;

[[noreturn]] void FailMisplaced(const ast::Expr& expr, const Context& context) {
  const std::string here = std::string(" cannot stand here, in ") + context.place + ".";
  if (expr.kind == Kind::kStar)
    expr.position.Fail("INVALID_USAGE_OF_STAR_OR_REGEX", "A star" + here);
  if (expr.kind == Kind::kLambda)
    expr.position.Fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "A lambda" + here);
  if (expr.kind == Kind::kSortKey)
    expr.position.Fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "A sort order" + here);
  expr.position.Fail("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
                     expr.name + " must be a whole item of a SELECT list, or a LATERAL VIEW.");
}

// Gives a function what only the driver can make: a type from its name, or the text of a condition.
void CompleteArguments(const ast::Expr& call, const Spellings& spellings, Exprs& args) {
  if (call.name == "assert_true" && args.size() == 1)
    args.push_back(StringLiteral("'" + Spell(*call.args[0], spellings) + "' is not true!"));
  if (IsAmong(call.name, "variant_get try_variant_get") && args.size() == 3) {
    if (args[2]->kind != Expr::Kind::kLiteral || !args[2]->type.is(TypeId::kString))
      throw SqlError("INVALID_SCHEMA.NON_STRING_LITERAL", "The type must be a string literal.");
    args[2] = MakeLiteral(ParseType(args[2]->value.bytes()), {});
  }
}

// Those that the parser and the DataFrame API make, but that need not be among FunctionNames().
bool IsOperator(const std::string& name) {
  return IsAmong(
      name,
      "+ - * / % div negative || & | ^ ~ != = <=> < <= > >= and or not isnull isnotnull in "
      "like ilike rlike between case case_of struct get_field get_item");
}

}  // namespace

void At(const ast::Position& position, const std::function<void()>& resolve) {
  try {
    resolve();
  } catch (const SqlError& error) {
    const std::string condition = error.condition();
    position.Fail(condition, std::string(error.what()).substr(condition.size() + 3));
  }
}

void CheckSize(const Expr& expr, const ast::Position& at) {
  int left = 1'000'000;
  if (AnyOf(expr, [&](const Expr& /*part*/) { return --left < 0; })) {
    at.Fail("FAILED_TO_PARSE_TOO_COMPLEX",
            "Written out, this has more than a million parts. Give its operand an alias in a "
            "subquery.");
  }
}

void CheckScalar(const ast::Expr& call, bool is_known) {
  if (!is_known) {
    At(call.position, [&] { RefuseIfLeftOut(call.name); });
    ast::Names known;
    for (const std::string& name : BuiltInFunctionNames()) known.push_back(QuotedName({name}));
    const std::string wrong = QuotedName({call.name});
    call.position.Fail("UNRESOLVED_ROUTINE",
                       "There is no function " + wrong + "." + Suggestion(wrong, known));
  }
  if (call.window != nullptr)
    call.position.Fail("UNSUPPORTED_EXPR_FOR_WINDOW",
                       call.name + " is no window or aggregate function.");
  if (call.distinct || call.filter != nullptr || call.ignore_nulls) {
    call.position.Fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                       call.name + " takes no DISTINCT, FILTER or IGNORE NULLS.");
  }
}

ExprPtr IntegerLiteral(TypeId type, int64_t number) {
  return MakeLiteral(type, Value::Integer(number));
}

ExprPtr WithType(const ExprPtr& expr, Type type) {
  const auto copy = std::make_shared<Expr>(*expr);
  copy->type = std::move(type);
  return copy;
}

void CheckOrdered(const Type& type, const ast::Position& at) {
  if (!IsOrderable(type))
    at.Fail("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", Quoted(type) + " has no order.");
}

std::string Quoted(const Type& type) { return "\"" + Upper(type.ToString()) + "\""; }

ExprPtr Resolver::Call(const std::string& name, Exprs args, const ast::Position& at) const {
  ExprPtr call;
  At(at, [&] { call = ResolveCall(name, std::move(args), config_); });
  return call;
}

ExprPtr Resolver::Cast(const ExprPtr& expr, const Type& type) const {
  return ResolveCast(expr, type, config_);
}

std::optional<Type> Resolver::CommonTypeWithoutText(const Type& a, const Type& b) const {
  const bool has_null = a.is(TypeId::kNull) || b.is(TypeId::kNull);
  if (!has_null && a.is(TypeId::kString) != b.is(TypeId::kString)) return std::nullopt;
  return CommonType(a, b, config_);
}

ExprPtr Resolver::Resolve(const ast::Expr& expr, const Context& context) {
  switch (expr.kind) {
    case Kind::kLiteral:
    case Kind::kTypedText:
      return Convert(expr, nullptr);
    case Kind::kColumn:
      return Column(expr, context).expr;
    case Kind::kCast:
      return Convert(expr, Resolve(*expr.args[0], context));
    case Kind::kAlias:
      return Resolve(*expr.args[0], context);
    case Kind::kSubquery:
      return Subquery(expr, context);
    case Kind::kCall:
      return ResolveFunction(expr, context);
    default:
      FailMisplaced(expr, context);
  }
}

ExprPtr Resolver::Convert(const ast::Expr& expr, const ExprPtr& value) const {
  if (expr.kind == Kind::kLiteral) return MakeLiteral(expr.type, expr.value);
  if (expr.kind == Kind::kTypedText) {
    const std::string& text = expr.value.bytes();
    Value parsed =
        EvaluateConstant(ResolveCast(StringLiteral(text), expr.type, config_, CastMode::kTry));
    if (parsed.is_null())
      expr.position.Fail("INVALID_TYPED_LITERAL",
                         "'" + text + "' is no " + Quoted(expr.type) + ".");
    return MakeLiteral(expr.type, std::move(parsed));
  }
  ExprPtr cast;
  const CastMode mode = expr.name == "try_cast" ? CastMode::kTry : CastMode::kExplicit;
  At(expr.position, [&] { cast = ResolveCast(value, expr.type, config_, mode); });
  return cast;
}

Items Resolver::ResolveItems(const ast::Exprs& exprs, const Context& context) {
  Items items;
  for (const ast::ExprPtr& expr : exprs) {
    if (expr->kind == Kind::kStar) {
      std::ranges::move(Star(*expr, context), std::back_inserter(items));
    } else {
      items.push_back(Named(*expr, context));
    }
  }
  return items;
}

Item Resolver::Named(const ast::Expr& expr, const Context& context) {
  if (expr.kind == Kind::kColumn) return Column(expr, context);
  if (expr.kind == Kind::kAlias) {
    if (expr.parts.size() != 1)
      expr.position.Fail("MULTI_ALIAS_WITHOUT_GENERATOR",
                         "Only a generator can have several aliases.");
    const ast::Expr& inner = *expr.args[0];
    const bool may_inherit =
        inner.kind == Kind::kColumn || inner.kind == Kind::kAlias || IsTimeWindow(inner);
    Item item = may_inherit ? Named(inner, context) : Item{Resolve(inner, context)};
    return {.expr = std::move(item.expr),
            .name = expr.parts[0],
            .metadata = expr.value.is_null() ? item.metadata : expr.value.bytes()};
  }
  Item item{Resolve(expr, context)};
  item.name = ColumnName(expr, spellings_);
  if (IsTimeWindow(expr)) item.metadata = context.selection->time_window->column.metadata;
  return item;
}

ExprPtr Resolver::Condition(const ast::Expr& expr, const Context& context) {
  const ExprPtr condition = Resolve(expr, context);
  if (!condition->type.is(TypeId::kBoolean) && !condition->type.is(TypeId::kNull)) {
    const bool is_join = std::string_view(context.place).ends_with("join condition");
    expr.position.Fail(
        is_join ? "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE" : "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
        "The condition is " + Quoted(condition->type) + ", not \"BOOLEAN\".");
  }
  return Cast(condition, TypeId::kBoolean);
}

ExprPtr Resolver::ResolveFunction(const ast::Expr& call, const Context& context) {
  if (IsGenerator(call.name)) FailMisplaced(call, context);
  // SQL text cannot bring code.
  if ((call.IsCall(kPythonCall) || call.IsCall(kVolatilePythonCall)) &&
      call.position.text == nullptr)
    return Call(call.name, Arguments(call, context));
  if (call.name == "grouping" || call.name == "grouping_id") return Grouping(call, context);
  if (const auto routine =
          source_ == nullptr || IsOperator(call.name) ? nullptr : source_->FindRoutine(call.name);
      routine != nullptr && routine->expand) {
    return ResolveAs(call, routine->expand(call), context);
  }
  const auto kind = IsOperator(call.name) ? FunctionKind::kScalar : FindFunction(call.name);
  if (!kind) {
    if (ExprPtr own = OwnCall(call, context)) return own;
  } else if (std::ranges::any_of(call.args, [](const auto& arg) { return arg->IsCall("=>"); })) {
    return ResolveAs(call, ByPlace(call), context);
  }
  if (kind.value_or(FunctionKind::kScalar) != FunctionKind::kScalar)
    return call.window || kind == FunctionKind::kWindow ? Window(call, context)
                                                        : Aggregate(call, context);
  CheckScalar(call, kind.has_value());
  if (call.name == "struct") return StructOf(call.args, context);
  return ScalarCall(call, Arguments(call, context));
}

Exprs Resolver::Arguments(const ast::Expr& call, const Context& context) {
  Exprs args;
  for (const ast::ExprPtr& arg : call.args) {
    if (arg->kind == Kind::kStar && !IsOperator(call.name)) {
      for (const Item& item : Star(*arg, context)) args.push_back(item.expr);
    } else {
      args.push_back(arg->kind == Kind::kLambda ? Lambda(*arg, call, args, context)
                                                : Resolve(*arg, context));
    }
  }
  return args;
}

ExprPtr Resolver::ScalarCall(const ast::Expr& call, Exprs args) {
  std::string name = call.name;
  if (args.size() == 1 && name == "-") name = "negative";
  if (args.size() == 1 && name == "+") name = "positive";
  if (name == "case_of" && !args.empty()) {
    name = "case";
    for (size_t i = 1; i + 1 < args.size(); i += 2)
      args[i] = Call("=", {args[0], args[i]}, call.position);
    args.erase(args.begin());
  }
  if (name == "case" && args.size() % 2 == 0) args.push_back(MakeLiteral(TypeId::kNull, {}));
  spellings_.erase(&call);
  if (auto text = SpellByTypes(call, args, spellings_)) spellings_[&call] = *std::move(text);
  At(call.position, [&] { CompleteArguments(call, spellings_, args); });
  if (args.size() > 1 && IsAmong(name, "from_json from_csv from_xml")) {
    args[1] = SchemaArgument(args[1], call.position);
    if (args[1]->type.is(TypeId::kMap)) spellings_[&call] = "entries";
  }
  ExprPtr resolved = Call(name, std::move(args), call.position);
  if (IsAmong(call.name, "between case_of decode nullif")) CheckSize(*resolved, call.position);
  return resolved;
}

ExprPtr Resolver::StructOf(const ast::Exprs& fields, const Context& context) {
  Items items;
  for (const ast::ExprPtr& field : fields) {
    if (field->kind == Kind::kStar) {
      std::ranges::move(Star(*field, context), std::back_inserter(items));
    } else if (field->kind == Kind::kColumn ||
               (field->kind == Kind::kAlias && field->parts.size() == 1)) {
      items.push_back(Named(*field, context));
    } else {
      items.push_back({Resolve(*field, context),
                       FieldName(*field).value_or("col" + std::to_string(items.size() + 1))});
    }
  }
  return Struct(items);
}

ExprPtr Resolver::Struct(const Items& fields) const {
  Exprs args;
  for (const Item& field : fields) args.insert(args.end(), {StringLiteral(field.name), field.expr});
  ExprPtr made = Call("named_struct", std::move(args));
  if (std::ranges::all_of(fields, &std::string::empty, &Item::metadata)) return made;
  Schema described = made->type.children();
  for (size_t i = 0; i < fields.size(); ++i) described[i].metadata = fields[i].metadata;
  return WithType(made, Type::Struct(std::move(described)));
}

ExprPtr Resolver::Lambda(const ast::Expr& lambda, const ast::Expr& call, const Exprs& before,
                         const Context& context) {
  std::vector<Type> types;
  At(lambda.position,
     [&] { types = LambdaParameterTypes(call.name, before, before.size(), lambda.parts.size()); });
  if (types.size() != lambda.parts.size()) {
    lambda.position.Fail(
        "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
        call.name + " passes " + std::to_string(types.size()) + " values to this lambda.");
  }
  const auto resolved =
      std::make_shared<Expr>(Expr{.kind = Expr::Kind::kLambda, .args = {nullptr}});
  Context inner = context;
  for (size_t i = 0; i < types.size(); ++i) {
    resolved->args.push_back(
        inner.variables.emplace_back(std::make_shared<Expr>(Expr{.kind = Expr::Kind::kVariable,
                                                                 .type = types[i],
                                                                 .id = NewColumnId(),
                                                                 .name = lambda.parts[i]})));
  }
  const ExprPtr& body = resolved->args[0] = Resolve(*lambda.args[0], inner);
  resolved->type = body->type;
  resolved->nullable = body->nullable;
  return resolved;
}

ExprPtr Resolver::Subquery(const ast::Expr& expr, const Context& context) {
  if (expr.name == "table") ThrowUnsupported("a table as the argument of anything but a UDTF");
  Exprs values;
  for (const ast::ExprPtr& arg : expr.args) values.push_back(Resolve(*arg, context));
  return FinishSubquery(expr, Nested(*expr.query, context).Result(), std::move(values));
}

ExprPtr Resolver::FinishSubquery(const ast::Expr& expr, PlanPtr plan, Exprs values) const {
  Expr subquery{.kind = Expr::Kind::kSubquery,
                .type = TypeId::kBoolean,
                .nullable = false,
                .name = expr.name};
  const std::string columns =
      "The subquery gives " + std::to_string(plan->output.size()) + " columns, not ";
  if (expr.name == "scalar") {
    if (plan->output.size() != 1) {
      expr.position.Fail(
          "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
          columns + "1.");
    }
    subquery.type = plan->output[0].type;
    subquery.nullable = true;
  } else if (expr.name == "in") {
    if (plan->output.size() != values.size()) {
      expr.position.Fail("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH",
                         columns + std::to_string(values.size()) + ".");
    }
    Exprs candidates = ExprsOf(plan->output);
    bool casts = false;
    for (size_t i = 0; i < values.size(); ++i) {
      const auto type = CommonType(values[i]->type, candidates[i]->type, config_);
      if (!type) {
        expr.position.Fail("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH",
                           Quoted(values[i]->type) + " cannot be compared with " +
                               Quoted(candidates[i]->type) + ".");
      }
      casts |= *type != candidates[i]->type;
      values[i] = Cast(values[i], *type);
      candidates[i] = Cast(candidates[i], *type);
      subquery.nullable |= values[i]->nullable || candidates[i]->nullable;
    }
    if (casts) plan = Project(plan, std::move(candidates));
  }
  subquery.args = std::move(values);
  subquery.plan = std::move(plan);
  return std::make_shared<Expr>(std::move(subquery));
}

}  // namespace minispark::sql
