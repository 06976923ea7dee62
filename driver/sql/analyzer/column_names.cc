#include "driver/sql/analyzer/column_names.h"

#include <array>

#include "driver/sql/parser/spelling.h"
#include "executor/sql/display.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/python.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

using Kind = ast::Expr::Kind;
using Texts = std::vector<std::string>;

// How a call with so many arguments is written. $1 to $9 are the arguments, $0 is the name, and $_
// is a parameter of a lambda.
struct Form {
  std::string_view names;
  size_t arity;
  std::string_view pattern;
};

constexpr Form kForms[] = {
    {"+ - * / % div & | ^ = <=> < <= > >= << >> >>>", 2, "($1 $0 $2)"},
    {"==", 2, "($1 = $2)"},
    {"positive", 1, "(+ $1)"},
    {"+ -", 1, "($0 $1)"},
    {"~", 1, "~$1"},
    {"!= <>", 2, "(NOT ($1 = $2))"},
    {"not !", 1, "(NOT $1)"},
    {"isnull", 1, "($1 IS NULL)"},
    {"isnotnull", 1, "($1 IS NOT NULL)"},
    {"||", 2, "concat($1, $2)"},
    {"like", 2, "$1 LIKE $2"},
    {"like", 3, "$1 LIKE $2 ESCAPE '$3'"},
    {"if", 3, "(IF($1, $2, $3))"},
    {"get_field", 2, "$1.$2"},
    {"get_item", 2, "$1[$2]"},
    {"ilike", 3, "ilike($1, $2)"},
    {"extract datepart", 2, "$0($1 FROM $2)"},
    {"trim", 2, "TRIM(BOTH $1 FROM $2)"},
    {"ltrim", 2, "TRIM(LEADING $1 FROM $2)"},
    {"rtrim", 2, "TRIM(TRAILING $1 FROM $2)"},
    {"ceil floor", 2, "$0($1, $2)"},
    {"boolean tinyint smallint int bigint float double decimal string binary date timestamp", 1,
     "$1"},
    {"with_field", 3, "update_fields($1, WithField($3))"},
    {"drop_field", 2, "update_fields($1, dropfield())"},
    {"uuid", 1, "uuid()"},
    {"shuffle", 2, "shuffle($1)"},
    {"variant_get try_variant_get", 3, "$0($1, $2)"},
    // The rest show their defaults.
    {"log", 1, "LOG(E(), $1)"},
    {"assert_true", 1, "$0($1, '$1' is not true!)"},
    {"convert_timezone", 2, "$0(current_timezone(), $1, $2)"},
    {"unix_timestamp", 0, "$0(current_timestamp(), yyyy-MM-dd HH:mm:ss)"},
    {"aggregate reduce", 3, "$0($1, $2, $3, lambdafunction($_, $_))"},
    {"array_sort", 1,
     "$0($1, lambdafunction((IF((($_ IS NULL) AND ($_ IS NULL)), 0, (IF(($_ IS NULL), 1, "
     "(IF(($_ IS NULL), -1, (IF(($_ < $_), -1, (IF(($_ > $_), 1, 0)))))))))), $_, $_))"},
    {"hll_sketch_agg theta_sketch_agg theta_union_agg", 1, "$0($1, 12)"},
    {"theta_union", 2, "$0($1, $2, 12)"},
    {"hll_union_agg", 1, "$0($1, false)"},
    {"hll_union", 2, "$0($1, $2, false)"},
    {"regexp_instr", 2, "$0($1, $2, 0)"},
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
    {"from_unixtime unix_timestamp to_unix_timestamp", 1, "$0($1, yyyy-MM-dd HH:mm:ss)"},
    {"first last first_value last_value any_value", 2, "$0($1)"},
};

// The defaults of the last arguments, of functions that have several.
struct Defaults {
  std::string_view names;
  size_t first;
  // Each ends in a bar.
  std::string_view texts;
};

