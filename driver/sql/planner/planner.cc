#include "driver/sql/planner/planner.h"

#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "common/units.h"
#include "driver/api/rdd_narrow.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/planner/small_plans.h"
#include "driver/sql/table.h"
#include "driver/sql/tables/rdd_tables.h"
#include "executor/sql/display.h"
#include "executor/sql/operators/aggregate.h"
#include "executor/sql/operators/expand.h"
#include "executor/sql/operators/generate.h"
#include "executor/sql/operators/rank_filter.h"
#include "executor/sql/operators/sort.h"
#include "executor/sql/operators/window.h"

namespace minispark::sql {
namespace {

// Above this, the first rows of a sort are not worth keeping in memory.
constexpr int64_t kMostTopRows = 20'000;
// Of shuffled states for one task, so that its table stays near the processor's cache.
constexpr uint64_t kFinalAggregateBytes = 2 * kMiB;
// A sort of less is quicker in one task than in two stages.
constexpr int64_t kSmallSortBytes = kMiB;

std::string Words(const ExprPtr& expr) { return Display(*expr); }
std::string Words(const AggregateCall& call) { return Display(call); }
std::string Words(const WindowCall& call) { return Display(call.call); }
std::string Words(const Attribute& column) { return column.name; }
std::string Words(const SortKey& key) {
  return Display(*key.expr) + (key.order.descending ? " DESC" : "");
}
template <class T>
std::string Words(const std::vector<T>& items) {
  std::vector<std::string> words;
  words.reserve(items.size());
  for (const T& item : items) words.push_back(Words(item));
  return "[" + Joined(words, ", ") + "]";
}

bool IsTheColumn(const ExprPtr& expr, const Attribute& column) {
  return IsColumn(expr) && expr->id == column.id;
}

// The filters on those outputs that are plain columns of the input, as filters on the input.
RuntimeFilters Through(const RuntimeFilters& filters, const Attributes& output,
                       const Exprs& exprs) {
  RuntimeFilters below;
  for (const RuntimeFilter& filter : filters) {
    const size_t place = std::ranges::find(output, filter.column, &Attribute::id) - output.begin();
    if (place < exprs.size() && IsColumn(exprs[place]))
      below.emplace_back(filter).column = exprs[place]->id;
  }
  return below;
}

// The same for a stream's `grouped_by`, upwards. It is empty unless all of them come through.
std::vector<ColumnId> Above(const std::vector<ColumnId>& ids, const Attributes& output,
                            const Exprs& exprs) {
  std::vector<ColumnId> above;
  for (const ColumnId id : ids) {
    const auto same = std::ranges::find_if(
        exprs, [&](const ExprPtr& expr) { return IsColumn(expr) && expr->id == id; });
    if (same == exprs.end()) return {};
    above.push_back(output[same - exprs.begin()].id);
  }
  return above;
}

bool IsGroupedBy(const Stream& stream, const Exprs& keys) {
  return stream.partitions() == 1 ||
         !Above(stream.grouped_by, Attributes(keys.size()), keys).empty();
}

}  // namespace

template <class Node>
Node Planner::Bound(Node node, const Stream& input) {
  Plan::Node any = std::move(node);
  ForEachExpr(any,
              [&, columns = IdsOf(input.columns)](ExprPtr& expr) { expr = Bind(expr, columns); });
  return std::get<Node>(std::move(any));
}

ExprPtr Planner::Bind(const ExprPtr& expr, const std::vector<ColumnId>& columns) {
  return BindToPlaces(Rewrite(expr,
                              [&](const ExprPtr& part) {
                                return part->plan == nullptr ? part : RunSubquery(*part);
                              }),
                      columns);
}

ExprPtr Planner::RunSubquery(const Expr& subquery) {
  if (!subquery_values_.contains(subquery.plan)) {
    const bool was_single_task = std::exchange(is_single_task_, false);
    const Stream stream = Build(MakePlan(node::Limit{2}, subquery.plan));
    is_single_task_ = was_single_task;
    subqueries_.push_back(stream.step);
    BatchBuilder rows;
    for (const Batch& batch : stages_.is_dry() ? std::vector<Batch>() : stages_.Collect(stream))
      rows.Append(batch);
    if (rows.rows() > 1)
      throw SqlError("SCALAR_SUBQUERY_TOO_MANY_ROWS",
                     "A subquery that is used as a value gave more than one row.");
    subquery_values_[subquery.plan] =
        rows.rows() == 0 ? Value() : rows.Finish().columns[0].ValueAt(0);
  }
  return MakeLiteral(subquery.type, subquery_values_[subquery.plan]);
}

Stream Planner::Build(const PlanPtr& plan, const RuntimeFilters& filters) {
  return BuildSome(plan, plan->output, filters);
}

Stream Planner::BuildSome(const PlanPtr& plan, const Attributes& kept,
                          const RuntimeFilters& filters) {
  return std::visit(
      [&]<class Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, node::Scan>) {
          return Scan(*plan, nullptr, kept, filters);
        } else if constexpr (std::is_same_v<Node, node::Join>) {
          return PlanJoin(*this, *plan, kept, filters);
        } else if constexpr (std::is_same_v<Node, node::Filter>) {
          const PlanPtr& input = plan->inputs[0];
          if (input->As<node::Scan>() != nullptr)
            return Scan(*input, node.condition, kept, filters);
          return Filter(Build(input, filters), node.condition, kept);
        } else if constexpr (std::is_same_v<Node, node::Generate>) {
          // Above all, the collection is not repeated for each of its elements.
          Plan narrow = *plan;
          std::erase_if(narrow.output, [&](const Attribute& column) {
            return std::ranges::count(plan->inputs[0]->output, column.id, &Attribute::id) >
                   std::ranges::count(kept, column.id, &Attribute::id);
          });
          return Build(narrow, node, filters);
        } else {
          return Build(*plan, node, filters);
        }
      },
      plan->node);
}

