// Short ways to build the trees that stand for DataFrame methods.
#pragma once

#include "driver/connect/messages.h"
#include "driver/lineage.h"
#include "driver/sql/analyzer/analyzer.h"
#include "driver/sql/api/dataframe.h"

namespace minispark::connect {

// One of a DataFrame's columns, even if another has its name.
struct FrameColumn {
  sql::Field field;
  ast::ExprPtr expr;
};
std::vector<FrameColumn> ColumnsOf(const sql::DataFrame& frame);
// Those that `names` give, or all if there are none.
std::vector<FrameColumn> ColumnsOf(const sql::DataFrame& frame, const ast::Names& names);
bool SameName(const sql::DataFrame& frame, const std::string& a, const std::string& b);

sql::AnalyzedPtr AnalyzedOf(const sql::DataFrame& frame);
// Runs all but the last stage, and leaves the node of that to `finish`.
void RunQuery(const sql::DataFrame& frame,
              const std::function<void(internal::ActionRun&, const internal::NodePtr&)>& finish);

ast::ExprPtr Text(std::string text);
ast::ExprPtr Real(double number);
ast::ExprPtr Whole(int64_t number, TypeId type = TypeId::kInt);
ast::ExprPtr Cast(ast::ExprPtr expr, const Type& type, const char* how = "cast");
// An expression in SQL, in which :a, :b and so on stand for `args`.
ast::ExprPtr Formula(const std::string& text, const ast::Exprs& args);

ast::RelationPtr Select(ast::Exprs items, const ast::RelationPtr& input);
ast::RelationPtr Rows(const sql::Schema& schema, std::vector<sql::Row> rows);
// One row of one column.
ast::RelationPtr Cell(const std::string& name, const Type& type, Value value);

}  // namespace minispark::connect