constexpr Defaults kDefaults[] = {{"aes_encrypt", 2, "GCM|DEFAULT|||"},
                                  {"aes_decrypt try_aes_decrypt", 2, "GCM|DEFAULT||"},
                                  {"make_interval try_make_interval", 0, "0|0|0|0|0|0|0.000000|"},
                                  {"make_dt_interval", 0, "0|0|0|0.000000|"},
                                  {"make_ym_interval", 0, "0|0|"},
                                  {"mask", 1, "X|x|n|NULL|"},
                                  {"sentences", 1, "||"},
                                  {"str_to_map", 1, ",|:|"}};

constexpr std::pair<std::string_view, std::string_view> kShownAs[] = {
    {"array_agg", "collect_list"},
    {"curdate", "current_date"},
    {"current_database", "current_schema"},
    {"dateadd", "date_add"},
    {"random", "rand"},
    {"to_varchar", "to_char"}};

constexpr std::string_view kInUpperCase =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot csc degrees e exp expm1 floor "
    "hypot log log10 log1p log2 pi power radians regexp regexp_like rlike sec signum sin sinh "
    "spark_partition_id sqrt tan tanh";

// They show neither their schema nor their options.
constexpr std::string_view kWithOptions =
    "from_json to_json schema_of_json from_csv to_csv schema_of_csv from_xml to_xml schema_of_xml";

std::string Fill(std::string_view pattern, const std::string& name, const Texts& args) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
    } else if (pattern[++i] == '_') {
      text += "namedlambdavariable()";
    } else {
      text += pattern[i] == '0' ? name : args[pattern[i] - '1'];
    }
  }
  return text;
}

Texts WithDefaults(const std::string& name, Texts args) {
  for (auto [names, place, texts] : kDefaults) {
    if (!IsAmong(name, names)) continue;
    for (; !texts.empty(); texts.remove_prefix(texts.find('|') + 1)) {
      if (place++ == args.size()) args.emplace_back(texts.substr(0, texts.find('|')));
    }
  }
  return args;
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
  if (IsAmong(name, "case case_of when")) return SpellCase(args, name == "case_of");
  if (name == "in" && !args.empty())
    return "(" + args[0] + " IN (" + Joined({args.begin() + 1, args.end()}, ", ") + "))";
  if ((name == "and" || name == "or") && args.size() > 1) {
    return std::string(args.size() - 1, '(') + args[0] + " " + Upper(name) + " " +
           Joined({args.begin() + 1, args.end()}, ") " + Upper(name) + " ") + ")";
  }
  if (!args.empty() && IsAmong(name, kWithOptions)) return name + "(" + args[0] + ")";
  for (const Form& form : kForms) {
    if (form.arity == args.size() && !call.distinct && IsAmong(name, form.names))
      return Fill(form.pattern, name, args);
  }
  std::string shown = IsAmong(name, "rank dense_rank percent_rank") || IsAmong(name, kInUpperCase)
                          ? Upper(name)
                          : name;
  for (const auto& [alias, original] : kShownAs) {
    if (name == alias) shown = original;
  }
  return shown + (call.distinct ? "(DISTINCT " : "(") + Joined(WithDefaults(name, args), ", ") +
         ")";
}

// In its usual form, if it can be read without the session's zone.
std::string SpellTypedText(const std::string& text, const Type& type) {
  const std::optional<ParsedTime> time = ParseTimestamp(text);
  if (!time || time->zone) return text;
  return type.is(TypeId::kDate) ? Display(Value::Integer(time->days()), type)
                                : Display(Value::Integer(time->local), TypeId::kTimestampNtz);
}