Stream Planner::InputToShuffle(const Plan& plan, const RuntimeFilters& filters) {
  if (is_single_task_) return Coalesce(Build(plan.inputs[0], filters), 1);
  const auto rows = static_cast<double>(stages_.config().Number(settings::kSingleTaskRows));
  if (!stages_.adapts() || !IsSmall(plan, rows)) return Build(plan.inputs[0], filters);
  is_single_task_ = true;
  Stream stream = InputToShuffle(plan, filters);
  is_single_task_ = false;
  return stream;
}

Stream Planner::Coalesce(Stream input, int partitions) {
  if (input.partitions() == 1 && partitions == 1) return input;
  input.node = internal::CoalesceNode(
      input.node, partitions, internal::kKernelId<internal::ConcatKernel<Batch>>, stages_.where());
  input.step = std::make_shared<Step>(
      Step{"Coalesce", "to " + std::to_string(input.partitions()), -1, false, {input.step}});
  return input;
}

Stream Planner::Scan(const Plan& scan, const ExprPtr& condition, const Attributes& kept,
                     const RuntimeFilters& filters) {
  const auto& [table, places] = *scan.As<node::Scan>();
  if (condition != nullptr && (!table->applies_filters() || IsVolatile(*condition))) {
    return Filter(Scan(scan, nullptr, scan.output, filters), condition, kept);
  }
  std::vector<ColumnId> ids(table->schema().size(), -1);
  for (size_t i = 0; i < places.size(); ++i) ids[places[i]] = scan.output[i].id;
  ScanRequest request{stages_.runtime(), stages_.config(), stages_.NewTag(), stages_.where()};
  request.dry = stages_.is_dry();
  for (const Attribute& column : kept)
    request.columns.push_back(BindToPlaces(column.AsExpr(), ids)->id);
  for (const ExprPtr& conjunct : ConjunctsOf(condition))
    request.filters.push_back(Bind(conjunct, ids));
  std::string detail = table->Describe() + " " + Words(kept);
  if (condition != nullptr) detail += " where " + Words(condition);
  for (const auto& [column, source, key, is_repeatable] : filters) {
    const size_t place = std::ranges::find(ids, column) - ids.begin();
    if (place == ids.size() || !table->applies_filters()) continue;
    request.key_filters.push_back(
        {static_cast<int>(place), static_cast<int>(request.shuffles.size()),
         Stream{.columns = source.columns}.PlacesOf(source.keys)[key], source.summary->rows,
         is_repeatable ? source.summary->keys[key].bounds : std::nullopt});
    request.shuffles.push_back(source.writer);
    detail += ", runtime filter on " + table->schema()[place].name;
  }
  // Spark's users look for this name to see that a cache is used.
  const char* name =
      dynamic_cast<const CachedTable*>(&*table) != nullptr ? "InMemoryTableScan" : "Scan";
  return {table->Scan(request), kept,
          std::make_shared<Step>(Step{name, detail, request.tag.index})};
}

