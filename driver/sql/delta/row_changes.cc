#include "driver/sql/delta/row_changes.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/analyzer/scope.h"
#include "driver/sql/delta/assignments.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/file_facts.h"
#include "driver/sql/delta/steady_rows.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/rewrite.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/functions/query_clock.h"

namespace minispark::sql::delta {
namespace {

namespace rel = ast::rel;
using When = ast::RowChange::When;
using Action = ast::RowChange::Action;

// True for a row of the table that has a partner in the source, and else NULL.
constexpr char kMatched[] = "$matched";

// Each row has a file, the clause, a number of rows, and the most partners of any of those.
constexpr char kCountRows[] = R"(
    SELECT `$file`, `$clause`, count(*), 1L FROM changes
    WHERE `$matched` OR `$clause` IS NOT NULL GROUP BY 1, 2)";
constexpr char kCountPartners[] = R"(
    SELECT file, clause, count(*), max(partners) FROM (
      SELECT `$file` AS file, min(`$clause`) AS clause, count(*) AS partners FROM changes
      WHERE `$matched` OR `$clause` IS NOT NULL GROUP BY `$file`, `$row`)
    GROUP BY 1, 2)";

ast::RelationPtr Use(const AnalyzedPtr& analyzed) { return ast::Make(rel::Resolved{analyzed}); }

ast::ExprPtr Own(const std::string& name) { return ast::Column({name}); }
ast::ExprPtr Number(const Value& value) { return ast::Literal(TypeId::kInt, value); }

ast::RelationPtr With(const ast::RelationPtr& rows, const std::string& name, ast::ExprPtr value) {
  return ast::Make(rel::WithColumns{{ast::Alias(std::move(value), name)}}, {rows});
}

void CheckOrder(const std::vector<ast::RowChange>& clauses) {
  constexpr std::array kNames = {"MATCHED", "NOT_MATCHED", "NOT_MATCHED_BY_SOURCE"};
  std::set<When> exhausted;
  for (const ast::RowChange& clause : clauses) {
    if (exhausted.contains(clause.when)) {
      throw SqlError(absl::StrFormat("NON_LAST_%s_CLAUSE_OMIT_CONDITION",
                                     kNames.at(static_cast<size_t>(clause.when))),
                     "Of several clauses of one kind, only the last may lack a condition.");
    }
    if (clause.assigns_all && clause.when == When::kNotMatchedBySource) {
      throw SqlError("PARSE_SYNTAX_ERROR", "A row that no source matches has no values for *.");
    }
    if (clause.condition == nullptr) exhausted.insert(clause.when);
  }
}

// What a statement does to one file.
struct FileChange {
  int64_t updated = 0;
  int64_t deleted = 0;
  bool has_rivals = false;
};

// A first query finds the files in which rows change. A second reads those again, and writes their
// rows as they become. A third writes the rows that a MERGE inserts.
class Changer {
 public:
  Changer(Transaction& transaction, RowChanges changes)
      : transaction_(transaction),
        session_(transaction.session()),
        config_(session_.config()),
        changes_(std::move(changes)),
        steady_(transaction) {
    transaction_.base();
    CheckOrder(changes_.clauses);
    if (changes_.source != nullptr) source_ = Analyze(changes_.source);
    if (changes_.evolves) EvolveSchema(transaction_, changes_, *source_);
    if (changes_.qualifier.empty()) changes_.qualifier = {"$table"};
    NarrowStars();
    assignments_.emplace(schema(), changes_, source_, *config_);
    // Mistakes show before anything runs.
    CheckNames();
    Rewritten({});
    if (Has(When::kNotMatched)) Inserted({});
    FixInputs();
  }

