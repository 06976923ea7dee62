// Queries and statements whose names are not yet resolved. The parser and the DataFrame API both
// build these trees. Nodes are constant and shared.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "executor/sql/expr.h"

namespace minispark::sql {
struct Analyzed;
class Table;
}  // namespace minispark::sql

namespace minispark::sql::ast {

// The most levels of a tree, expressions and relations together. `Make` refuses more.
inline constexpr int kMaxDepth = 2500;

// A place in SQL text. What the DataFrame API builds has no text.
struct Position {
  // "(line 2, pos 7)", and then that line with a caret under the place. Empty without text.
  std::string ToString() const;
  // Throws a SqlError that ends with that.
  [[noreturn]] void Fail(const std::string& condition, const std::string& message) const;

  std::shared_ptr<const std::string> text;
  size_t offset = 0;
};

// Gives `depth`, or throws if it is above kMaxDepth.
int CheckDepth(int depth, const Position& position);

struct Expr;
struct Relation;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;
using RelationPtr = std::shared_ptr<const Relation>;
// The parts of `a.b.c`, without quotes.
using Name = std::vector<std::string>;
using Names = std::vector<std::string>;
using Options = std::vector<std::pair<std::string, std::string>>;

struct Frame {
  struct Bound {
    enum class Kind {
      kUnboundedPreceding,
      kPreceding,
      kCurrentRow,
      kFollowing,
      kUnboundedFollowing
    };

    Kind kind = Kind::kCurrentRow;
    // A constant, for kPreceding and kFollowing.
    ExprPtr distance;
  };

  bool is_range = false;
  Bound start;
  Bound end;
};

struct Window {
  // If set, it is the window of this name in the WINDOW clause.
  std::string name;
  Exprs partition_by;
  Exprs order_by;
  std::optional<Frame> frame;
};

struct Expr {
  enum class Kind : uint8_t {
    // `type` and `value`.
    kLiteral,
    // DATE '2020-01-31': `type`, and the text in `value`.
    kTypedText,
    // `parts`, which may have qualifiers before the column and fields after it.
    kColumn,
    // `parts` is empty, a qualifier or a struct. `args` are the columns after EXCEPT.
    kStar,
    // Any function, in lower case. Operators go by the names that resolve.h lists, but "case" may
    // lack its last result. Also "struct", "grouping", "grouping_id", the generators, and
    // "case_of" (a value, pairs of match and result, and perhaps the result otherwise). Sort
    // keys at the end of `args` are those of WITHIN GROUP. An argument by name is a call of "=>" on
    // a string literal and the value. `v:a.b` is a call of ":" on `v` and the path, whose `parts`
    // have the last field.
    kCall,
    // `args[0]` to `type`. `name` is "cast" or "try_cast".
    kCast,
    // `args[0]`, named by `parts`: one name, or one for each column of a generator. `value` is NULL
    // or the column's metadata.
    kAlias,
    // The body is `args[0]`, in which kColumn names the parameters, `parts`.
    kLambda,
    // `query`. `name` is "scalar", "exists" or "in", whose `args` are the values looked for.
    kSubquery,
    // `args[0]` as a sort key. Any other expression sorts ascending, with NULLs first.
    kSortKey,
  };

  bool IsCall(std::string_view function) const { return kind == Kind::kCall && name == function; }

  Kind kind = Kind::kLiteral;
  std::string name;
  Name parts;
  Exprs args;
  Type type;
  Value value;
  RelationPtr query;
  // Of a column or star: the DataFrame in `df["a"]`. It tells the sides of a self-join apart.
  std::shared_ptr<const Analyzed> source;

  // Of a call.
  bool distinct = false;
  bool ignore_nulls = false;
  ExprPtr filter;
  std::shared_ptr<const Window> window;

  // Of a sort key.
  bool descending = false;
  bool nulls_first = true;

