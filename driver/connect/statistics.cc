#include <absl/strings/numbers.h>

#include <algorithm>
#include <cmath>

#include "driver/connect/methods.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::connect {
namespace {

ast::ExprPtr Statistic(const std::string& name, const FrameColumn& column) {
  const ast::ExprPtr number = column.field.type.is(TypeId::kString)
                                  ? Cast(column.expr, TypeId::kDouble, "try_cast")
                                  : column.expr;
  const std::string lower = Lower(name);
  if (sql::IsAmong(lower, "count min max approx_count_distinct"))
    return ast::Call(lower, {column.expr});
  if (sql::IsAmong(lower, "mean stddev")) return ast::Call(lower, {number});
  if (lower == "count_distinct") return Formula("count(DISTINCT :a)", {column.expr});
  double percent = 0;
  if (!name.ends_with('%') || !absl::SimpleAtod(name.substr(0, name.size() - 1), &percent))
    throw SqlError("UNRECOGNIZED_STATISTIC", "summary knows no statistic '" + name + "'.");
  return ast::Call("percentile_approx", {number, Real(percent / 100)});
}

// As doubles.
ast::Exprs NumbersOf(const sql::DataFrame& input, const ast::Names& names) {
  ast::Exprs numbers;
  for (const FrameColumn& column : ColumnsOf(input, names)) {
    if (!column.field.type.is_numeric()) {
      throw SqlError(
          "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
          "`" + column.field.name + "` is " + column.field.type.ToString() + ", not a number.");
    }
    numbers.push_back(Cast(column.expr, TypeId::kDouble));
  }
  return numbers;
}

}  // namespace

ast::RelationPtr Summary(const sql::DataFrame& input, const ast::Names& names,
                         ast::Names statistics) {
  if (statistics.empty())
    statistics = {"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"};
  std::vector<FrameColumn> columns = ColumnsOf(input, names);
  std::erase_if(columns, [](const FrameColumn& column) {
    return !column.field.type.is_numeric() && !column.field.type.is(TypeId::kString);
  });
  ast::Exprs rows;
  for (const std::string& statistic : statistics) {
    ast::Exprs cells = {Text(statistic)};
    for (const FrameColumn& column : columns)
      cells.push_back(Cast(Statistic(statistic, column), TypeId::kString));
    rows.push_back(ast::Call("struct", std::move(cells)));
  }
  const ast::RelationPtr all =
      ast::Make(ast::rel::Select{.items = {ast::Alias(ast::Call("array", std::move(rows)), "rows")},
                                 .group_by = ast::rel::Grouping()},
                {input.relation()});
  ast::rel::Alias heading{.columns = {"summary"}};
  for (const FrameColumn& column : columns) heading.columns.push_back(column.field.name);
  return ast::Make(std::move(heading),
                   {Select({ast::Call("inline", {ast::Column({"rows"})})}, all)});
}

ast::RelationPtr Crosstab(const sql::DataFrame& input, const std::string& rows,
                          const std::string& columns) {
  const auto label = [](const std::string& name) {
    return sql::Column(Formula("coalesce(string(:a), 'null')", {sql::ParseColumnName(name)}));
  };
  const sql::DataFrame counts = input.GroupBy(label(rows).As(rows + "_" + columns))
                                    .Pivot(sql::Call("replace", label(columns), sql::Lit("`")))
                                    .Count();
  return FillMissing(counts, {}, {Whole(0)});
}

ast::RelationPtr Covariance(const sql::DataFrame& input, const std::string& a,
                            const std::string& b) {
  return Select({Formula("coalesce(covar_samp(coalesce(:a, 0D), coalesce(:b, 0D)), 0D) AS cov",
                         NumbersOf(input, {a, b}))},
                input.relation());
}

ast::RelationPtr Correlation(const sql::DataFrame& input, const std::string& a,
                             const std::string& b) {
  return Select(
      {Formula("coalesce(corr(coalesce(:a, 0D), coalesce(:b, 0D)), double('NaN')) AS corr",
               NumbersOf(input, {a, b}))},
      input.relation());
}

ast::RelationPtr Quantiles(const sql::DataFrame& input, const ast::Names& names,
                           const std::vector<double>& probabilities, double error) {
  ast::Exprs wanted;
  for (const double probability : probabilities) wanted.push_back(Real(probability));
  const auto accuracy = static_cast<int>(std::clamp<double>(std::ceil(1 / error), 1, INT32_MAX));
  ast::Exprs columns;
  for (const ast::ExprPtr& number : NumbersOf(input, names)) {
    columns.push_back(Formula("coalesce(percentile_approx(nanvl(:a, NULL), :b, :c), array())",
                              {number, ast::Call("array", wanted), Whole(accuracy)}));
  }
  return Select({ast::Alias(ast::Call("array", std::move(columns)), "approx_quantile")},
                input.relation());
}

// Exactly those that Spark's sketch promises, without its false positives.
ast::RelationPtr FrequentItems(const sql::DataFrame& input, const ast::Names& names,
                               double support) {
  if (!(support >= 1e-4 && support <= 1) || names.empty())
    throw SqlError("INVALID_PARAMETER_VALUE",
                   "freqItems needs a column, and a support from 1e-4 to 1.");
  std::optional<sql::DataFrame> all;
  for (const FrameColumn& column : ColumnsOf(input, names)) {
    const sql::DataFrame counts = input.GroupBy(sql::Column(column.expr).As("item")).Count();
    const sql::DataFrame items = counts.CrossJoin(counts.Agg(sql::SqlExpr("sum(count) AS total")))
                                     .Filter(sql::Col("count") >= sql::Col("total") * support)
                                     .Agg(sql::SqlExpr("collect_list(struct(item)).item")
                                              .As(column.field.name + "_freqItems"));
    all = all ? all->CrossJoin(items) : items;
  }
  return all->relation();
}

ast::ExprPtr IsInSample(const ast::ExprPtr& stratum, const ExprPairs& fractions, int64_t seed) {
  ast::Exprs choices = {Whole(0, TypeId::kBoolean), Real(0)};
  for (const auto& [value, fraction] : fractions) {
    if (!(fraction->value.real() >= 0 && fraction->value.real() <= 1))
      throw SqlError("INVALID_PARAMETER_VALUE", "A sample's fraction must be from 0 to 1.");
    choices.insert(choices.end(), {ast::Call("<=>", {stratum, value}), fraction});
  }
  choices.push_back(Real(0));
  return Formula("rand(:a) < :b",
                 {Whole(seed, TypeId::kLong), ast::Call("case", std::move(choices))});
}

}  // namespace minispark::connect
