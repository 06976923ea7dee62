#include "driver/sql/files/pruning.h"

#include <algorithm>
#include <cmath>

#include "driver/sql/plan.h"

namespace minispark::sql {
namespace {

// Whether a value within the bounds may be less than, equal to and greater than a constant.
struct Outcomes {
  bool less = false;
  bool equal = false;
  bool greater = false;
};

Outcomes OutcomesOf(const ValueBounds& bounds, const Value& constant, const Type& type) {
  if (!bounds.may_have_values || constant.is_null()) return {};
  if (bounds.least.is_null() || bounds.most.is_null()) return {true, true, true};
  const std::weak_ordering least = CompareValues(bounds.least, constant, type);
  const std::weak_ordering most = CompareValues(bounds.most, constant, type);
  // Writers leave NaN out of the maximum.
  const bool is_nan = type.is_floating() && std::isnan(constant.real());
  return {least < 0, is_nan || (least <= 0 && most >= 0), type.is_floating() || most > 0};
}

bool MayCompare(const Expr& call, bool outcome, const BoundsOfColumn& bounds_of) {
  const bool is_flipped = IsLiteral(call.args[0]);
  const ExprPtr& column = call.args[is_flipped ? 1 : 0];
  const ExprPtr& constant = call.args[is_flipped ? 0 : 1];
  if (!IsColumn(column) || !IsLiteral(constant)) return true;
  Outcomes may = OutcomesOf(bounds_of(column->id), constant->value, column->type);
  if (is_flipped) std::swap(may.less, may.greater);
  return (may.less && call.name.starts_with('<') == outcome) ||
         (may.equal && call.name.ends_with('=') == outcome) ||
         (may.greater && call.name.starts_with('>') == outcome);
}

// Whether the condition may be TRUE, or may be FALSE.
bool MayBe(const Expr& condition, bool outcome, const BoundsOfColumn& bounds_of) {
  if (condition.kind != Expr::Kind::kCall || condition.args.empty()) return true;
  const std::string& name = condition.name;
  const ExprPtr& first = condition.args[0];
  if (name == "not") return MayBe(*first, !outcome, bounds_of);
  if (name == "and" || name == "or") {
    const auto may = [&](const ExprPtr& part) { return MayBe(*part, outcome, bounds_of); };
    return (name == "and") == outcome ? std::ranges::all_of(condition.args, may)
                                      : std::ranges::any_of(condition.args, may);
  }
  if (name == "=" || name == "<" || name == "<=" || name == ">" || name == ">=") {
    return MayCompare(condition, outcome, bounds_of);
  }
  if (!IsColumn(first)) return true;
  const ValueBounds& bounds = bounds_of(first->id);
  if (name == "isnull" || name == "isnotnull") {
    return (name == "isnull") == outcome ? bounds.may_have_nulls : bounds.may_have_values;
  }
  if (name != "in" || !outcome) return true;
  return std::any_of(condition.args.begin() + 1, condition.args.end(), [&](const ExprPtr& item) {
    return !IsLiteral(item) || OutcomesOf(bounds, item->value, first->type).equal;
  });
}

bool MayHaveKeys(const KeyFilterSpec& keys, const ValueBounds& bounds) {
  if (!bounds.may_have_values) return false;
  if (!keys.bounds || bounds.least.is_null() || bounds.most.is_null()) return true;
  return bounds.least.integer() <= keys.bounds->most && bounds.most.integer() >= keys.bounds->least;
}

}  // namespace

std::weak_ordering CompareValues(const Value& a, const Value& b, const Type& type) {
  if (type.layout() == Layout::kText) return a.bytes() <=> b.bytes();
  if (!type.is_floating()) return a.integer() <=> b.integer();
  if (std::isnan(a.real()) || std::isnan(b.real())) {
    return std::isnan(a.real()) <=> std::isnan(b.real());
  }
  return (a.real() > b.real()) <=> (a.real() < b.real());
}

bool MayHaveMatches(const ScanSpec& scan, const BoundsOfColumn& bounds_of) {
  return std::ranges::all_of(
             scan.filters,
             [&](const ExprPtr& filter) { return MayBe(*filter, true, bounds_of); }) &&
         std::ranges::all_of(scan.key_filters, [&](const KeyFilterSpec& keys) {
           return MayHaveKeys(keys, bounds_of(keys.column));
         });
}

}  // namespace minispark::sql
