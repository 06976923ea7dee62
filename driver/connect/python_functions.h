// Python's functions of every kind, as trees. `minispark/udf` is the workers' side.
#pragma once

#include "driver/connect/frames.h"
#include "driver/connect/trees.h"

namespace spark::connect {
class CommonInlineUserDefinedFunction;
class CommonInlineUserDefinedTableFunction;
}  // namespace spark::connect

namespace minispark::connect {

// How a function wants the rows of a table: in groups by keys, and in an order within each.
struct GroupedInput {
  sql::DataFrame rows;
  ast::Exprs keys;
  ast::Exprs order;
};

// A cheap handle. Errors are thrown.
class PythonFunction {
 public:
  PythonFunction(const pb::CommonInlineUserDefinedFunction& message, sql::SessionState& session,
                 Frames& frames);
  PythonFunction(const pb::CommonInlineUserDefinedTableFunction& message,
                 sql::SessionState& session, Frames& frames);

  // As a scalar function or an aggregate, with the arguments and any window of `call`.
  ast::ExprPtr Call(const ast::Expr& call) const;
  ast::RelationPtr MapPartitions(const sql::DataFrame& input, bool is_barrier) const;
  // Of one input, or two for a cogroup.
  ast::RelationPtr MapGroups(const std::vector<GroupedInput>& inputs) const;
  // One argument may be a subquery named "table", whose window has its keys and its order.
  ast::RelationPtr CallAsTable(ast::Exprs args) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// The rows of a query as frames for Python, and such frames as a table.
internal::NodePtr ArrowFramesOf(const sql::DataFrame& frame);
sql::TablePtr TableOfArrowFrames(const internal::NodePtr& frames, const sql::Schema& schema);

}  // namespace minispark::connect