Stream Planner::Filter(const Stream& input, const ExprPtr& condition, const Attributes& kept) {
  Stream stream = stages_.Add<FilterOperator>({"Filter", Words(condition), {input}, kept},
                                              Bind(condition, IdsOf(input.columns)),
                                              input.PlacesOf(IdsOf(kept)));
  stream.grouped_by = input.grouped_by;
  return stream;
}

Stream Planner::Project(const Stream& input, const Exprs& exprs, const Attributes& output) {
  Stream stream = std::ranges::equal(exprs, input.columns, IsTheColumn)
                      ? input
                      : stages_.Add<ProjectOperator>({"Project", Words(exprs), {input}},
                                                     Bound(node::Project{exprs}, input).exprs);
  stream.columns = output;
  stream.grouped_by = Above(input.grouped_by, output, exprs);
  return stream;
}

std::vector<ColumnId> Planner::AddColumns(Stream& stream, const Exprs& exprs) {
  Exprs all = ExprsOf(stream.columns);
  Attributes output = stream.columns;
  std::vector<ColumnId> ids;
  for (const ExprPtr& expr : exprs) {
    if (!IsColumn(expr)) all.push_back(expr);
    ids.push_back(IsColumn(expr) ? expr->id
                                 : output.emplace_back(Attribute::New(Words(expr), expr->type)).id);
  }
  stream = Project(stream, all, output);
  return ids;
}

Stream Planner::Build(const Plan& plan, const node::Values& values,
                      const RuntimeFilters& /*filters*/) {
  BatchBuilder builder(TypesOf(plan.output));
  for (const std::vector<Value>& row : values.rows) {
    for (size_t i = 0; i < row.size(); ++i) builder.column(i).Append(row[i]);
    builder.EndRow();
  }
  return stages_.Add<ValuesOperator>({"Values", Words(plan.output), {}, plan.output},
                                     builder.Finish());
}

Stream Planner::Build(const Plan& plan, const node::Project& project,
                      const RuntimeFilters& filters) {
  const PlanPtr& input = plan.inputs[0];
  Attributes used;
  for (const ExprPtr& expr : project.exprs) {
    for (const ColumnId id : ColumnsOf(*expr)) {
      const auto column = std::ranges::find(input->output, id, &Attribute::id);
      if (column != input->output.end() && std::ranges::count(used, id, &Attribute::id) == 0)
        used.push_back(*column);
    }
  }
  return Project(BuildSome(input, used, Through(filters, plan.output, project.exprs)),
                 project.exprs, plan.output);
}

Stream Planner::Build(const Plan& plan, const node::Aggregate& aggregate,
                      const RuntimeFilters& filters) {
  const Stream input = InputToShuffle(plan, Through(filters, plan.output, aggregate.keys));
  const auto [keys, calls] = Bound(aggregate, input);
  const std::string detail =
      Words(aggregate.calls) + (keys.empty() ? "" : " by " + Words(aggregate.keys));
  const Attributes key_columns(plan.output.begin(), plan.output.begin() + std::ssize(keys));
  const auto add = [&](const char* name, const Stream& from, const Attributes& columns,
                       AggregateSpec::Phase phase) {
    return stages_.Add<AggregateOperator>({name, detail, {from}, columns},
                                          AggregateSpec{phase, keys, calls});
  };
  Stream result;
  if (IsGroupedBy(input, aggregate.keys)) {
    result = add("Aggregate", input, plan.output, AggregateSpec::Phase::kWhole);
  } else {
    // The states follow the keys, and nothing refers to them by id.
    Stream states = add("PartialAggregate", input, key_columns, AggregateSpec::Phase::kPartial);
    const double bytes =
        std::min(EstimateOf(std::make_shared<Plan>(plan)).bytes() * input.partitions(),
                 EstimateOf(plan.inputs[0]).bytes());
    states = keys.empty() ? stages_.InOnePartition(states)
                          : stages_.ReadByKeys(stages_.End(states, IdsOf(key_columns),
                                                           stages_.PartitionsFor(bytes)),
                                               kFinalAggregateBytes);
    result = add("FinalAggregate", states, plan.output, AggregateSpec::Phase::kFinal);
  }
  result.grouped_by = IdsOf(key_columns);
  return result;
}

