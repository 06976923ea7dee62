// Rewrites of expressions that keep their value for every row, NULL included.
#include <algorithm>
#include <array>

#include "driver/sql/optimizer/rules.h"
#include "executor/sql/evaluator.h"

namespace minispark::sql {
namespace {

// A larger constant is cheaper to compute in each task than to send there.
constexpr int64_t kMaxFoldedBytes = 64 << 10;
// The search for repeats among the operands of AND and OR is quadratic.
constexpr size_t kMaxOperandsCompared = 200;

struct Comparison {
  std::string_view name;
  // With its operands swapped.
  const char* mirrored;
  // Null if no single call is.
  const char* negated;
};
constexpr Comparison kComparisons[] = {{"=", "=", nullptr}, {"<=>", "<=>", nullptr},
                                       {"<", ">", ">="},    {"<=", ">=", ">"},
                                       {">", "<", "<="},    {">=", "<=", "<"}};

const Comparison* AsComparison(const Expr& expr) {
  for (const Comparison& comparison : kComparisons) {
    if (expr.IsCall(comparison.name)) return &comparison;
  }
  return nullptr;
}

bool IsNullLiteral(const ExprPtr& expr) { return IsLiteral(expr) && expr->value.is_null(); }

bool IsBoolean(const ExprPtr& expr, bool value) {
  return IsLiteral(expr) && expr->value == Value::Integer(value);
}

// Whether a NULL in any argument makes it NULL.
bool IsStrict(const Expr& expr) {
  if (AsComparison(expr) != nullptr) return !expr.IsCall("<=>");
  return std::ranges::any_of(std::array{"not", "like", "cast", "+", "-", "*"},
                             [&](const char* name) { return expr.IsCall(name); });
}

bool IsNeverNull(const ExprPtr& expr) {
  if (IsColumn(expr) || IsLiteral(expr)) return !expr->nullable;
  return AsComparison(*expr) != nullptr && std::ranges::all_of(expr->args, IsNeverNull);
}

std::optional<Value> TryEvaluate(const ExprPtr& expr) {
  try {
    const Vector result = Evaluator({expr}).Evaluate(Batch{1}).columns[0];
    if (result.Bytes() > kMaxFoldedBytes) return std::nullopt;
    return result.ValueAt(0);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

// Nothing if it depends on more than those columns.
std::optional<Value> ValueWithout(const ExprPtr& expr, const ColumnSet& columns) {
  const auto is_unknown = [](const Expr& part) { return part.is_volatile || part.plan != nullptr; };
  if (!UsesOnly(expr, columns) || AnyOf(*expr, is_unknown)) return std::nullopt;
  return TryEvaluate(Rewrite(expr, [](const ExprPtr& part) {
    return IsColumn(part) ? MakeLiteral(part->type, {}) : part;
  }));
}

ExprPtr SimplifyCall(const ExprPtr& expr);

ExprPtr Simplified(std::string name, Exprs args) {
  return SimplifyCall(MakeTest(std::move(name), std::move(args)));
}

// (a AND b) OR (a AND c) => a AND (b OR c). Null if they have nothing in common.
ExprPtr FactorOr(const Exprs& branches) {
  Exprs common = ConjunctsOf(branches[0]);
  for (const ExprPtr& branch : branches) {
    const Exprs conjuncts = ConjunctsOf(branch);
    std::erase_if(common, [&](const ExprPtr& conjunct) {
      return !Contains(conjuncts, conjunct) || IsVolatile(*conjunct);
    });
  }
  if (common.empty()) return nullptr;
  Exprs rests;
  for (const ExprPtr& branch : branches) {
    Exprs rest = ConjunctsOf(branch);
    std::erase_if(rest, [&](const ExprPtr& conjunct) { return Contains(common, conjunct); });
    rests.push_back(MakeAnd(std::move(rest)));
  }
  common.push_back(Simplified("or", std::move(rests)));
  return Simplified("and", std::move(common));
}

// a = 1 OR a IN (2, 3) => a IN (1, 2, 3). Null for any other OR.
ExprPtr OrAsIn(const Exprs& branches) {
  Exprs args;
  for (const ExprPtr& branch : branches) {
    if (!branch->IsCall("=") && !branch->IsCall("in")) return nullptr;
    if (args.empty()) args.push_back(branch->args[0]);
    if (!IsColumn(args[0]) || args[0]->type.is_nested() || !IsSame(*args[0], *branch->args[0]) ||
        !std::all_of(branch->args.begin() + 1, branch->args.end(), IsLiteral)) {
      return nullptr;
    }
    args.insert(args.end(), branch->args.begin() + 1, branch->args.end());
  }
  return MakeTest("in", std::move(args));
}

ExprPtr SimplifyConnective(const ExprPtr& expr) {
  const bool is_or = expr->IsCall("or");
  Exprs operands;
  for (const ExprPtr& arg : expr->args) {
    for (const ExprPtr& operand : arg->IsCall(expr->name) ? arg->args : Exprs{arg}) {
      if (IsBoolean(operand, is_or)) return operand;
      const bool repeats = operands.size() < kMaxOperandsCompared && Contains(operands, operand) &&
                           !IsVolatile(*operand);
      if (!repeats && !IsBoolean(operand, !is_or)) operands.push_back(operand);
    }
  }
  if (operands.size() < 2) return is_or ? MakeOr(operands) : MakeAnd(operands);
  if (is_or) {
    if (ExprPtr factored = FactorOr(operands)) return factored;
    if (ExprPtr in = OrAsIn(operands)) return in;
  }
  return operands == expr->args ? expr : WithArgs(*expr, std::move(operands));
}

ExprPtr SimplifyNot(const ExprPtr& expr) {
  const Expr& operand = *expr->args[0];
  if (operand.IsCall("not")) return operand.args[0];
  if (operand.IsCall("isnull")) return MakeTest("isnotnull", operand.args);
  if (operand.IsCall("isnotnull")) return MakeTest("isnull", operand.args);
  if (operand.IsCall("and") || operand.IsCall("or")) {
    Exprs negated;
    for (const ExprPtr& arg : operand.args) negated.push_back(Simplified("not", {arg}));
    return Simplified(operand.IsCall("or") ? "and" : "or", std::move(negated));
  }
  const Comparison* comparison = AsComparison(operand);
  if (comparison == nullptr || comparison->negated == nullptr) return expr;
  return MakeTest(comparison->negated, operand.args);
}

Int128 PowerOfTen(int exponent) { return exponent == 0 ? 1 : 10 * PowerOfTen(exponent - 1); }

// The literal in the type `narrow`, if its own type holds all values of that one and the number is
// among them. Otherwise null.
ExprPtr Narrowed(const ExprPtr& literal, const Type& narrow) {
  const Type& wide = literal->type;
  if (!IsLiteral(literal) || literal->value.is_null()) return nullptr;
  Int128 number = literal->value.integer();
  Int128 limit = 0;
  if (narrow.is_integral() && wide.is_integral() && narrow.id() < wide.id()) {
    limit = Int128{1} << (8 * WidthOf(narrow.layout()) - 1);
  } else if (narrow.is(TypeId::kDecimal) && wide.is(TypeId::kDecimal) &&
             narrow.scale() <= wide.scale() &&
             narrow.precision() - narrow.scale() <= wide.precision() - wide.scale()) {
    const Int128 unit = PowerOfTen(wide.scale() - narrow.scale());
    if (number % unit != 0) return nullptr;
    number /= unit;
    limit = PowerOfTen(narrow.precision());
  }
  return number > -limit && number < limit ? MakeLiteral(narrow, Value::Integer(number)) : nullptr;
}

// CAST(a AS BIGINT) < 5L => a < 5, which a scan can test against its statistics.
ExprPtr UnwrapCast(const ExprPtr& expr) {
  if (!expr->args[0]->IsCall("cast")) return expr;
  Exprs args = {expr->args[0]->args[0]};
  for (size_t i = 1; i < expr->args.size(); ++i) {
    args.push_back(Narrowed(expr->args[i], args[0]->type));
    if (args.back() == nullptr) return expr;
  }
  return WithArgs(*expr, std::move(args));
}

ExprPtr SimplifyComparison(const ExprPtr& expr, const Comparison& comparison) {
  const Exprs& args = expr->args;
  if (IsLiteral(args[0]) && !IsLiteral(args[1]))
    return Simplified(comparison.mirrored, {args[1], args[0]});
  if (!IsNullLiteral(args[1])) return UnwrapCast(expr);
  return expr->IsCall("<=>") ? Simplified("isnull", {args[0]}) : MakeLiteral(expr->type, {});
}

ExprPtr SimplifyCase(const ExprPtr& expr) {
  const Exprs& args = expr->args;
  if (args.size() % 2 == 0) return expr;
  Exprs kept;
  size_t next = 0;
  for (; next + 1 < args.size() && !IsBoolean(args[next], true); next += 2) {
    if (!IsLiteral(args[next])) kept.insert(kept.end(), {args[next], args[next + 1]});
  }
  kept.push_back(args[std::min(next + 1, args.size() - 1)]);
  if (kept.size() == 1) return kept[0];
  return kept.size() == args.size() ? expr : WithArgs(*expr, std::move(kept));
}

// Its arguments are simple already.
ExprPtr SimplifyCall(const ExprPtr& expr) {
  if (expr->kind != Expr::Kind::kCall || expr->is_volatile) return expr;
  if (expr->IsCall("and") || expr->IsCall("or")) return SimplifyConnective(expr);
  if (std::ranges::all_of(expr->args, IsLiteral)) {
    std::optional<Value> value = TryEvaluate(expr);
    return value ? MakeLiteral(expr->type, std::move(*value)) : expr;
  }
  if (const Comparison* comparison = AsComparison(*expr))
    return SimplifyComparison(expr, *comparison);
  if (expr->IsCall("not")) return SimplifyNot(expr);
  if (expr->IsCall("case")) return SimplifyCase(expr);
  if (expr->IsCall("in"))
    return expr->args.size() == 2 ? Simplified("=", expr->args) : UnwrapCast(expr);
  if (!IsNeverNull(expr->args[0])) return expr;
  if (expr->IsCall("isnull") || expr->IsCall("isnotnull"))
    return MakeBoolean(expr->IsCall("isnotnull"));
  return expr->IsCall("coalesce") ? expr->args[0] : expr;
}

}  // namespace

std::optional<PlanPtr> SimplifyExpressions(const Plan& plan) {
  // It owns nothing, and goes no further than this function.
  const PlanPtr original(PlanPtr(), &plan);
  PlanPtr simple =
      RewriteExprs(original, [](const ExprPtr& expr) { return Rewrite(expr, SimplifyCall); });
  if (simple == original) return std::nullopt;
  return simple;
}

bool IsNullWithout(const ExprPtr& expr, const ColumnSet& columns) {
  if (!UsesAny(expr, columns)) return false;
  if (IsColumn(expr)) return true;
  if (IsStrict(*expr)) {
    return std::ranges::any_of(expr->args,
                               [&](const ExprPtr& arg) { return IsNullWithout(arg, columns); });
  }
  const std::optional<Value> value = ValueWithout(expr, columns);
  return value && value->is_null();
}

bool RejectsNulls(const ExprPtr& condition, const ColumnSet& columns) {
  const auto rejects = [&](const ExprPtr& part) { return RejectsNulls(part, columns); };
  if (!UsesAny(condition, columns)) return false;
  if (condition->IsCall("and")) return std::ranges::any_of(condition->args, rejects);
  if (condition->IsCall("or")) return std::ranges::all_of(condition->args, rejects);
  if (IsNullWithout(condition, columns)) return true;
  return ValueWithout(condition, columns) == Value::Integer(0);
}

}  // namespace minispark::sql
