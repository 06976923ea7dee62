#include "driver/sql/analyzer/column_names.h"

#include <array>

#include "driver/sql/parser/spelling.h"
#include "executor/sql/display.h"

namespace minispark::sql {
namespace {

using Kind = ast::Expr::Kind;
using Texts = std::vector<std::string>;

// How a call with so many arguments is written. $1 to $3 are the arguments.
struct Form {
  std::string_view names;
  size_t arity;
  std::string_view pattern;
};

constexpr std::array<Form, 35> kForms = {{
    {"+ - * / % div & | ^ = <=> < <= > >=", 2, "($1 $0 $2)"},
    {"+ -", 1, "($0 $1)"},
    {"~", 1, "~$1"},
    {"!=", 2, "(NOT ($1 = $2))"},
    {"not", 1, "(NOT $1)"},
    {"isnull", 1, "($1 IS NULL)"},
    {"isnotnull", 1, "($1 IS NOT NULL)"},
    {"||", 2, "concat($1, $2)"},
    {"like", 2, "$1 LIKE $2"},
    {"like", 3, "$1 LIKE $2 ESCAPE '$3'"},
    {"if", 3, "(IF($1, $2, $3))"},
    {"get_field", 2, "$1.$2"},
    {"get_item", 2, "$1[$2]"},
    {"extract", 2, "extract($1 FROM $2)"},
    {"trim", 2, "TRIM(BOTH $1 FROM $2)"},
    {"ltrim", 2, "TRIM(LEADING $1 FROM $2)"},
    {"rtrim", 2, "TRIM(TRAILING $1 FROM $2)"},
    {"log", 1, "ln($1)"},
    // The rest show their defaults.
    {"round bround", 1, "$0($1, 0)"},
    {"substring substr", 2, "$0($1, $2, 2147483647)"},
    {"lag lead", 1, "$0($1, 1, NULL)"},
    {"lag lead", 2, "$0($1, $2, NULL)"},
    {"split", 2, "split($1, $2, -1)"},
    {"locate position regexp_extract regexp_extract_all", 2, "$0($1, $2, 1)"},
    {"regexp_replace", 3, "$0($1, $2, $3, 1)"},
    {"lpad rpad", 2, "$0($1, $2,  )"},
    {"replace", 2, "replace($1, $2, )"},
    {"overlay", 3, "overlay($1, $2, $3, -1)"},
    {"sort_array", 1, "sort_array($1, true)"},
    {"months_between", 2, "$0($1, $2, true)"},
    {"percentile", 2, "$0($1, $2, 1)"},
    {"percentile_approx approx_percentile", 2, "$0($1, $2, 10000)"},
    {"listagg string_agg", 1, "$0($1, NULL)"},
    {"from_unixtime unix_timestamp to_unix_timestamp", 1, "$0($1, yyyy-MM-dd HH:mm:ss)"},
    {"first last first_value last_value any_value", 2, "$0($1)"},
}};

constexpr std::string_view kInUpperCase =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot csc degrees e exp expm1 floor "
    "hypot log log10 log1p log2 pi power radians rlike sec signum sin sinh sqrt tan tanh";

std::string Fill(std::string_view pattern, const std::string& name, const Texts& args) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
    } else {
      text += pattern[++i] == '0' ? name : args[pattern[i] - '1'];
    }
  }
  return text;
}

std::string SpellCase(const Texts& args, bool has_value) {
  std::string text = "CASE";
  size_t i = has_value ? 1 : 0;
  for (; i + 1 < args.size(); i += 2) {
    const std::string test = has_value ? "(" + args[0] + " = " + args[i] + ")" : args[i];
    text += " WHEN " + test + " THEN " + args[i + 1];
  }
  return text + (i < args.size() ? " ELSE " + args[i] : "") + " END";
}

std::string SpellCall(const ast::Expr& call, const Texts& args) {
  const std::string& name = call.name;
  if (name == "case" || name == "case_of") return SpellCase(args, name == "case_of");
  if (name == "in" && !args.empty())
    return "(" + args[0] + " IN (" + Joined({args.begin() + 1, args.end()}, ", ") + "))";
  if ((name == "and" || name == "or") && args.size() > 1) {
    return std::string(args.size() - 1, '(') + args[0] + " " + Upper(name) + " " +
           Joined({args.begin() + 1, args.end()}, ") " + Upper(name) + " ") + ")";
  }
  for (const Form& form : kForms) {
    if (form.arity == args.size() && !call.distinct && IsAmong(name, form.names))
      return Fill(form.pattern, name, args);
  }
  std::string shown = IsAmong(name, "rank dense_rank percent_rank") || IsAmong(name, kInUpperCase)
                          ? Upper(name)
                          : name;
  if (name == "array_agg") shown = "collect_list";
  return shown + (call.distinct ? "(DISTINCT " : "(") + Joined(args, ", ") + ")";
}

