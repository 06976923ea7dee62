// Values are taken to be spread evenly, and conditions to be independent, but for the columns of a
// composite key.
#include "driver/sql/optimizer/estimate.h"

#include <algorithm>
#include <cmath>

#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/table.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;
using Origins = decltype(ColumnEstimate::origins);

// The shares of rows that pass where the statistics do not tell.
constexpr double kEqualShare = 0.1;
constexpr double kRareShare = 0.05;
constexpr double kRangeShare = 1.0 / 3;
constexpr double kUnknownShare = 0.5;

constexpr double kElementsPerCollection = 4;
constexpr double kVariableBytes = 16;
// Keeps the products of many joins finite.
constexpr double kMaxRows = 1e30;

std::optional<double> NumberOf(const Value& value, const Type& type) {
  if (value.is_null() || type.layout() > Layout::kDouble) return std::nullopt;
  const double number = type.is_floating() ? value.real() : static_cast<double>(value.integer());
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

double BytesPerRow(const Type& type) {
  double bytes = 0;
  for (const Field& child : type.children()) bytes += BytesPerRow(child.type);
  if (type.layout() == Layout::kRange) bytes *= kElementsPerCollection;
  return bytes + static_cast<double>(WidthOf(type.layout())) +
         (type.layout() == Layout::kText ? kVariableBytes : 0);
}

ColumnEstimate Unknown(const Type& type, double rows) {
  const bool is_boolean = type.is(TypeId::kBoolean);
  const double distinct = std::max(1.0, is_boolean ? std::min(2.0, rows) : rows);
  return {.distinct = distinct,
          .domain = distinct,
          .bytes_per_row = BytesPerRow(type),
          .possible = distinct,
          .is_guess = !is_boolean};
}

void LimitValues(ColumnEstimate& column, double values) {
  column.possible = std::clamp(values, 1.0, column.possible);
  column.distinct = std::min(column.distinct, column.possible);
}

ColumnEstimate FromStatistics(const ColumnStatistics& known, const Type& type, double rows) {
  ColumnEstimate column = Unknown(type, rows);
  if (known.bytes_per_row > 0) column.bytes_per_row = known.bytes_per_row;
  const std::optional<double> least = NumberOf(known.least, type);
  const std::optional<double> most = NumberOf(known.most, type);
  std::optional<double> values = known.distinct;
  if (least && most) {
    column.least = least;
    column.most = most;
    if (!type.is_floating()) values = std::min(values.value_or(rows), *most - *least + 1);
  } else if (!values && known.least.bytes().size() == 1 && known.most.bytes().size() == 1) {
    // A code of one letter, which uses few of the letters between.
    values = std::sqrt(1.0 + std::abs(known.most.bytes()[0] - known.least.bytes()[0]));
  }
  if (values) LimitValues(column, *values);
  column.is_guess &= !values;
  column.domain = column.possible;
  return column;
}

ColumnEstimate OfExpr(const ExprPtr& expr, const Estimate& input) {
  if (const auto found = input.columns.find(expr->id);
      IsColumn(expr) && found != input.columns.end())
    return found->second;
  ColumnEstimate result = Unknown(expr->type, input.rows);
  if (expr->IsCall("cast") && expr->type.is_integral() && expr->args[0]->type.is_integral())
    return OfExpr(expr->args[0], input);
  if (IsVolatile(*expr)) return result;
  double values = 1;
  for (const ColumnId id : ColumnsOf(*expr)) {
    const auto found = input.columns.find(id);
    if (found == input.columns.end()) continue;
    values *= found->second.distinct;
    result.is_aggregate |= found->second.is_aggregate;
  }
  constexpr double kDaysPerYear = 365;
  LimitValues(result, expr->IsCall("year") ? values / kDaysPerYear + 1 : values);
  result.domain = result.possible;
  return result;
}

bool IsConstant(const ExprPtr& expr) { return UsesOnly(expr, {}); }

double ShareOfEqual(const ColumnEstimate& column, double values) {
  const double each = 1 / column.possible;
  return std::min(1.0, values * (column.is_guess ? std::max(each, kEqualShare) : each));
}

// The share of rows on that side of the bound. It narrows the column to them.
double ShareOfRange(ColumnEstimate& column, bool is_upper, bool inclusive, const ExprPtr& bound) {
  const std::optional<double> number =
      IsLiteral(bound) ? NumberOf(bound->value, bound->type) : std::nullopt;
  // HAVING mostly looks for outliers.
  if (!number || !column.least) return column.is_aggregate ? kRareShare : kRangeShare;
  const double step = bound->type.is_floating() ? 0 : 1;
  const double before = *column.most - *column.least + step;
  if (is_upper) column.most = std::min(*column.most, *number - (inclusive ? 0 : step));
  if (!is_upper) column.least = std::max(*column.least, *number + (inclusive ? 0 : step));
  const double after = *column.most - *column.least + step;
  const double share = before > 0 ? std::clamp(after / before, 0.0, 1.0) : 1;
  LimitValues(column, column.possible * share);
  return share;
}

double ShareOf(const ExprPtr& condition, Estimate& input);

// The same, but it leaves the columns as they are.
double ShareOfBranch(const ExprPtr& condition, const Estimate& input) {
  Estimate copy{input.rows};
  for (const ColumnId id : ColumnsOf(*condition)) {
    if (const auto found = input.columns.find(id); found != input.columns.end())
      copy.columns.insert(*found);
  }
  return ShareOf(condition, copy);
}

// The share of rows that pass. It narrows the columns that the condition compares with constants.
double ShareOf(const ExprPtr& condition, Estimate& input) {
  const Exprs& args = condition->args;
  double share = 1;
  if (condition->IsCall("and")) {
    for (const ExprPtr& arg : args) share *= ShareOf(arg, input);
    return share;
  }
  if (condition->IsCall("or")) {
    for (const ExprPtr& arg : args) share *= 1 - ShareOfBranch(arg, input);
    return 1 - share;
  }
  if (condition->IsCall("not")) return std::max(kRareShare, 1 - ShareOfBranch(args[0], input));
  if (condition->IsCall("isnotnull")) return 1;
  if (condition->IsCall("isnull") || condition->IsCall("like")) return kRareShare;
  const bool is_equality =
      condition->IsCall("=") || condition->IsCall("<=>") || condition->IsCall("in");
  const bool is_upper = condition->IsCall("<") || condition->IsCall("<=");
  if (!is_equality && !is_upper && !condition->IsCall(">") && !condition->IsCall(">="))
    return kUnknownShare;
  ColumnEstimate column = OfExpr(args[0], input);
  if (args.size() == 2 && !IsConstant(args[1])) {
    if (!is_equality) return kUnknownShare;
    return std::min(ShareOfEqual(column, 1), ShareOfEqual(OfExpr(args[1], input), 1));
  }
  if (is_equality) {
    const auto values = static_cast<double>(args.size() - 1);
    share = ShareOfEqual(column, values);
    LimitValues(column, values);
    column.is_guess = false;
  } else {
    share = ShareOfRange(column, is_upper, condition->name.ends_with('='), args[1]);
  }
  if (IsColumn(args[0])) input.columns[args[0]->id] = std::move(column);
  return share;
}

// Sets the rows. If they are fewer, a value survives as long as any of its rows does.
void Resize(Estimate& estimate, double rows) {
  rows = std::min(rows, kMaxRows);
  if (estimate.rows >= 1) rows = std::max(rows, 1.0);
  for (auto& [id, column] : estimate.columns) {
    if (rows < estimate.rows)
      column.distinct *=
          -std::expm1(estimate.rows / column.distinct * std::log1p(-rows / estimate.rows));
    column.distinct = std::max(1.0, std::min(column.distinct, rows));
  }
  estimate.rows = rows;
}

// A table such as a calendar has far more keys than those that refer to it. If its filters leave
// few enough, they are taken to be among those in use, since queries ask for what exists.
double ValuesInUse(const ColumnEstimate& wide, const ColumnEstimate& narrow) {
  if (!wide.least || !narrow.least) return wide.possible;
  const double overlap = std::min(*wide.most, *narrow.most) - std::max(*wide.least, *narrow.least);
  const double in_use = wide.possible * (overlap + 1) / (*wide.most - *wide.least + 1);
  return wide.distinct <= in_use ? std::clamp(in_use, narrow.possible, wide.possible)
                                 : wide.possible;
}

// The values among which the keys of a join meet. Columns with the same bounds are taken to hold
// the same values, and without statistics the smaller table is taken to have all keys once.
double SharedValues(const ColumnEstimate& a, const ColumnEstimate& b) {
  const bool are_alike =
      a.is_guess || b.is_guess || (a.least && a.least == b.least && a.most == b.most);
  if (are_alike) return std::min(a.possible, b.possible);
  return a.possible > b.possible ? ValuesInUse(a, b) : ValuesInUse(b, a);
}

ColumnEstimate Intersect(ColumnEstimate a, const ColumnEstimate& b) {
  a.distinct = std::max(
      1.0, std::min({a.distinct, b.distinct, a.distinct * b.distinct / SharedValues(a, b)}));
  a.possible = std::min(a.possible, b.possible);
  a.is_guess &= b.is_guess;
  if (a.least && b.least) {
    a.least = std::max(*a.least, *b.least);
    a.most = std::min(*a.most, *b.most);
  }
  for (const auto& origin : b.origins) {
    if (std::ranges::count(a.origins, origin) == 0) a.origins.push_back(origin);
  }
  return a;
}

// Counts the combinations of values of a join's keys. Two keys that come from one table on the left
// and from one on the right are parts of a composite key.
class KeyCombinations {
 public:
  void Add(const ColumnEstimate& left, const ColumnEstimate& right) {
    const double values = SharedValues(left, right);
    for (Composite& key : keys_) {
      const double left_rows = RowsOfCommon(key.left, left.origins);
      const double right_rows = RowsOfCommon(key.right, right.origins);
      if (std::max(left_rows, right_rows) == kMaxRows) continue;
      key.values =
          std::max({key.values, values, std::min({key.values * values, left_rows, right_rows})});
      return;
    }
    keys_.push_back({left.origins, right.origins, values});
  }

  double count() const {
    double product = 1;
    for (const Composite& key : keys_) product *= key.values;
    return product;
  }

 private:
  struct Composite {
    Origins left;
    Origins right;
    double values = 1;
  };

  static double RowsOfCommon(const Origins& a, const Origins& b) {
    double rows = kMaxRows;
    for (const auto& origin : a) {
      if (std::ranges::count(b, origin) > 0) rows = std::min(rows, origin.second);
    }
    return rows;
  }

  std::vector<Composite> keys_;
};

Estimate OfJoin(const Plan& plan, const Estimate& left, const Estimate& right) {
  const node::Join& join = *plan.As<node::Join>();
  const ColumnSet left_ids = SetOf(plan.inputs[0]->output);
  const ColumnSet right_ids = SetOf(plan.inputs[1]->output);
  KeyCombinations combinations;
  std::map<ColumnId, ColumnEstimate> met;
  // Of the left's rows, those whose keys the right has.
  double matched = 1;
  Exprs others;
  for (const ExprPtr& conjunct : ConjunctsOf(join.condition)) {
    const bool is_not_in = conjunct->IsCall("or") && conjunct->args[1]->IsCall("isnull");
    const auto key = AsJoinKey(is_not_in ? conjunct->args[0] : conjunct, left_ids, right_ids);
    if (!key) {
      others.push_back(conjunct);
      continue;
    }
    const ColumnEstimate a = OfExpr(key->left, left);
    const ColumnEstimate b = OfExpr(key->right, right);
    combinations.Add(a, b);
    matched = std::min(matched, b.distinct / SharedValues(a, b));
    if (IsColumn(key->left)) met[key->left->id] = Intersect(a, b);
    if (IsColumn(key->right)) met[key->right->id] = Intersect(b, a);
  }
  Estimate both{left.rows * right.rows / combinations.count(), left.columns};
  both.columns.insert(right.columns.begin(), right.columns.end());
  const double passing = others.empty() ? 1 : ShareOfBranch(MakeAnd(others), both);
  const double pairs = both.rows * passing;
  matched = std::min(matched * (others.empty() ? 1 : std::min(passing, 1 - kEqualShare)),
                     pairs / std::max(1.0, left.rows));

  double rows = left.rows;
  if (join.type == kInner) rows = pairs;
  if (join.type == kLeft || join.type == kFull) rows = std::max(left.rows, pairs);
  if (join.type == kRight) rows = std::max(right.rows, pairs);
  if (join.type == kFull) rows = std::max(rows, right.rows);
  if (join.type == kSemi) rows *= matched;
  if (join.type == kAnti) rows *= std::max(1 - matched, kRangeShare);
  Estimate result = left;
  Resize(result, rows);
  if (join.type <= kSingle) {
    Estimate partners = right;
    Resize(partners, rows);
    result.rows = std::max(result.rows, partners.rows);
    result.columns.merge(partners.columns);
  }
  if (join.type == kMark) result.columns[plan.output.back().id] = Unknown(TypeId::kBoolean, rows);
  if (join.type != kInner && join.type != kSemi) return result;
  for (auto& [id, column] : met) {
    column.distinct = std::max(1.0, std::min(column.distinct, rows));
    if (result.columns.contains(id)) result.columns[id] = std::move(column);
  }
  return result;
}

Estimate OfScan(const Plan& plan, const node::Scan& scan) {
  const TableStatistics& table = scan.table->statistics();
  Estimate result{table.rows};
  for (size_t i = 0; i < scan.columns.size(); ++i) {
    ColumnEstimate& column = result.columns[plan.output[i].id] =
        FromStatistics(table.columns.empty() ? ColumnStatistics() : table.columns[scan.columns[i]],
                       plan.output[i].type, table.rows);
    column.origins = {{plan.output[0].id, table.rows}};
  }
  return result;
}

Estimate OfAggregate(const Plan& plan, const node::Aggregate& aggregate, const Estimate& input) {
  Estimate result{1};
  // The combinations of the keys that come from each table, which for one key is its smallest.
  std::map<Origins::value_type, double> of_tables;
  for (size_t i = 0; i < aggregate.keys.size(); ++i) {
    const ColumnEstimate& key = result.columns[plan.output[i].id] =
        OfExpr(aggregate.keys[i], input);
    const auto table = key.origins.empty()
                           ? std::pair(plan.output[i].id, kMaxRows)
                           : std::ranges::min(key.origins, {}, &Origins::value_type::second);
    double& combinations = of_tables.try_emplace(table, 1).first->second;
    combinations = std::min(combinations * key.distinct, std::max(table.second, key.distinct));
  }
  for (const auto& [table, combinations] : of_tables)
    result.rows = std::min(result.rows * combinations, input.rows);
  for (const Attribute& attribute : plan.output) {
    const auto [column, is_call] =
        result.columns.try_emplace(attribute.id, Unknown(attribute.type, result.rows));
    column->second.is_aggregate = is_call;
    column->second.origins.emplace_back(plan.output[0].id, result.rows);
  }
  return result;
}

// Each output takes the values of one expression after another.
void AddRows(const Plan& plan, const Exprs& exprs, const Estimate& input, Estimate& result) {
  result.rows += input.rows;
  for (size_t i = 0; i < exprs.size(); ++i) {
    const ColumnEstimate more = OfExpr(exprs[i], input);
    const auto [found, is_first] = result.columns.try_emplace(plan.output[i].id, more);
    if (is_first) continue;
    ColumnEstimate& column = found->second;
    column.distinct = std::max(column.distinct, more.distinct);
    column.possible = std::max(column.possible, more.possible);
    column.domain = std::max(column.domain, more.domain);
    const bool is_bounded = column.least && more.least;
    column.least = is_bounded ? std::min(column.least, more.least) : std::nullopt;
    column.most = is_bounded ? std::max(column.most, more.most) : std::nullopt;
  }
}

// It may leave out columns of which nothing is known.
Estimate OfNode(const Plan& plan, Estimator& estimator) {
  if (const auto* scan = plan.As<node::Scan>()) return OfScan(plan, *scan);
  if (const auto* values = plan.As<node::Values>())
    return {static_cast<double>(values->rows.size())};
  const Estimate& input = estimator.Of(plan.inputs[0]);
  if (plan.As<node::Join>()) return OfJoin(plan, input, estimator.Of(plan.inputs[1]));
  if (const auto* aggregate = plan.As<node::Aggregate>())
    return OfAggregate(plan, *aggregate, input);
  Estimate result;
  if (const auto* project = plan.As<node::Project>()) {
    AddRows(plan, project->exprs, input, result);
  } else if (const auto* expand = plan.As<node::Expand>()) {
    for (const Exprs& exprs : expand->projections) AddRows(plan, exprs, input, result);
  } else if (plan.As<node::Union>()) {
    for (const PlanPtr& part : plan.inputs)
      AddRows(plan, ExprsOf(part->output), estimator.Of(part), result);
  } else if (const auto* shared = plan.As<node::Shared>()) {
    Exprs exprs;
    for (const int place : shared->columns) exprs.push_back(plan.inputs[0]->output[place].AsExpr());
    AddRows(plan, exprs, input, result);
  } else {
    result = input;
  }
  if (const auto* filter = plan.As<node::Filter>()) {
    Resize(result, input.rows * ShareOf(filter->condition, result));
  } else if (const auto* limit = plan.As<node::Limit>(); limit != nullptr && limit->rows) {
    Resize(result, std::min(input.rows, static_cast<double>(*limit->rows)));
  } else if (plan.As<node::Generate>()) {
    Resize(result, input.rows * kElementsPerCollection);
  }
  return result;
}

}  // namespace

double Estimate::bytes() const {
  double per_row = 0;
  for (const auto& [id, column] : columns) per_row += column.bytes_per_row;
  return rows * std::max(1.0, per_row);
}

const Estimate& Estimator::Of(const PlanPtr& plan) {
  if (const auto found = known_.find(plan); found != known_.end()) return found->second;
  Estimate estimate = OfNode(*plan, *this);
  for (const Attribute& attribute : plan->output) {
    if (!estimate.columns.contains(attribute.id))
      estimate.columns[attribute.id] = Unknown(attribute.type, estimate.rows);
  }
  return known_[plan] = std::move(estimate);
}

}  // namespace minispark::sql
