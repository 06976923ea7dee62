// Computes each grouping set of a large ROLLUP or CUBE from a finer one, instead of from all rows.
#include <algorithm>

#include "driver/sql/optimizer/aggregate_builder.h"
#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

// Each set takes stages of its own, which pay only for many groups.
constexpr size_t kMostSets = 16;
constexpr double kLeastGroups = 20'000;

// Whether some key is a different constant in each set, so that no two sets have a group in common.
bool AreApart(const std::vector<Exprs>& sets) {
  for (size_t key = 0; key < sets[0].size(); ++key) {
    Exprs constants;
    for (const Exprs& set : sets) {
      if (IsLiteral(set[key]) && set[key]->type.is_integral() && !Contains(constants, set[key]))
        constants.push_back(set[key]);
    }
    if (constants.size() == sets.size()) return true;
  }
  return false;
}

// Aggregates of one input by ever fewer keys. All expressions are in terms of the finest.
class Cascade {
 public:
  // `rows` are the same as those of `finest`.
  Cascade(const PlanPtr& finest, const PlanPtr& rows) : finest_(finest) {
    levels_.push_back({finest->output, AsShared(rows)});
  }

  // Sets with more keys must come first.
  PlanPtr Select(const Exprs& keys, const Exprs& results, const Config& config) {
    ColumnSet wanted;
    for (const ExprPtr& key : keys) AddColumns(key, wanted);
    for (size_t call = 0; call < calls().size(); ++call) wanted.insert(ResultOf(call).id);
    Level level = *std::find_if(levels_.rbegin(), levels_.rend(), [&](const Level& finer) {
      return std::ranges::includes(SetOf(finer.columns), wanted);
    });
    if (level.columns.size() > wanted.size())
      level = levels_.emplace_back(Coarser(level, wanted, config));
    const PlanPtr use = WithNewIds(level.rows);
    const Substitution columns = Defining(level.columns, ExprsOf(use->output));
    Exprs exprs = Concat(keys, results);
    for (ExprPtr& expr : exprs) expr = Substitute(expr, columns);
    return Projected(use, exprs);
  }

 private:
  struct Level {
    // The outputs of the finest for which those of `rows` stand.
    Attributes columns;
    PlanPtr rows;
  };

  static PlanPtr Projected(const PlanPtr& input, const Exprs& exprs) {
    Attributes output;
    for (const ExprPtr& expr : exprs) output.push_back(NewAttributeFor(expr));
    return MakePlan(node::Project{exprs}, {input}, output);
  }

  const std::vector<AggregateCall>& calls() const { return finest_->As<node::Aggregate>()->calls; }
  const Attribute& ResultOf(size_t call) const {
    return finest_->output[finest_->output.size() - calls().size() + call];
  }

  Level Coarser(const Level& finer, const ColumnSet& wanted, const Config& config) const {
    const PlanPtr use = WithNewIds(finer.rows);
    const size_t key_count = finer.columns.size() - calls().size();
    AggregateBuilder builder;
    Attributes columns;
    Exprs exprs;
    for (size_t i = 0; i < finer.columns.size(); ++i) {
      if (!wanted.contains(finer.columns[i].id)) continue;
      const ExprPtr column = use->output[i].AsExpr();
      columns.push_back(finer.columns[i]);
      exprs.push_back(i < key_count ? builder.Key(column)
                                    : Recombine(calls()[i - key_count], column, builder, config));
    }
    // Even the grand total has no row if the input has none.
    if (wanted.size() == calls().size()) builder.Key(MakeBoolean(true));
    return {columns, AsShared(Projected(builder.Over(use), exprs))};
  }

  PlanPtr finest_;
  std::vector<Level> levels_;
};

}  // namespace

std::optional<PlanPtr> CascadeGroupingSets(const Plan& plan, const node::Aggregate& aggregate,
                                           const Plan& expand, Estimator& estimator,
                                           const Config& config, const Pass& lower) {
  AggregateBuilder builder;
  std::vector<Exprs> sets;
  for (const Exprs& projection : expand.As<node::Expand>()->projections) {
    const Substitution definitions = Defining(expand.output, projection);
    for (ExprPtr& key : sets.emplace_back(aggregate.keys)) {
      key = Substitute(key, definitions);
      if (!IsLiteral(key)) key = builder.Key(key);
    }
  }
  Exprs results;
  for (const AggregateCall& call : aggregate.calls) {
    results.push_back(
        FromParts(call, [&](const AggregateCall& part) { return builder.Call(part); }, config));
  }
  const auto count_keys = [](const Exprs& set) {
    ColumnSet keys;
    for (const ExprPtr& key : set) AddColumns(key, keys);
    return keys.size();
  };
  std::ranges::stable_sort(sets, std::greater(), count_keys);
  const PlanPtr finest = builder.Over(expand.inputs[0]);
  if (sets.size() > kMostSets || !AreApart(sets) ||
      count_keys(sets[0]) < finest->As<node::Aggregate>()->keys.size() ||
      estimator.Of(finest).rows < kLeastGroups) {
    return std::nullopt;
  }
  Cascade cascade(finest, lower(finest));
  std::vector<PlanPtr> parts;
  parts.reserve(sets.size());
  for (const Exprs& keys : sets) parts.push_back(cascade.Select(keys, results, config));
  Attributes output = plan.output;
  for (Attribute& column : output) column.id = NewColumnId();
  return MakePlan(node::Project{ExprsOf(output)}, {MakePlan(node::Union{}, parts, output)},
                  plan.output);
}

}  // namespace minispark::sql