Stream Planner::Build(const Plan& plan, const node::Union& /*all*/, const RuntimeFilters& filters) {
  Stream stream{.columns = plan.output};
  Step step{"Union"};
  std::vector<internal::NodePtr> nodes;
  for (const PlanPtr& input : plan.inputs) {
    const Stream part = Build(input, Through(filters, plan.output, ExprsOf(input->output)));
    nodes.push_back(part.node);
    step.inputs.push_back(part.step);
    stream.table_bytes += part.table_bytes;
  }
  stream.node = internal::UnionNode(nodes, internal::kKernelId<internal::ConcatKernel<Batch>>,
                                    stages_.where());
  stream.step = std::make_shared<Step>(std::move(step));
  return stream;
}

Stream Planner::Build(const Plan& plan, const node::Expand& expand,
                      const RuntimeFilters& /*filters*/) {
  const Stream input = Build(plan.inputs[0]);
  return stages_.Add<ExpandOperator>(
      {"Expand", Plural(std::ssize(expand.projections), "way"), {input}, plan.output},
      ExpandSpec{Bound(expand, input).projections});
}

Stream Planner::SortEach(const Stream& input, const std::vector<SortKey>& keys) {
  Stream stream = stages_.Add<SortOperator>(
      {"SortEach", Words(keys), {input}, input.columns},
      SortSpec{Bound(node::Sort{keys}, input).keys, TypesOf(input.columns)});
  stream.grouped_by = input.grouped_by;
  return stream;
}

Stream Planner::Build(const Plan& plan, const node::Sort& sort, const RuntimeFilters& filters) {
  Stream input = sort.global ? InputToShuffle(plan, filters) : Build(plan.inputs[0], filters);
  const double bytes = EstimateOf(plan.inputs[0]).bytes();
  if (sort.global && input.partitions() > 1 && bytes < kSmallSortBytes && stages_.adapts()) {
    input = stages_.ReadSpread(stages_.End(input, {}, 1));
  }
  if (!sort.global || input.partitions() == 1) return SortEach(input, sort.keys);
  return stages_.SortAll(input, Bound(sort, input).keys, Words(sort.keys),
                         stages_.PartitionsForSort(input, bytes));
}

Stream Planner::Build(const Plan& plan, const node::Limit& limit,
                      const RuntimeFilters& /*filters*/) {
  const int64_t rows = limit.rows.value_or(INT64_MAX);
  const int64_t needed = std::min(rows, INT64_MAX - limit.offset) + limit.offset;
  const auto add_limit = [&](const Stream& input, int64_t offset, int64_t count) {
    const std::string detail = (count == INT64_MAX ? "all" : std::to_string(count)) +
                               (offset > 0 ? " after " + std::to_string(offset) : "");
    return stages_.Add<LimitOperator>({"Limit", detail, {input}, input.columns}, offset, count);
  };
  const PlanPtr& input = plan.inputs[0];
  if (const auto* project = input->As<node::Project>();
      project != nullptr && input->inputs[0]->As<node::Sort>() != nullptr) {
    return Build(MakePlan(*project, {MakePlan(limit, input->inputs[0])}, plan.output));
  }
  const auto* sort = input->As<node::Sort>();
  if (sort == nullptr || !sort->global || needed == 0 || needed > kMostTopRows) {
    const Stream all = InputToShuffle(plan);
    return add_limit(
        all.partitions() == 1 ? all : stages_.InOnePartition(add_limit(all, 0, needed)),
        limit.offset, rows);
  }
  const auto add_top = [&](const Stream& from) {
    return stages_.Add<TopOperator>(
        {"Top", std::to_string(needed) + " by " + Words(sort->keys), {from}, from.columns},
        SortSpec{Bound(*sort, from).keys}, static_cast<int>(needed));
  };
  Stream top = add_top(InputToShuffle(*input));
  if (top.partitions() > 1) top = add_top(stages_.InOnePartition(top));
  return limit.offset == 0 ? top : add_limit(top, limit.offset, rows);
}