  ChangedRows Run() {
    const FileList& files = transaction_.base().files;
    ChangedRows counts;
    FileList matched;
    FileList rewritten;
    FactReader facts({});
    for (const auto& [place, change] : Probe(files)) {
      const FilePtr& file = matched.emplace_back(files[place]);
      transaction_.DependOn(file);
      if (change.has_rivals) {
        throw SqlError("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
                       "Several rows of the source match one row of the table, so it is unclear "
                       "what becomes of that. Remove the duplicates from the source.");
      }
      if (change.updated + change.deleted == 0) continue;
      counts.updated += change.updated;
      counts.deleted += change.deleted;
      transaction_.Remove(file);
      facts.Load(*file);
      if (facts.Rows() != change.deleted) rewritten.push_back(file);
    }
    const auto write = [&](const PlanPtr& rows) {
      return transaction_.Write(Gathered(rows, matched));
    };
    if (!rewritten.empty()) counts.copied = write(Rewritten(rewritten)) - counts.updated;
    if (Has(When::kNotMatched)) counts.inserted = write(Inserted(matched));
    return counts;
  }

  // By their places: the files with a row that changes, or that has a partner.
  std::map<size_t, FileChange> Probe(const FileList& files) const {
    const bool rewrites = Has(When::kMatched) || Has(When::kNotMatchedBySource);
    const char* count = source_ != nullptr && rewrites ? kCountPartners : kCountRows;
    const ast::RelationPtr query =
        ast::Make(rel::With{{"changes"}},
                  {Use(Analyze(Judged(files, /*keeps_all=*/false))), ParseStatement(count).query});
    std::map<size_t, FileChange> found;
    for (const Batch& batch :
         session_.Prepare(Analyze(query)->plan, transaction_.where())->Collect()) {
      for (int row = 0; row < batch.rows; ++row) {
        FileChange& change = found[batch.columns[0].At<int32_t>(row)];
        change.has_rivals |= batch.columns[3].At<int64_t>(row) > 1 && !DeletesAllMatches();
        if (batch.columns[1].IsNull(row)) continue;
        const Action action = changes_.clauses[batch.columns[1].At<int32_t>(row)].action;
        (action == Action::kDelete ? change.deleted : change.updated) +=
            batch.columns[2].At<int64_t>(row);
      }
    }
    return found;
  }

 private:
  const Schema& schema() const { return transaction_.table().schema; }
  AnalyzedPtr Analyze(const ast::RelationPtr& relation) const {
    return session_.relations().Analyze(relation);
  }

  bool Has(When when) const {
    return std::ranges::count(changes_.clauses, when, &ast::RowChange::when) > 0;
  }

  // It then makes no difference which partner counts.
  bool DeletesAllMatches() const {
    const auto first = std::ranges::find(changes_.clauses, When::kMatched, &ast::RowChange::when);
    return first != changes_.clauses.end() && first->action == Action::kDelete && !first->condition;
  }

  // A bare `*`, as in hash(*), would also stand for the columns that are added here.
  void NarrowStars() {
    const auto narrow = [&](When when) {
      return [this, when](ast::Expr& star) {
        if (star.kind != ast::Expr::Kind::kStar || !star.parts.empty() || star.source) return;
        if (when == When::kNotMatchedBySource) star.parts = changes_.qualifier;
        if (when == When::kNotMatched) star.source = source_;
        if (when != When::kMatched) return;
        star.position.Fail("AMBIGUOUS_REFERENCE",
                           "Put the name or alias of the table or the source before `*`.");
      };
    };
    changes_.condition = ast::Rewritten(changes_.condition, narrow(When::kMatched));
    for (ast::RowChange& clause : changes_.clauses) ast::Rewrite(clause, narrow(clause.when));
  }

  // The columns that a clause of this kind may name.
  ast::RelationPtr SeenBy(When when) const {
    if (when == When::kNotMatched) return Use(source_);
    const ast::RelationPtr target = ast::Make(
        rel::Select{{ast::Make({.kind = ast::Expr::Kind::kStar, .parts = changes_.qualifier})}},
        {Use(Target({}))});
    return when == When::kMatched ? ast::Make(rel::Join{}, {target, Use(source_)}) : target;
  }

  void ForEachCondition(const std::function<void(const ast::Expr&, const PlanPtr&)>& use) const {
    const auto analyze = [&](const ast::ExprPtr& condition, When when) {
      if (condition == nullptr) return;
      use(*condition, Analyze(ast::Make(rel::Filter{condition}, {SeenBy(when)}))->plan);
    };
    analyze(changes_.condition, When::kMatched);
    for (const ast::RowChange& clause : changes_.clauses) analyze(clause.condition, clause.when);
  }

