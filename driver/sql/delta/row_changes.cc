#include "driver/sql/delta/row_changes.h"

#include <algorithm>
#include <list>

#include "common/columnar/sql_error.h"
#include "common/uuid.h"
#include "driver/sql/analyzer/scope.h"
#include "driver/sql/delta/columns.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/delta/file_facts.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/rewrite.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/planner/repeatable.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/python.h"
#include "executor/sql/functions/query_clock.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql::delta {
namespace {

namespace rel = ast::rel;
using When = ast::RowChange::When;
using Action = ast::RowChange::Action;

// True for a row of the table that has a partner in the source, and else NULL.
constexpr char kMatched[] = "$matched";
// The place of the clause that applies to a row, or NULL.
constexpr char kClause[] = "$clause";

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

ast::ExprPtr ColumnOf(const AnalyzedPtr& relation, const std::string& name) {
  return ast::Make({.kind = ast::Expr::Kind::kColumn, .parts = {name}, .source = relation});
}

ast::ExprPtr Own(const std::string& name) { return ast::Column({name}); }
ast::ExprPtr Number(const Value& value) { return ast::Literal(TypeId::kInt, value); }

ast::RelationPtr With(const ast::RelationPtr& rows, const std::string& name, ast::ExprPtr value) {
  return ast::Make(rel::WithColumns{{ast::Alias(std::move(value), name)}}, {rows});
}

// The last of that name.
ExprPtr OutputOf(const PlanPtr& plan, const std::string& name) {
  return std::ranges::find(plan->output.rbegin(), plan->output.rend(), name, &Attribute::name)
      ->AsExpr();
}

bool AnyTree(const PlanPtr& query, const std::function<bool(const PlanPtr&)>& test) {
  bool found = false;
  ForEachTree(query, [&](const PlanPtr& tree) {
    found = found || test(tree);
    return tree;
  });
  return found;
}

bool CallsPython(const Plan& plan) {
  return std::ranges::any_of(ExprsOf(plan),
                             [](const ExprPtr& expr) { return AnyOf(*expr, IsPythonCall); });
}

void RefuseAggregates(const ast::Expr& expr) {
  if (expr.window != nullptr || (expr.kind == ast::Expr::Kind::kCall &&
                                 FindFunction(expr.name) == FunctionKind::kAggregate)) {
    expr.position.Fail("DELTA_AGGREGATION_NOT_SUPPORTED",
                       "A new value cannot come from an aggregate or window function. Put that "
                       "into a subquery or the source of a MERGE.");
  }
  for (const ast::ExprPtr& arg : expr.args) RefuseAggregates(*arg);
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

// The first field of `wanted`, at any depth, that `given` lacks although its fields go by name.
std::optional<std::string> MissingField(const Type& given, const Type& wanted) {
  if (!wanted.is_nested() || given.id() != wanted.id()) return std::nullopt;
  const Schema& parts = given.children();
  const bool by_name =
      wanted.is(TypeId::kStruct) && std::ranges::any_of(parts, [&](const Field& part) {
        return FindField(wanted.children(), part.name).has_value();
      });
  for (int place = 0; place < wanted.children().size(); ++place) {
    const Field& field = wanted.children()[place];
    const std::optional<int> found = by_name ? FindField(parts, field.name) : place;
    if (!found || *found >= parts.size()) return field.name;
    if (auto missing = MissingField(parts[*found].type, field.type)) return missing;
  }
  return std::nullopt;
}

// A value for a column, or for a field within it.
struct Assignment {
  size_t clause = 0;
  // The place of the column, and then that of each field.
  std::vector<int> path;
  ast::ExprPtr value;
  // Of the query's column that has the value.
  std::string name;
};

// What a statement does to one file.
struct FileChange {
  int64_t updated = 0;
  int64_t deleted = 0;
  bool has_rivals = false;
};

// A query's rows in files, so that every use of it sees the same.
class StoredRows {
 public:
  explicit StoredRows(const Log& log)
      : file_system_(log.file_system()), folder_(log.root() + "/stored-rows-" + NewUuid()) {}
  StoredRows(const StoredRows&) = delete;
  StoredRows& operator=(const StoredRows&) = delete;
  ~StoredRows() { file_system_.Remove(folder_).IgnoreError(); }

  AnalyzedPtr Store(const Analyzed& source, SessionState& session, internal::Where where) const {
    Attributes columns;
    for (const Attribute& column : source.plan->output) {
      columns.push_back(Attribute::New("c" + std::to_string(columns.size()), column.type));
    }
    const node::Project renamed{ExprsOf(source.plan->output)};
    session.Write({"parquet", folder_, ExactTimes()}, MakePlan(renamed, {source.plan}, columns),
                  where);
    const FileOptions all = {{"ignoreCorruptFiles", "false"}, {"ignoreMissingFiles", "false"}};
    return ReadingFrom(session.Open({"parquet", {folder_}, all, SchemaOf(columns)}), source);
  }

 private:
  FileSystem& file_system_;
  const std::string folder_;
};

// A first query finds the files in which rows change. A second reads those again, and writes their
// rows as they become. A third writes the rows that a MERGE inserts.
class Changer {
 public:
  Changer(Transaction& transaction, RowChanges changes)
      : transaction_(transaction),
        session_(transaction.session()),
        config_(session_.config()),
        changes_(std::move(changes)) {
    transaction_.base();
    CheckOrder(changes_.clauses);
    if (changes_.source != nullptr) source_ = Analyze(changes_.source);
    if (changes_.evolves) Evolve();
    if (changes_.qualifier.empty()) changes_.qualifier = {"$table"};
    NarrowStars();
    for (size_t clause = 0; clause < changes_.clauses.size(); ++clause) AddAssignments(clause);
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

  // The column and its fields, without a qualifier.
  ast::Name Unqualified(const ast::Expr& column) const {
    if (column.kind != ast::Expr::Kind::kColumn) {
      column.position.Fail("DELTA_MERGE_UNEXPECTED_ASSIGNMENT_KEY",
                           "Only a column or a struct's field can be assigned.");
    }
    const ast::Name& qualifier = changes_.qualifier;
    const ast::Name& parts = column.parts;
    for (size_t size = std::min(qualifier.size(), parts.size() - 1); size > 0; --size) {
      if (std::equal(qualifier.end() - size, qualifier.end(), parts.begin(), SameLetters)) {
        return {parts.begin() + size, parts.end()};
      }
    }
    return parts;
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

  void Evolve() {
    Schema assigned = SchemaOf(source_->plan->output);
    std::erase_if(assigned, [&](const Field& field) {
      return std::ranges::none_of(changes_.clauses, [&](const ast::RowChange& clause) {
        return clause.assigns_all || std::ranges::any_of(clause.columns, [&](const auto& column) {
                 return SameLetters(Unqualified(*column)[0], field.name);
               });
      });
    });
    Metadata metadata = transaction_.table().metadata;
    SetSchema(MergeSchemas(schema(), assigned, /*strict=*/false), metadata);
    transaction_.SetMetadata(std::move(metadata));
  }

  std::vector<int> PathOf(const ast::Expr& column) const {
    std::vector<int> path;
    Type type = Type::Struct(schema());
    for (const std::string& part : Unqualified(column)) {
      const auto place = type.is(TypeId::kStruct) ? FindField(type.children(), part) : std::nullopt;
      if (!place) {
        column.position.Fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                             "The table has no column or field " + QuotedName(column.parts) + ".");
      }
      path.push_back(*place);
      type = Type(type.children()[*place].type);
    }
    return path;
  }

  void AddAssignments(size_t place) {
    const ast::RowChange& clause = changes_.clauses[place];
    const auto add = [&](std::vector<int> path, const ast::ExprPtr& value) {
      RefuseAggregates(*value);
      for (const Assignment& other : assignments_) {
        const auto [mine, theirs] = std::ranges::mismatch(path, other.path);
        if (other.clause != place || (mine != path.end() && theirs != other.path.end())) continue;
        value->position.Fail("DELTA_CONFLICT_SET_COLUMN",
                             "`" + schema()[path[0]].name + "` is assigned twice.");
      }
      assignments_.push_back(
          {place, std::move(path), value, "$value" + std::to_string(assignments_.size())});
    };
    if (clause.columns.size() != clause.values.size()) {
      throw SqlError("ASSIGNMENT_ARITY_MISMATCH",
                     absl::StrFormat("There are %d values for %d columns.", clause.values.size(),
                                     clause.columns.size()));
    }
    for (size_t i = 0; i < clause.columns.size(); ++i) {
      add(PathOf(*clause.columns[i]), clause.values[i]);
    }
    if (!clause.assigns_all) return;
    // Under evolution, the fields that the source's structs lack keep their values.
    const std::function<void(const std::vector<int>&, const Type&, const Type&,
                             const ast::ExprPtr&)>
        add_all = [&](const auto& path, const Type& type, const Type& from, const auto& value) {
          if (!changes_.evolves || clause.action != Action::kUpdate || !type.is(TypeId::kStruct) ||
              !MissingField(from, type)) {
            return add(path, value);
          }
          for (const Field& part : from.children()) {
            const int inner = *FindField(type.children(), part.name);
            const auto name = ast::Literal(TypeId::kString, Value::Bytes(part.name));
            add_all(Concat(path, {inner}), type.children()[inner].type, part.type,
                    ast::Call("get_field", {value, name}));
          }
        };
    const Schema given = SchemaOf(source_->plan->output);
    for (int column = 0; column < schema().size(); ++column) {
      const std::string& name = schema()[column].name;
      if (const std::optional<int> found = FindField(given, name)) {
        add_all({column}, schema()[column].type, given[*found].type, ColumnOf(source_, name));
      } else if (!changes_.evolves) {
        throw SqlError(
            "DELTA_MERGE_UNRESOLVED_EXPRESSION",
            "With *, the source needs every column of the table. It lacks `" + name + "`.");
      }
    }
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

  bool MayDiffer(const PlanPtr& query) const {
    return AnyTree(Optimize(query, *config_), [](const PlanPtr& tree) {
      return !IsRepeatable(tree) || AnyNode(tree, CallsPython);
    });
  }

  // Stores the rows, unless each run of the query gives the same.
  AnalyzedPtr Fixed(const AnalyzedPtr& query) {
    if (!MayDiffer(query->plan)) return query;
    return stored_.emplace_back(transaction_.log()).Store(*query, session_, transaction_.where());
  }

  // The source and the conditions are evaluated once for each query, and all must agree.
  void FixInputs() {
    if (source_ != nullptr) source_ = Fixed(source_);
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
      if (const AnalyzedPtr fixed = Fixed(query); fixed != query) expr.query = Use(fixed);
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
      if (is_correlated && MayDiffer(plan)) {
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
    for (const Assignment& each : assignments_) {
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
    for (const Assignment& each : assignments_) {
      if (changes_.clauses[each.clause].when == When::kMatched)
        kept.items.push_back(Own(each.name));
    }
    return WithClauses(ast::Make(std::move(kept), {rows}), When::kNotMatchedBySource, is_matched,
                       Own(kClause));
  }

  // What a clause makes of `old`, which lies at `path`. `rows` has the values that it assigns.
  ExprPtr Assigned(const PlanPtr& rows, size_t clause, const std::vector<int>& path,
                   const Field& field, const ExprPtr& old) const {
    bool is_within = false;
    for (const Assignment& each : assignments_) {
      if (each.clause != clause || std::ranges::mismatch(path, each.path).in1 != path.end())
        continue;
      is_within = true;
      if (each.path != path) continue;
      const ExprPtr value = OutputOf(rows, each.name);
      const auto missing = MissingField(value->type, field.type);
      if (missing && !changes_.evolves && changes_.clauses[clause].action == Action::kUpdate) {
        each.value->position.Fail("DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION",
                                  "The value for `" + field.name + "` lacks the field `" +
                                      *missing + "`. Give all fields, or set single ones.");
      }
      return StoreAs(value, field, *config_);
    }
    if (!is_within) return old;
    Exprs parts;
    for (const Field& part : field.type.children()) {
      const ExprPtr name = MakeLiteral(TypeId::kString, Value::Bytes(part.name));
      parts.push_back(Assigned(rows, clause, Concat(path, {static_cast<int>(parts.size())}), part,
                               ResolveCall("get_field", {old, name}, *config_)));
    }
    return MakeCall("named_struct", old->type, std::move(parts));
  }

  // The table's columns, after the clauses that do `action`. A row to insert has NULLs before.
  PlanPtr Applied(const ast::RelationPtr& relation, Action action) const {
    const PlanPtr rows = Analyze(relation)->plan;
    node::Project values;
    Attributes output;
    for (const Field& field : schema()) {
      const Type type = WithNullableChildren(field.type);
      const ExprPtr old =
          action == Action::kInsert ? MakeLiteral(type, {}) : OutputOf(rows, field.name);
      Exprs branches;
      for (size_t clause = 0; clause < changes_.clauses.size(); ++clause) {
        if (changes_.clauses[clause].action != action) continue;
        const ExprPtr value = Assigned(rows, clause, {static_cast<int>(output.size())}, field, old);
        if (value == old) continue;
        const ExprPtr number = MakeLiteral(TypeId::kInt, Value::Integer(clause));
        branches.insert(branches.end(), {MakeTest("=", {OutputOf(rows, kClause), number}), value});
      }
      values.exprs.push_back(branches.empty() ? old
                                              : MakeCall("case", type, Concat(branches, {old})));
      output.push_back(Attribute::New(field.name, type));
    }
    return MakePlan(std::move(values), {rows}, std::move(output));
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
  std::list<StoredRows> stored_;
  AnalyzedPtr source_;
  std::vector<Assignment> assignments_;
};

}  // namespace

ChangedRows ChangeRows(Transaction& transaction, RowChanges changes) {
  const auto changer = std::make_shared<Changer>(transaction, std::move(changes));
  transaction.DependOnNew(
      [changer](const FileList& files) { return !changer->Probe(files).empty(); });
  return changer->Run();
}

}  // namespace minispark::sql::delta