std::string SpellLiteral(const ast::Expr& literal) {
  const Type& type = literal.type;
  std::string text = literal.kind == Kind::kTypedText ? SpellTypedText(literal.value.bytes(), type)
                                                      : Display(literal.value, type);
  if (literal.value.is_null()) return text;
  if (type.is(TypeId::kBinary)) {
    std::erase_if(text, [](char byte) { return byte == '[' || byte == ']' || byte == ' '; });
    return "X'" + text + "'";
  }
  const bool is_time = IsDatetime(type) || type.is(TypeId::kCalendarInterval);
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
      if (expr.type.is_nested()) return args[0];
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

std::optional<std::string> SpellShift(const std::string& sign, const std::string& time,
                                      const Type& time_type, const std::string& amount,
                                      const Type& type) {
  const bool is_date = time_type.is(TypeId::kDate);
  if (is_date && type.is_integral())
    return (sign == "+" ? "date_add(" : "date_sub(") + time + ", " + amount + ")";
  if (!IsAnyInterval(type) || IsAnyInterval(time_type)) return std::nullopt;
  if (!is_date || !type.is(TypeId::kDayTimeInterval) || type.last_unit() > 0)
    return time + " " + sign + " " + amount;
  const std::string days = "extractansiintervaldays(" + amount + ")";
  return "date_add(" + time + ", " + (sign == "+" ? days : "(- " + days + ")") + ")";
}

}  // namespace

std::optional<std::string> SpellByTypes(const ast::Expr& call, const Exprs& args,
                                        const Spellings& spellings) {
  const std::string& name = call.name;
  if (args.size() != 2 || call.args.size() != 2) return std::nullopt;
  const auto fill = [&](std::string_view pattern) {
    return Fill(pattern, name, SpellAll(call.args, spellings));
  };
  const Type& left = args[0]->type;
  const Type& right = args[1]->type;
  if (name == "get_item" || name == "get_field") {
    const bool is_field =
        !left.is(TypeId::kMap) && right.is(TypeId::kString) && Contains(left, TypeId::kStruct);
    return fill(is_field ? "$1.$2" : "$1[$2]");
  }
  if (IsAmong(name, "to_char to_varchar") && IsDatetime(left)) return fill("date_format($1, $2)");
  if (IsAmong(name, "lpad rpad") && left.is(TypeId::kBinary)) return fill("$0($1, $2, X'00')");
  if (name == "*" || name == "/") {
    const bool swaps = name == "*" && IsAnyInterval(right);
    if (!(swaps ? right : left).is(TypeId::kCalendarInterval))
      return swaps ? std::optional(fill("($2 * $1)")) : std::nullopt;
    return (name == "*" ? "multiply" : "divide") +
           fill(swaps ? "_interval($2, $1)" : "_interval($1, $2)");
  }
  if (name != "+" && name != "-") return std::nullopt;
  if (!IsDatetime(left) && !IsDatetime(right) && !IsAnyInterval(left) && !IsAnyInterval(right))
    return std::nullopt;
  const Texts texts = SpellAll(call.args, spellings);
  if (auto text = SpellShift(name, texts[0], left, texts[1], right)) return text;
  return name == "+" ? SpellShift(name, texts[1], right, texts[0], left) : std::nullopt;
}

std::string Spell(const ast::Expr& expr, const Spellings& spellings) {
  if (expr.IsCall(kPythonCall) || expr.IsCall(kVolatilePythonCall))
    return expr.args.at(0)->value.bytes();
  if (const auto known = spellings.find(&expr); known != spellings.end()) return known->second;
  return SpellNode(expr, SpellAll(expr.args, spellings), spellings);
}

std::optional<std::string> OwnName(const ast::Expr& expr) {
  if (expr.kind == Kind::kColumn || expr.kind == Kind::kAlias) return expr.parts.back();
  if (expr.IsCall(":") && !expr.parts.empty()) return expr.parts.back();
  return std::nullopt;
}

std::optional<std::string> FieldName(const ast::Expr& expr) {
  const bool by_key = (expr.IsCall("get_item") || expr.IsCall("get_field")) &&
                      expr.args.size() == 2 && expr.args[1]->kind == Kind::kLiteral &&
                      expr.args[1]->type.is(TypeId::kString);
  return by_key ? expr.args[1]->value.bytes() : OwnName(expr);
}

std::string ColumnName(const ast::Expr& expr, const Spellings& spellings) {
  const ast::Expr* inner = &expr;
  while (inner->kind == Kind::kCast) inner = inner->args[0].get();
  if (auto name = OwnName(*inner)) return *std::move(name);
  return Spell(expr, spellings);
}

}  // namespace minispark::sql
