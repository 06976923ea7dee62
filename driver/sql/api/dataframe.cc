#include "driver/sql/api/dataframe.h"

#include <cstdio>

#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/api/result_text.h"
#include "driver/sql/api/session_state.h"
#include "driver/sql/catalog/origins.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/parser/parser.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
inline namespace api {
namespace {

namespace rel = ast::rel;
using SetKind = rel::SetOperation::Kind;

Batch BatchOf(const node::Values& values, const Attributes& columns) {
  Batch batch{.rows = static_cast<int>(values.rows.size())};
  for (size_t place = 0; place < columns.size(); ++place) {
    VectorBuilder column(columns[place].type);
    for (const Row& row : values.rows) column.Append(row[place]);
    batch.columns.push_back(column.Finish());
  }
  return batch;
}

rel::JoinType TypeOf(JoinKind kind) {
  static_assert(static_cast<int>(JoinKind::kAnti) == static_cast<int>(rel::JoinType::kAnti));
  return static_cast<rel::JoinType>(kind);
}

void PrintLine(const std::string& text) { std::puts(text.c_str()); }

}  // namespace

struct DataFrame::State {
  const std::shared_ptr<SessionState> session;
  const AnalyzedPtr analyzed;

  std::mutex mutex;
  std::shared_ptr<CachedTable> cache;
  // A scan of the cache, with the same columns.
  AnalyzedPtr cached;
  // What `ExplainString` gives after a run.
  std::string final_plan;
};

DataFrame::DataFrame(std::shared_ptr<SessionState> session, AnalyzedPtr analyzed)
    : state_(new State{std::move(session), std::move(analyzed)}) {}

DataFrame::DataFrame(const std::shared_ptr<SessionState>& session, const ast::RelationPtr& relation)
    : DataFrame(session, session->relations().Analyze(relation)) {}

const std::shared_ptr<SessionState>& DataFrame::session() const { return state_->session; }

AnalyzedPtr DataFrame::Current() const {
  const std::lock_guard lock(state_->mutex);
  return state_->cached == nullptr ? state_->analyzed : state_->cached;
}

ast::RelationPtr DataFrame::relation() const { return ast::Make(rel::Resolved{Current()}); }

template <class Node>
DataFrame DataFrame::Then(Node node) const {
  return {session(), ast::Make(std::move(node), {relation()})};
}

template <class Node>
DataFrame DataFrame::Then(Node node, const DataFrame& other) const {
  return {session(), ast::Make(std::move(node), {relation(), other.relation()})};
}

Column DataFrame::operator[](const std::string& name) const {
  ast::Expr column = *ParseColumnName(name);
  column.source = Current();
  return Column(ast::Make(std::move(column)));
}

DataFrame DataFrame::SelectAll(const Columns& items) const {
  return Then(rel::Select{.items = items.exprs()});
}

DataFrame DataFrame::Filter(const Column& condition) const {
  return Then(rel::Filter{condition.expr()});
}

DataFrame DataFrame::WithColumn(const std::string& name, const Column& value) const {
  return Then(rel::WithColumns{{value.As(name).expr()}});
}

DataFrame DataFrame::WithColumnRenamed(const std::string& old_name,
                                       const std::string& new_name) const {
  return Then(rel::Rename{{std::pair(old_name, new_name)}});
}

DataFrame DataFrame::DropAll(const Columns& items) const {
  rel::Drop drop;
  for (const ast::ExprPtr& item : items.exprs()) {
    // A bare name drops every column that has it.
    if (item->kind == ast::Expr::Kind::kColumn && item->parts.size() == 1 && !item->source) {
      drop.names.push_back(item->parts[0]);
    } else {
      drop.columns.push_back(item);
    }
  }
  return Then(std::move(drop));
}

DataFrame DataFrame::ToDF(const Names& names) const { return Then(rel::Alias{.columns = names}); }
DataFrame DataFrame::As(const std::string& alias) const { return Then(rel::Alias{alias}); }

DataFrame DataFrame::Join(const DataFrame& right, const Column& condition, JoinKind kind) const {
  return Then(rel::Join{TypeOf(kind), condition.expr()}, right);
}

DataFrame DataFrame::Join(const DataFrame& right, const Names& columns, JoinKind kind) const {
  return Then(rel::Join{.type = TypeOf(kind), .using_columns = columns}, right);
}

DataFrame DataFrame::Unpivot(const Names& ids, const Names& values, const std::string& name_column,
                             const std::string& value_column) const {
  rel::Unpivot unpivot{
      .ids = Columns::Of(ids).exprs(), .label_name = name_column, .value_names = {value_column}};
  for (const std::string& value : values) unpivot.groups.push_back({{Col(value).expr()}});
  return Then(std::move(unpivot));
}

DataFrame DataFrame::Sorted(const Columns& keys, bool global) const {
  return Then(rel::Sort{keys.exprs(), global});
}

DataFrame DataFrame::Limit(int rows) const { return Then(rel::Limit{Lit(rows).expr()}); }
DataFrame DataFrame::Offset(int rows) const { return Then(rel::Limit{nullptr, Lit(rows).expr()}); }

DataFrame DataFrame::DropDuplicates(const Names& columns) const {
  return Then(rel::Deduplicate{columns});
}

DataFrame DataFrame::Sample(double fraction, std::optional<int64_t> seed) const {
  return Then(rel::Sample{fraction, seed});
}

DataFrame DataFrame::Union(const DataFrame& other) const {
  return Then(rel::SetOperation{SetKind::kUnion, /*all=*/true}, other);
}

DataFrame DataFrame::UnionByName(const DataFrame& other, bool allow_missing_columns) const {
  return Then(
      rel::SetOperation{
          .all = true, .by_name = true, .allow_missing_columns = allow_missing_columns},
      other);
}

DataFrame DataFrame::Intersect(const DataFrame& other) const {
  return Then(rel::SetOperation{SetKind::kIntersect}, other);
}

DataFrame DataFrame::IntersectAll(const DataFrame& other) const {
  return Then(rel::SetOperation{SetKind::kIntersect, /*all=*/true}, other);
}

DataFrame DataFrame::Except(const DataFrame& other) const {
  return Then(rel::SetOperation{SetKind::kExcept}, other);
}

DataFrame DataFrame::ExceptAll(const DataFrame& other) const {
  return Then(rel::SetOperation{SetKind::kExcept, /*all=*/true}, other);
}

DataFrame DataFrame::Hint(const std::string& name) const { return Then(rel::Hint{name}); }

DataFrame DataFrame::Repartitioned(int partitions, const Columns& keys, bool shuffles) const {
  internal::CheckPartitions(partitions, shuffles ? "Repartition" : "Coalesce");
  return Then(rel::Repartition{keys.exprs(), partitions, shuffles});
}

DataFrame DataFrame::Persist(StorageLevel level) const {
  const std::lock_guard lock(state_->mutex);
  if (state_->cache != nullptr) return *this;
  const AnalyzedPtr query = Renewed(state_->analyzed, *session());
  state_->cache = session()->Cache(query->plan, level);
  state_->cached = ReadingFrom(state_->cache, *query);
  state_->final_plan.clear();
  return *this;
}

DataFrame DataFrame::Unpersist() const {
  const std::lock_guard lock(state_->mutex);
  if (state_->cache != nullptr) std::exchange(state_->cache, nullptr)->Unpersist();
  state_->cached = nullptr;
  state_->final_plan.clear();
  return *this;
}

void DataFrame::CreateOrReplaceTempView(const std::string& name) const {
  RunCommand({.kind = ast::Statement::Kind::kCreateView,
              .name = ParseColumnName(name)->parts,
              .query = relation(),
              .replace = true,
              .temporary = true},
             *session(), Where::current());
}

Writer DataFrame::Write() const { return Writer(*this); }

Schema DataFrame::Schema() const { return SchemaOf(state_->analyzed->plan->output); }

Names DataFrame::ColumnNames() const {
  Names names;
  for (const Attribute& column : state_->analyzed->plan->output) names.push_back(column.name);
  return names;
}

DataFrame DataFrame::StoredAs(const sql::Schema& schema) const {
  const PlanPtr plan = Current()->plan;
  if (schema.size() != plan->output.size()) {
    throw SqlError("UNSUPPORTED_DESERIALIZER.FIELD_NUMBER_MISMATCH",
                   "The C++ row has " + std::to_string(schema.size()) +
                       " fields, but the DataFrame is " + Type::Struct(Schema()).ToString() + ".");
  }
  node::Project values;
  Attributes output;
  bool converts = false;
  for (const Attribute& column : plan->output) {
    const Type& type = schema[output.size()].type;
    converts |= column.type != type;
    values.exprs.push_back(
        ResolveCast(column.AsExpr(), type, *session()->config(), CastMode::kStore));
    output.push_back(Attribute::New(column.name, type));
  }
  if (!converts) return *this;
  return {session(), FromPlan(MakePlan(std::move(values), {plan}, std::move(output)))};
}

internal::NodePtr DataFrame::ToNode(int kernel, Where where) const {
  return NodeAfter(session()->Prepare(Renewed(Current()->plan, *session()), where), kernel, "ToRdd", where);
}

std::vector<Batch> DataFrame::CollectBatches(Where where) const {
  const PlanPtr plan = Current()->plan;
  if (const auto* values = plan->As<node::Values>()) return {BatchOf(*values, plan->output)};
  const std::shared_ptr<Query> query = session()->Prepare(Renewed(plan, *session()), where);
  std::vector<Batch> batches = query->Collect();
  std::string final_plan = query->Explain();
  const std::lock_guard lock(state_->mutex);
  state_->final_plan = std::move(final_plan);
  return batches;
}

std::vector<Row> DataFrame::Collect(Where where) const {
  std::vector<Row> rows;
  for (const Batch& batch : CollectBatches(where)) {
    for (int index = 0; index < batch.rows; ++index) {
      Row& row = rows.emplace_back();
      for (const Vector& column : batch.columns) row.push_back(column.ValueAt(index));
    }
  }
  return rows;
}

int64_t DataFrame::Count(Where where) const {
  return static_cast<int64_t>(GroupBy().Count().Collect(where).at(0).at(0).integer());
}

std::string DataFrame::ShowString(int rows, int truncate, Where where) const {
  rows = std::clamp(rows, 0, std::numeric_limits<int>::max() - 1);
  const Result result{Schema(), Limit(rows + 1).CollectBatches(where), session()->time_zone()};
  return FormatTable(result, rows, truncate);
}

void DataFrame::Show(int rows, int truncate, Where where) const {
  PrintLine(ShowString(rows, truncate, where));
}

std::string DataFrame::ExplainString() const {
  const PlanPtr plan = Current()->plan;
  if (const std::lock_guard lock(state_->mutex); !state_->final_plan.empty()) {
    return state_->final_plan;
  }
  return session()->Prepare(plan, Where::current())->Explain();
}

void DataFrame::Explain() const { PrintLine(Printable(ExplainString())); }

GroupedData GroupedData::Pivot(const Column& column, const std::vector<Column>& values) const {
  const int most = std::min<int>(input_.session()->config()->Number(settings::kMostPivotValues), INT32_MAX - 1);
  if (kind_ != Kind::kPlain || pivot_) ThrowUnsupported("Pivot after Rollup, Cube or Pivot");
  std::vector<Column> all = values;
  if (all.empty()) {
    const DataFrame found = input_.Select(column.As("value")).Distinct().OrderBy("value");
    const Type type = found.Schema().at(0).type;
    for (const Row& row : found.Limit(most + 1).Collect()) {
      all.emplace_back(ast::Literal(type, row[0]));
    }
    if (all.size() > most) {
      throw Error("The pivot column has more than " + std::to_string(most) +
                  " values. List those that you want, or raise spark.sql.pivotMaxValues.");
    }
  }
  GroupedData pivoted = *this;
  pivoted.pivot_ = column;
  pivoted.pivot_values_ = Columns::Of(all);
  return pivoted;
}

DataFrame GroupedData::Aggregate(const Columns& aggregates) const {
  const auto over_input = [&](ast::Relation::Node node) {
    return DataFrame(input_.session(), ast::Make(std::move(node), {input_.relation()}));
  };
  if (pivot_) {
    return over_input(
        rel::Pivot{keys_.exprs(), pivot_->expr(), pivot_values_.exprs(), aggregates.exprs()});
  }
  using enum rel::Grouping::Kind;
  rel::Grouping grouping{kind_ == Kind::kPlain ? kPlain : kind_ == Kind::kCube ? kCube : kRollup};
  for (const ast::ExprPtr& key : keys_.exprs()) {
    grouping.keys.push_back(key->kind == ast::Expr::Kind::kAlias ? key->args[0] : key);
  }
  ast::Exprs items = keys_.exprs();
  items.insert(items.end(), aggregates.exprs().begin(), aggregates.exprs().end());
  return over_input(rel::Select{.items = std::move(items), .group_by = std::move(grouping)});
}

}  // namespace api
}  // namespace minispark::sql