  Position position;
  // Set by `Make`.
  int depth = 1;
};

// Every node must come from a `Make`. It joins an "and" or "or" with those right under it.
ExprPtr Make(Expr expr);
ExprPtr Literal(Type type, Value value, Position position = {});
ExprPtr Column(Name parts, Position position = {});
ExprPtr Call(std::string name, Exprs args, Position position = {});
ExprPtr Alias(ExprPtr expr, std::string name);

// Unless it says otherwise, a relation has one input.
namespace rel {

// These five have no input. First, a table, view or CTE, or format.`path`.
struct Named {
  Name name;
  // Constants, for VERSION AS OF and TIMESTAMP AS OF.
  ExprPtr version;
  ExprPtr timestamp;
};

// Such as range(10) or explode(array(1, 2)).
struct Function {
  std::string name;
  Exprs args;
};

// Constants, in columns named col1, col2 and so on.
struct Values {
  std::vector<Exprs> rows;
};

struct Scan {
  std::shared_ptr<const Table> table;
};

// What `Analyze` gave, so that each DataFrame call analyzes only its own step. One may be used many
// times in a query. `FromPlan` makes one of any plan.
struct Resolved {
  std::shared_ptr<const Analyzed> analyzed;
};

struct Grouping {
  enum class Kind {
    // By `keys`, which may be none.
    kPlain,
    kRollup,
    kCube,
    kSets,
    // GROUP BY ALL.
    kAll,
  };

  Kind kind = Kind::kPlain;
  Exprs keys;
  // Of kSets. Keys that are not among `keys` are added to them.
  std::vector<Exprs> sets;
};

// A SELECT, and also `select` and `groupBy().agg()`, whose items must list the keys too. Without an
// input it reads one row.
struct Select {
  enum class Pipe {
    kNone,
    // After `|>`, where it may not aggregate.
    kPlain,
    // `|> AGGREGATE`: the keys come before the items, and an integer among them is the place of one
    // of the input's columns.
    kAggregate,
  };

  Exprs items;
  bool distinct = false;
  ExprPtr where;
  std::optional<Grouping> group_by;
  ExprPtr having;
  std::vector<std::pair<std::string, Window>> windows;
  // Whether an integer among the keys is the place of an item, from 1.
  bool ordinals = false;
  Pipe pipe = Pipe::kNone;
};

// This and Sort may use columns that a Select under them has left out.
struct Filter {
  ExprPtr condition;
};

struct Sort {
  Exprs keys;
  // False for SORT BY.
  bool global = true;
  // Whether an integer is the place of a column, from 1, and `all` is every column.
  bool ordinals = false;
};

// Constants. Either may be null.
struct Limit {
  ExprPtr rows;
  ExprPtr offset;
};

enum class JoinType { kInner, kLeft, kRight, kFull, kSemi, kAnti };

// Two inputs. Without a condition, columns or `natural` it is a cross join.
struct Join {
  JoinType type = JoinType::kInner;
  ExprPtr condition;
  Names using_columns;
  bool natural = false;
  // The right may use the left's columns.
  bool lateral = false;
};

// Two or more inputs, taken from left to right.
struct SetOperation {
  enum class Kind { kUnion, kIntersect, kExcept };

  Kind kind = Kind::kUnion;
  // Whether duplicates stay.
  bool all = false;
  // Of a union.
  bool by_name = false;
  bool allow_missing_columns = false;
};

// Gives the input a qualifier, if `name` is not empty, and its columns new names, if there are any:
// `AS t(a, b)`, `alias` and `toDF`.
struct Alias {
  std::string name;
  Names columns;
  // Of a CTE: its MAX RECURSION LEVEL.
  std::optional<int64_t> most_levels;
};

// The inputs are a query for each name, and then the query that uses them.
struct With {
  Names names;
  // A query may use its own name. Each must then be an Alias.
  bool recursive = false;
};

// LATERAL VIEW [OUTER] generator alias AS columns.
struct LateralView {
  ExprPtr generator;
  bool outer = false;
  std::string alias;
  Names columns;
};

struct Pivot {
  // Nothing for all columns that it does not otherwise use.
  std::optional<Exprs> group_by;
  // Several columns are a call of "struct", as then are the values.
  ExprPtr column;
  // Constants, perhaps with aliases. A caller that has none must query them first.
  Exprs values;
  Exprs aggregates;
};

struct Unpivot {
  // The columns that become one row, one for each of `value_names`.
  struct Group {
    Exprs columns;
    // If empty, the columns' names.
    std::string label;
  };

