#include "executor/sql/display.h"

#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/python.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

// `show` prints bytes as [61 62], also within other values.
Value WithBytesSpelled(const Value& value, const Type& type) {
  if (value.is_null() || !Contains(type, TypeId::kBinary)) return value;
  if (type.is_nested()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      items.push_back(
          WithBytesSpelled(item, type.children()[items.size() % type.children().size()].type));
    }
    return Value::Items(std::move(items));
  }
  std::string text = "[";
  for (const char& byte : value.bytes()) {
    if (text.size() > 1) text += ' ';
    PrintHex({&byte, 1}, kUpperDigits, text);
  }
  return Value::Bytes(text + "]");
}

std::string Joined(std::span<const ExprPtr> exprs, const std::string& separator = ", ") {
  std::string text;
  for (const ExprPtr& expr : exprs) {
    if (&expr != exprs.data()) text += separator;
    text += Display(*expr);
  }
  return text;
}

std::string DisplayCase(const Exprs& args) {
  std::string text = "CASE";
  for (size_t i = 0; i + 1 < args.size(); i += 2) {
    text += " WHEN " + Display(*args[i]) + " THEN " + Display(*args[i + 1]);
  }
  return text + " ELSE " + Display(*args.back()) + " END";
}

std::string DisplayCall(const Expr& call) {
  const std::string& name = call.name;
  const Exprs& args = call.args;
  if (name == "case") return DisplayCase(args);
  if (name == "cast") {
    const bool tolerant = CallSettings::Of(call).on_error == OnError::kNull;
    return (tolerant ? "try_cast(" : "cast(") + Display(*args[0]) + " as " + call.type.ToString() +
           ")";
  }
  if (name == "not") return "(NOT " + Display(*args[0]) + ")";
  if (name == "in")
    return "(" + Display(*args[0]) + " IN (" + Joined(std::span(args).subspan(1)) + "))";
  if (name == "get_field") return Joined(std::span(args).first(2), ".");
  const std::string infix = name == "and"    ? "AND"
                            : name == "or"   ? "OR"
                            : name == "like" ? "LIKE"
                                             : name;
  if (args.size() > 1 && name[0] != '$' && !std::islower(infix[0])) {
    return "(" + Joined(args, " " + infix + " ") + ")";
  }
  return name.substr(name[0] == '$') + "(" + Joined(args) + ")";
}

}  // namespace

std::string Display(const Value& value, const Type& type, const std::string& time_zone) {
  const bool zoned = Contains(type, TypeId::kTimestamp) || Contains(type, TypeId::kVariant);
  const TimeZone zone = zoned ? TimeZone::Named(time_zone) : TimeZone();
  std::string text;
  PrintValue(Vector::Constant(type, WithBytesSpelled(value, type), 1), 0, zone, "NULL", text);
  return text;
}

std::string Display(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kLiteral:
      return Display(expr.value, expr.type);
    case Expr::Kind::kCall:
      if (!IsPythonCall(expr)) return DisplayCall(expr);
      return PythonCallLabel(expr) + "(" +
             Joined(std::span(expr.args).subspan(kFirstPythonArgument)) + ")";
    case Expr::Kind::kLambda:
      return "(" + Joined(std::span(expr.args).subspan(1)) + ") -> " + Display(*expr.args[0]);
    case Expr::Kind::kSubquery:
      return expr.name + "_subquery(" + Joined(expr.args) + ")";
    default:
      return expr.name;
  }
}

std::string Display(const AggregateCall& call) {
  const bool star = call.function == "count" && call.args.empty();
  std::string text =
      call.function + (call.distinct ? "(DISTINCT " : "(") + (star ? "*" : Joined(call.args)) + ")";
  if (call.filter != nullptr) text += " FILTER (WHERE " + Display(*call.filter) + ")";
  return text;
}

}  // namespace minispark::sql