Stream Planner::Build(const Plan& plan, const node::Window& window,
                      const RuntimeFilters& /*filters*/) {
  Stream input = InputToShuffle(plan);
  const Attributes columns = input.columns;
  const auto drop_later_ranks = [&] {
    const auto& limit = window.limit;
    if (!limit) return;
    const node::Window bound = Bound(window, input);
    const std::vector<ColumnId> grouped_by = input.grouped_by;
    input = stages_.Add<RankFilterOperator>(
        {"RankFilter", "first " + std::to_string(limit->most_rank), {input}, columns},
        RankFilterSpec{bound.partition_by, bound.order_by, limit->most_rank, limit->is_dense});
    input.grouped_by = grouped_by;
  };
  drop_later_ranks();
  // Many tasks sort runs, and one merges them.
  const bool sorts_all =
      window.partition_by.empty() && !window.order_by.empty() && input.partitions() > 1;
  if (sorts_all) {
    input = stages_.SortAll(input, Bound(window, input).order_by, Words(window.order_by), 1);
  } else if (window.partition_by.empty()) {
    input = stages_.InOnePartition(input);
  } else if (!IsGroupedBy(input, window.partition_by)) {
    const std::vector<ColumnId> keys = AddColumns(input, window.partition_by);
    input = stages_.ReadByKeys(
        stages_.End(input, keys, stages_.PartitionsFor(EstimateOf(plan.inputs[0]).bytes())));
    input = Project(input, ExprsOf(columns), columns);
    // Each task before the shuffle has kept its own first ranks.
    drop_later_ranks();
  }
  std::vector<SortKey> order;
  for (const ExprPtr& key : window.partition_by) order.push_back({key});
  order.insert(order.end(), window.order_by.begin(), window.order_by.end());
  if (!order.empty() && !sorts_all) input = SortEach(input, order);
  const node::Window bound = Bound(window, input);
  Stream stream =
      stages_.Add<WindowOperator>({"Window", Words(window.calls), {input}, plan.output},
                                  WindowSpec{bound.partition_by, bound.order_by, bound.calls});
  stream.grouped_by = input.grouped_by;
  return stream;
}

Stream Planner::Build(const Plan& plan, const node::Generate& generate,
                      const RuntimeFilters& /*filters*/) {
  const Stream input = Build(plan.inputs[0]);
  GenerateSpec spec{Bound(generate, input).collection, generate.with_position, generate.inlines,
                    generate.outer};
  for (int place = 0; place < std::ssize(input.columns); ++place) {
    if (plan.output[spec.kept.size()].id == input.columns[place].id) spec.kept.push_back(place);
  }
  return stages_.Add<GenerateOperator>(
      {"Generate", Words(generate.collection), {input}, plan.output}, spec);
}

Stream Planner::Build(const Plan& plan, const node::Repartition& repartition,
                      const RuntimeFilters& /*filters*/) {
  Stream input = Build(plan.inputs[0]);
  const int partitions =
      repartition.partitions.value_or(stages_.PartitionsFor(EstimateOf(plan.inputs[0]).bytes()));
  if (!repartition.shuffles) return Coalesce(input, partitions);
  if (!repartition.orders.empty()) {
    node::Sort sort;
    for (const SortOrder order : repartition.orders)
      sort.keys.push_back({repartition.keys[sort.keys.size()], order});
    return stages_.SortAll(input, Bound(sort, input).keys, Words(sort.keys),
                           repartition.partitions.value_or(stages_.PartitionsForSort(
                               input, EstimateOf(plan.inputs[0]).bytes())));
  }
  const std::vector<ColumnId> keys = AddColumns(input, repartition.keys);
  const Stream read =
      stages_.ReadByKeys(stages_.End(input, keys, partitions, repartition.by_number),
                         repartition.partitions ? 0 : UINT64_MAX);
  return Project(read, ExprsOf(plan.output), plan.output);
}

Stream Planner::Build(const Plan& plan, const node::Shared& shared,
                      const RuntimeFilters& /*filters*/) {
  if (!shared_.contains(shared.id))
    shared_.emplace(shared.id, stages_.End(Build(plan.inputs[0]), {}, 1));
  const Stream all = stages_.ReadSpread(shared_.at(shared.id));
  Exprs chosen;
  for (const int place : shared.columns) chosen.push_back(all.columns[place].AsExpr());
  return Project(all, chosen, plan.output);
}

}  // namespace minispark::sql