  // Nothing for all columns that are in no group.
  std::optional<Exprs> ids;
  // None for a group of each column that is no id.
  std::vector<Group> groups;
  std::string label_name;
  Names value_names;
  bool keeps_nulls = true;
};

// A join hint, for the input or for the relations in it that `args` name; or COALESCE, REPARTITION
// or REBALANCE. Others are ignored, as in Spark. `name` is in any case.
struct Hint {
  std::string name;
  Exprs args;
};

// As node::Repartition: by ranges if the keys are sort keys, and by number if the only one is a
// call of "direct_shuffle_partition_id".
struct Repartition {
  Exprs keys;
  std::optional<int> partitions;
  bool shuffles = true;
};

// Each is an alias. It replaces the columns of that name, or else comes last.
struct WithColumns {
  Exprs columns;
  // For `|> SET`, which adds no column and may not aggregate.
  bool only_replaces = false;
};

// Old and new names. This and Drop ignore a column that is not there.
struct Rename {
  Options names;
};

struct Drop {
  // Whole names, in which a dot means nothing.
  Names names;
  Exprs columns;
};

// Keeps one row for each value of the columns, or of all columns if there are none.
struct Deduplicate {
  Names columns;
};

// Keeps each row with this probability.
struct Sample {
  double fraction = 1;
  std::optional<int64_t> seed;
};

}  // namespace rel

struct Relation {
  using Node = std::variant<rel::Named, rel::Function, rel::Values, rel::Scan, rel::Resolved,
                            rel::Select, rel::Filter, rel::Sort, rel::Limit, rel::Join,
                            rel::SetOperation, rel::Alias, rel::With, rel::LateralView, rel::Pivot,
                            rel::Unpivot, rel::Hint, rel::Repartition, rel::WithColumns,
                            rel::Rename, rel::Drop, rel::Deduplicate, rel::Sample>;

  // Null if it is another kind.
  template <class Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&node);
  }

  Node node;
  std::vector<RelationPtr> inputs;
  Position position;
  int depth = 1;
};

RelationPtr Make(Relation::Node node, std::vector<RelationPtr> inputs = {}, Position position = {});

// A function that is written in SQL.
struct Routine {
  struct Parameter {
    std::string name;
    Type type;
    // Null if it must be given.
    ExprPtr fallback;
  };

  std::vector<Parameter> parameters;
  bool gives_table = false;
  // Nothing for that of the body. A table's is a struct of its columns.
  std::optional<Type> result;
  // A table's is a scalar subquery.
  ExprPtr body;
  std::string body_text;
  std::string comment;
  // In place of all that, for one that is not written in SQL: what a call stands for.
  std::function<ExprPtr(const Expr& call)> expand;
  std::function<RelationPtr(const Expr& call)> expand_table;
};

// A WHEN clause of a MERGE. A DELETE or an UPDATE is one for the rows that no source matches.
struct RowChange {
  enum class When { kMatched, kNotMatched, kNotMatchedBySource };
  enum class Action { kDelete, kUpdate, kInsert };

  When when = When::kNotMatchedBySource;
  // Null for all rows.
  ExprPtr condition;
  Action action = Action::kDelete;
  // For `*`, which takes each column from the source's of that name.
  bool assigns_all = false;
  Exprs columns;
  Exprs values;
};