  // So that no message speaks of the columns that are added here.
  void CheckNames() const {
    ForEachCondition([](const ast::Expr&, const PlanPtr&) {});
    for (const ast::RowChange& clause : changes_.clauses) {
      if (clause.values.empty()) continue;
      Analyze(ast::Make(rel::Select{clause.values}, {SeenBy(clause.when)}));
    }
  }

  // The source and the conditions are evaluated once for each query, and all must agree.
  void FixInputs() {
    if (source_ != nullptr) source_ = steady_.Of(source_);
    bool is_correlated = false;
    const auto fix = [&](ast::Expr& expr) {
      if (expr.kind != ast::Expr::Kind::kSubquery) return;
      AnalyzedPtr query;
      try {
        query = Analyze(expr.query);
      } catch (const SqlError&) {
        // It has no rows of its own.
        is_correlated = true;
        return;
      }
      if (const AnalyzedPtr fixed = steady_.Of(query); fixed != query) expr.query = Use(fixed);
    };
    changes_.condition = ast::Rewritten(changes_.condition, fix);
    for (ast::RowChange& clause : changes_.clauses) {
      clause.condition = ast::Rewritten(clause.condition, fix);
    }
    ForEachCondition([&](const ast::Expr& condition, const PlanPtr& plan) {
      if (AnyTree(plan, [](const PlanPtr& tree) { return AnyNode(tree, HasVolatile); })) {
        condition.position.Fail("DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED",
                                "A condition cannot use a function whose result varies.");
      }
      if (is_correlated && MayDiffer(plan, *config_)) {
        condition.position.Fail("DELTA_UNSUPPORTED_SUBQUERY",
                                "With a correlated subquery, a condition cannot have a LIMIT, a "
                                "window, a UDF or an aggregate that depends on the order of rows.");
      }
    });
  }

  AnalyzedPtr Target(const FileList& files) const {
    const AnalyzedPtr scan = FromPlan(ScanWithPlaces(transaction_.table(), files, *config_));
    const auto scope = std::make_shared<Scope>(*scan->scope);
    scope->Qualify(changes_.qualifier);
    // The last two tell the row's place, and are no part of `t.*`.
    scope->columns.rbegin()[0].qualifier = scope->columns.rbegin()[1].qualifier = {};
    return std::make_shared<Analyzed>(Analyzed{scan->plan, scope});
  }

  // Sets kClause by the clauses of one kind, and adds the values that those assign. Where `skipped`
  // is true, kClause is `otherwise`.
  ast::RelationPtr WithClauses(ast::RelationPtr rows, When when, const ast::ExprPtr& skipped,
                               const ast::ExprPtr& otherwise) const {
    ast::Exprs branches = {skipped, otherwise};
    for (size_t place = 0; place < changes_.clauses.size(); ++place) {
      const ast::RowChange& clause = changes_.clauses[place];
      if (clause.when != when) continue;
      if (clause.condition != nullptr) branches.push_back(clause.condition);
      branches.push_back(Number(Value::Integer(place)));
    }
    rows = With(rows, kClause, ast::Call("case", branches));
    rel::WithColumns values;
    for (const Assignment& each : assignments_->all()) {
      if (changes_.clauses[each.clause].when != when) continue;
      const auto applies = ast::Call("=", {Own(kClause), Number(Value::Integer(each.clause))});
      values.columns.push_back(ast::Alias(ast::Call("case", {applies, each.value}), each.name));
    }
    return values.columns.empty() ? rows : ast::Make(std::move(values), {rows});
  }