std::string SpellLiteral(const ast::Expr& literal) {
  const Type& type = literal.type;
  std::string text =
      literal.kind == Kind::kTypedText ? literal.value.bytes() : Display(literal.value, type);
  if (literal.value.is_null()) return text;
  if (type.is(TypeId::kBinary)) {
    std::erase_if(text, [](char byte) { return byte == '[' || byte == ']' || byte == ' '; });
    return "X'" + text + "'";
  }
  const bool is_time = type.id() >= TypeId::kDate && type.id() <= TypeId::kTimestampNtz;
  return is_time ? Upper(type.ToString()) + " '" + text + "'" : text;
}

std::string SpellBound(const ast::Frame::Bound& bound, const Spellings& spellings) {
  constexpr std::array kWords = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                 "UNBOUNDED FOLLOWING"};
  return (bound.distance ? Spell(*bound.distance, spellings) : "") +
         kWords.at(static_cast<size_t>(bound.kind));
}

Texts SpellAll(const ast::Exprs& exprs, const Spellings& spellings) {
  Texts texts;
  for (const ast::ExprPtr& expr : exprs) texts.push_back(Spell(*expr, spellings));
  return texts;
}

std::string SpellWindow(const ast::Expr& call, const Spellings& spellings) {
  const ast::Window& window = *call.window;
  if (!window.name.empty()) return window.name;
  Texts clauses;
  if (!window.partition_by.empty())
    clauses.push_back("PARTITION BY " + Joined(SpellAll(window.partition_by, spellings), ", "));
  Texts keys = SpellAll(window.order_by, spellings);
  for (size_t i = 0; i < keys.size(); ++i) {
    if (window.order_by[i]->kind != Kind::kSortKey) keys[i] += " ASC NULLS FIRST";
  }
  if (!keys.empty()) clauses.push_back("ORDER BY " + Joined(keys, ", "));
  using enum ast::Frame::Bound::Kind;
  const bool counts_rows =
      keys.empty() || IsAmong(call.name, "row_number rank dense_rank percent_rank ntile");
  const ast::Frame frame = window.frame.value_or(ast::Frame{
      !counts_rows, {kUnboundedPreceding}, {keys.empty() ? kUnboundedFollowing : kCurrentRow}});
  clauses.push_back((frame.is_range ? "RANGE BETWEEN " : "ROWS BETWEEN ") +
                    SpellBound(frame.start, spellings) + " AND " +
                    SpellBound(frame.end, spellings));
  return "(" + Joined(clauses, " ") + ")";
}

// Apart from `Spell`, whose frame is on the stack once for each level.
[[gnu::noinline]] std::string SpellNode(const ast::Expr& expr, const Texts& args,
                                        const Spellings& spellings) {
  switch (expr.kind) {
    case Kind::kLiteral:
    case Kind::kTypedText:
      return SpellLiteral(expr);
    case Kind::kColumn:
      return Joined(expr.parts, ".");
    case Kind::kStar:
      return "1";
    case Kind::kCast:
      return Upper(expr.name) + "(" + args[0] + " AS " + Upper(expr.type.ToString()) + ")";
    case Kind::kAlias:
      return args[0] + " AS " + Joined(expr.parts, ", ");
    case Kind::kLambda:
      return "lambdafunction(" + args[0] + ", " +
             Joined(Texts(expr.parts.size(), "namedlambdavariable()"), ", ") + ")";
    case Kind::kSubquery:
      if (expr.name != "in") return expr.name == "scalar" ? "scalarsubquery()" : "exists()";
      return "(" + Joined(args, ", ") + " IN (listquery()))";
    case Kind::kSortKey:
      return args[0] + (expr.descending ? " DESC" : " ASC") +
             (expr.nulls_first ? " NULLS FIRST" : " NULLS LAST");
    case Kind::kCall:
      break;
  }
  std::string text = SpellCall(expr, args);
  if (expr.filter) text += " FILTER (WHERE " + Spell(*expr.filter, spellings) + ")";
  if (expr.window) text += " OVER " + SpellWindow(expr, spellings);
  return text;
}

}  // namespace

std::string Spell(const ast::Expr& expr, const Spellings& spellings) {
  if (const auto known = spellings.find(&expr); known != spellings.end()) return known->second;
  return SpellNode(expr, SpellAll(expr.args, spellings), spellings);
}

std::optional<std::string> OwnName(const ast::Expr& expr) {
  if (expr.kind == Kind::kColumn || expr.kind == Kind::kAlias) return expr.parts.back();
  if (expr.IsCall(":") && !expr.parts.empty()) return expr.parts.back();
  return std::nullopt;
}

std::string ColumnName(const ast::Expr& expr, const Spellings& spellings) {
  const ast::Expr* inner = &expr;
  while (inner->kind == Kind::kCast) inner = inner->args[0].get();
  if (auto name = OwnName(*inner)) return *std::move(name);
  return Spell(expr, spellings);
}

}  // namespace minispark::sql