// One struct serves all statements. Each kind lists what it uses.
struct Statement {
  enum class Kind {
    // query.
    kQuery,
    // query; mode, which is empty, "analyze", "extended", "formatted", "cost" or "codegen".
    kExplain,
    // name, replace, temporary, global, if_not_exists, comment, properties; and either query,
    // query_text, column_names and perhaps columns for their comments, or columns, format and
    // options.
    kCreateView,
    // name, replace, if_not_exists, columns, format, options, partitioned_by, location, comment,
    // properties, and perhaps query. Partition columns that are declared with a type are in
    // `columns` too.
    kCreateTable,
    // name, if_not_exists, location, comment, properties.
    kCreateDatabase,
    // name, if_exists; and for a database, cascade.
    kDropView,
    kDropTable,
    kDropDatabase,
    // name.
    kUse,
    kTruncate,
    // name, overwrite, partition, column_names, by_name, query; condition for REPLACE WHERE.
    kInsert,
    // name or query; extended; column_names, which may have one.
    kDescribe,
    // name, which is the database's and may be empty; pattern.
    kShowTables,
    kShowViews,
    // pattern; and for functions mode, which is empty, "user" or "system".
    kShowDatabases,
    kShowFunctions,
    // name.
    kShowColumns,
    // key, which is empty to list all; value, which is nothing to show the key's.
    kSet,
    // key, which is empty for all.
    kReset,
    // name, lazy, and perhaps query and query_text.
    kCache,
    // name, if_exists.
    kUncache,
    kClearCache,
    // name or location.
    kRefresh,

    // The next seven have name, and is_view if the statement says VIEW. First, other_names has one.
    kRename,
    // columns.
    kAddColumns,
    // column_names, which has one; comment.
    kCommentOnColumn,
    // properties, of which the second uses only the keys.
    kSetProperties,
    kUnsetProperties,
    // partitions, and if_not_exists or if_exists.
    kAddPartitions,
    kDropPartitions,
    // name, is_view, query, query_text.
    kAlterView,
    // name.
    kRepair,
    kShowCreateTable,
    kDescribeFunction,
    // name, partition, column_names; lazy for NOSCAN.
    kAnalyze,
    // name, partition.
    kShowPartitions,
    // name; key, which is empty for all.
    kShowProperties,
    // name, extended.
    kDescribeDatabase,

    // other_names, replace, type; values, which may have one.
    kDeclare,
    // other_names, and either a value for each or query.
    kSetVariables,
    // name, if_exists; and for a function, temporary.
    kDropVariable,
    kDropFunction,
    // name, replace, temporary, if_not_exists, routine.
    kCreateFunction,
    // values, which are the text and then its parameters; other_names for INTO.
    kExecute,

    // These have name, which is a Delta table's. First: alias, and one of changes.
    kDelete,
    kUpdate,
    // alias, query as the source, condition, changes, evolves.
    kMerge,
    // query, which is the name with a version or a timestamp.
    kRestore,
    // values, which may have the hours to retain; lazy for DRY RUN.
    kVacuum,
    // values, which may have the limit.
    kDescribeHistory,
    kDescribeDetail,
  };

  Kind kind = Kind::kQuery;
  Name name;
  RelationPtr query;
  std::string query_text;
  Schema columns;
  Names column_names;
  // In lower case. Empty without USING.
  std::string format;
  Options options;
  Names partitioned_by;
  // PARTITION (a = 1, b): an alias of a constant, or a column.
  Exprs partition;
  std::string location;
  std::string comment;
  std::string mode;
  std::optional<std::string> pattern;
  std::string key;
  std::optional<std::string> value;
  bool replace = false;
  bool temporary = false;
  bool global = false;
  bool if_exists = false;
  bool if_not_exists = false;
  bool cascade = false;
  bool overwrite = false;
  bool by_name = false;
  bool extended = false;
  bool lazy = false;
  // Of the name.
  Position position;
  Options properties;
  std::vector<Name> other_names;
  // Each as `partition`.
  std::vector<Exprs> partitions;
  Exprs values;
  std::optional<Type> type;
  Routine routine;
  bool is_view = false;
  std::string alias;
  ExprPtr condition;
  std::vector<RowChange> changes;
  // WITH SCHEMA EVOLUTION.
  bool evolves = false;
};

}  // namespace minispark::sql::ast