  // The rows of the files, with kMatched, kClause and the values. Unless it `keeps_all`, rows that
  // are of no concern may be left out.
  ast::RelationPtr Judged(const FileList& files, bool keeps_all) const {
    const AnalyzedPtr target = Target(files);
    const ast::ExprPtr none = Number({});
    const ast::ExprPtr is_matched = ParseExpression("`$matched` IS NOT NULL");
    ast::RelationPtr rows = Use(target);
    if (source_ == nullptr) {
      const ast::ExprPtr& condition = changes_.clauses.at(0).condition;
      if (!keeps_all && condition != nullptr) rows = ast::Make(rel::Filter{condition}, {rows});
      rows = With(rows, kMatched, ast::Literal(TypeId::kBoolean, {}));
      return WithClauses(rows, When::kNotMatchedBySource, is_matched, none);
    }
    const bool is_outer = keeps_all || Has(When::kNotMatchedBySource);
    rows = ast::Make(
        rel::Join{is_outer ? rel::JoinType::kLeft : rel::JoinType::kInner, changes_.condition},
        {rows, With(Use(source_), kMatched, ParseExpression("true"))});
    rows = WithClauses(rows, When::kMatched, ast::Call("not", {is_matched}), none);
    // The other clauses do not see the source's columns.
    rel::Select kept{{Own(kMatched), Own(kClause)}};
    for (const Attribute& column : target->plan->output) {
      kept.items.push_back(ColumnOf(target, column.name));
    }
    for (const Assignment& each : assignments_->all()) {
      if (changes_.clauses[each.clause].when == When::kMatched)
        kept.items.push_back(Own(each.name));
    }
    return WithClauses(ast::Make(std::move(kept), {rows}), When::kNotMatchedBySource, is_matched,
                       Own(kClause));
  }

  PlanPtr Applied(const ast::RelationPtr& rows, Action action) const {
    return assignments_->Applied(Analyze(rows)->plan, action);
  }

  // A join may deal the rows of each partition to all tasks, which would write a small file each.
  // A few partitions are left so, since they could keep only as many tasks busy.
  PlanPtr Gathered(const PlanPtr& rows, const FileList& matched) const {
    constexpr size_t kFewPartitions = 16;
    std::set<Properties> partitions;
    for (const FilePtr& file : matched) partitions.insert(file->partition_values);
    if (source_ == nullptr || partitions.size() <= kFewPartitions) return rows;
    node::Repartition by_partition;
    for (const std::string& name : transaction_.table().metadata.partition_columns) {
      by_partition.keys.push_back(rows->output[*FindField(schema(), name)].AsExpr());
    }
    return MakePlan(std::move(by_partition), {rows}, rows->output);
  }

  PlanPtr Rewritten(const FileList& files) const {
    ast::RelationPtr rows = Judged(files, /*keeps_all=*/true);
    for (size_t place = 0; place < changes_.clauses.size(); ++place) {
      if (changes_.clauses[place].action != Action::kDelete) continue;
      const auto deletes = ast::Call("<=>", {Own(kClause), Number(Value::Integer(place))});
      rows = ast::Make(rel::Filter{ast::Call("not", {deletes})}, {rows});
    }
    return Applied(rows, Action::kUpdate);
  }

  // `files` are all that have a partner of some row of the source.
  PlanPtr Inserted(const FileList& files) const {
    ast::RelationPtr rows = ast::Make(rel::Join{rel::JoinType::kAnti, changes_.condition},
                                      {Use(source_), Use(Target(files))});
    rows = WithClauses(rows, When::kNotMatched, ParseExpression("false"), Number({}));
    return Applied(ast::Make(rel::Filter{ast::Call("isnotnull", {Own(kClause)})}, {rows}),
                   Action::kInsert);
  }

  Transaction& transaction_;
  SessionState& session_;
  const std::shared_ptr<const Config> config_;
  RowChanges changes_;
  const QueryClock clock_;
  SteadyRows steady_;
  AnalyzedPtr source_;
  std::optional<Assignments> assignments_;
};

}  // namespace

ChangedRows ChangeRows(Transaction& transaction, RowChanges changes) {
  const auto changer = std::make_shared<Changer>(transaction, std::move(changes));
  transaction.DependOnNew(
      [changer](const FileList& files) { return !changer->Probe(files).empty(); });
  return changer->Run();
}

}  // namespace minispark::sql::delta
