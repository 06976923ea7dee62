// Logical plans: what the analyzer makes and the optimizer rewrites. Nodes are constant and shared.
#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "executor/sql/expr.h"

namespace minispark::sql {

class Table;

// A column that a node gives. Its id is made by just one node of a plan, and those above pass it
// on.
struct Attribute {
  static Attribute New(std::string name, Type type, bool nullable = true) {
    return {NewColumnId(), std::move(name), std::move(type), nullable};
  }
  ExprPtr AsExpr() const { return MakeColumn(id, name, type, nullable); }

  ColumnId id = 0;
  std::string name;
  Type type;
  bool nullable = true;
  // As that of a Field.
  std::string metadata;
};
using Attributes = std::vector<Attribute>;

// Unless it says otherwise, a node has one input and that input's output.
namespace node {

// No input. One output for each of `columns`, which are places in the table.
struct Scan {
  std::shared_ptr<const Table> table;
  std::vector<int> columns;
};

// No input. With one row and no output, it is what a SELECT without FROM reads.
struct Values {
  std::vector<std::vector<Value>> rows;
};

// One output for each expression. A plain column may keep its id, once.
struct Project {
  Exprs exprs;
};

struct Filter {
  ExprPtr condition;
};

// One output for each key, and then for each call. A key that is a plain column may keep its id.
// Without keys there is always one row. DISTINCT is this without calls.
struct Aggregate {
  Exprs keys;
  std::vector<AggregateCall> calls;
};

enum class JoinType {
  // These give the left's output and then the right's.
  kInner,
  kLeft,
  kRight,
  kFull,
  // A left join that fails if a left row has two partners: a scalar subquery.
  kSingle,
  // These give the left's output.
  kSemi,
  kAnti,
  // The left's output and a new boolean: whether the row has a partner.
  kMark,
};

enum class JoinHint {
  kNone,
  kBroadcastLeft,
  kBroadcastRight,
  kSortMerge,
  kShuffleHashLeft,
  kShuffleHashRight,
  kNestedLoop
};

// Two inputs. Equalities of a left and a right expression, by "=" or "<=>", are its keys. NOT IN is
// an anti join on or(a = b, isnull(a = b)).
struct Join {
  JoinType type = JoinType::kInner;
  // Null for every pair.
  ExprPtr condition;
  JoinHint hint = JoinHint::kNone;
  // The right uses columns of the left. The optimizer removes this.
  bool lateral = false;
};

// Any number of inputs, whose outputs match its own new ones by place and type. Duplicates stay.
struct Union {};

// Each input row once for each list, which has an expression for each output. All outputs are new.
struct Expand {
  std::vector<Exprs> projections;
};

struct Sort {
  std::vector<SortKey> keys;
  // False for SORT BY, which sorts each partition alone.
  bool global = true;
};

struct Limit {
  // Nothing for just an offset.
  std::optional<int64_t> rows;
  int64_t offset = 0;
};

// The input's output, and then one for each call.
struct Window {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  std::vector<WindowCall> calls;

  // Only the first ranks of each partition are wanted, so later rows may be dropped beforehand.
  struct RankLimit {
    int most_rank = 1;
    bool is_dense = false;
  };
  std::optional<RankLimit> limit = std::nullopt;
};

// A row for each element of an array or entry of a map. The input's output; then the position from
// 0, if wanted; and then the element, its fields if `inlines`, or the key and the value.
struct Generate {
  ExprPtr collection;
  bool with_position = false;
  bool inlines = false;
  // A row of NULLs stands in for an empty or NULL collection.
  bool outer = false;
};

// By the hash of the keys, or evenly if there are none.
struct Repartition {
  Exprs keys;
  // Nothing for the default.
  std::optional<int> partitions;
  // False to merge neighbours instead, as COALESCE does.
  bool shuffles = true;
  // One for each key, to deal by ranges instead.
  std::vector<SortOrder> orders;
  // The only key is an INT that names the partition, modulo their number.
  bool by_number = false;
};

// Its input is computed once for all nodes of a plan with this id. Their inputs are the same
// pointer, which uses no outer column. Each output is new, and is the input's at the place that
// `columns` has.
struct Shared {
  int id = 0;
  std::vector<int> columns;
};

}  // namespace node

struct Plan {
  using Node = std::variant<node::Scan, node::Values, node::Project, node::Filter, node::Aggregate,
                            node::Join, node::Union, node::Expand, node::Sort, node::Limit,
                            node::Window, node::Generate, node::Repartition, node::Shared>;

  // Null if it is another kind.
  template <class Kind>
  const Kind* As() const {
    return std::get_if<Kind>(&node);
  }

  Node node;
  std::vector<PlanPtr> inputs;
  Attributes output;
};

PlanPtr MakePlan(Plan::Node node, std::vector<PlanPtr> inputs, Attributes output);
// For a node that has its input's output.
PlanPtr MakePlan(Plan::Node node, const PlanPtr& input);
// Works out the output. A side that may lack a partner becomes nullable. `mark` is for kMark.
PlanPtr MakeJoin(node::Join join, const PlanPtr& left, const PlanPtr& right,
                 const std::optional<Attribute>& mark = {});

inline bool IsColumn(const ExprPtr& expr) { return expr->kind == Expr::Kind::kColumn; }
inline bool IsLiteral(const ExprPtr& expr) { return expr->kind == Expr::Kind::kLiteral; }
std::vector<ColumnId> IdsOf(const Attributes& attributes);
Exprs ExprsOf(const Attributes& attributes);
// Null if there is none.
const Attribute* FindAttribute(const Attributes& attributes, ColumnId id);
// Some may be null.
bool AreSame(const Exprs& a, const Exprs& b);
// The same fields, in which everything but a map's keys may be NULL.
Schema AllNullable(Schema fields);
// Calls `visit` on every expression of the node itself that is not null. It may replace them.
void ForEachExpr(Plan::Node& node, const std::function<void(ExprPtr&)>& visit);
// The same plan with new ids for all that it makes, so that it can be used a second time in one
// query.
PlanPtr WithNewIds(const PlanPtr& plan);

}  // namespace minispark::sql
