#include "driver/connect/trees.h"

#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/analyzer/scope.h"
#include "driver/sql/api/session_state.h"
#include "driver/sql/parser/actions.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/task_errors.h"

namespace minispark::connect {

std::vector<FrameColumn> ColumnsOf(const sql::DataFrame& frame) {
  const sql::AnalyzedPtr analyzed = AnalyzedOf(frame);
  const sql::Schema schema = frame.Schema();
  std::vector<FrameColumn> columns;
  for (const sql::ScopeColumn& column : analyzed->scope->Visible()) {
    // As df["name"], of a DataFrame that shows only this column.
    const auto alone = std::make_shared<sql::Scope>(
        sql::Scope{.columns = {column}, .lineage = analyzed->scope->lineage});
    columns.push_back(
        {schema.at(columns.size()), ast::Make({.kind = ast::Expr::Kind::kColumn,
                                               .parts = {column.attribute.name},
                                               .source = std::make_shared<sql::Analyzed>(
                                                   sql::Analyzed{analyzed->plan, alone})})});
  }
  return columns;
}

std::vector<FrameColumn> ColumnsOf(const sql::DataFrame& frame, const ast::Names& names) {
  if (names.empty()) return ColumnsOf(frame);
  const sql::Schema schema = frame.Select(names).Schema();
  if (schema.size() != names.size()) FailInvalid("A star cannot stand for a column here.");
  std::vector<FrameColumn> columns;
  for (const std::string& name : names)
    columns.push_back({schema[columns.size()], sql::ParseColumnName(name)});
  return columns;
}

bool SameName(const sql::DataFrame& frame, const std::string& a, const std::string& b) {
  return frame.session()->config()->Flag(settings::kCaseSensitive) ? a == b : SameLetters(a, b);
}

sql::AnalyzedPtr AnalyzedOf(const sql::DataFrame& frame) {
  return frame.relation()->As<ast::rel::Resolved>()->analyzed;
}

void RunQuery(const sql::DataFrame& frame,
              const std::function<void(internal::ActionRun&, const internal::NodePtr&)>& finish) {
  const auto where = internal::Where::current();
  frame.session()->Prepare(AnalyzedOf(frame)->plan, where)->Run([&](const internal::NodePtr& node) {
    internal::ActionRun action(*node, "Query", where);
    sql::WithSqlErrors([&] { finish(action, node); });
  });
}

ast::ExprPtr Text(std::string text) {
  return ast::Literal(TypeId::kString, Value::Bytes(std::move(text)));
}

ast::ExprPtr Real(double number) { return ast::Literal(TypeId::kDouble, Value::Real(number)); }

ast::ExprPtr Whole(int64_t number, TypeId type) {
  return ast::Literal(type, Value::Integer(number));
}

ast::ExprPtr Cast(ast::ExprPtr expr, const Type& type, const char* how) {
  return sql::parsing::Cast(how, std::move(expr), type, {});
}

ast::ExprPtr Formula(const std::string& text, const ast::Exprs& args) {
  sql::Parameters parameters;
  for (const ast::ExprPtr& arg : args)
    parameters.named.emplace_back(std::string(1, 'a' + parameters.named.size()), arg);
  return sql::ParseStatement("SELECT " + text, parameters)
      .query->As<ast::rel::Select>()
      ->items.at(0);
}

ast::RelationPtr Select(ast::Exprs items, const ast::RelationPtr& input) {
  return ast::Make(ast::rel::Select{std::move(items)}, {input});
}

ast::RelationPtr Rows(const sql::Schema& schema, std::vector<sql::Row> rows) {
  sql::Attributes output;
  for (const sql::Field& field : schema) {
    output.push_back(sql::Attribute::New(field.name, field.type, field.nullable));
    output.back().metadata = field.metadata;
  }
  return ast::Make(ast::rel::Resolved{
      sql::FromPlan(sql::MakePlan(sql::node::Values{std::move(rows)}, {}, std::move(output)))});
}

ast::RelationPtr Cell(const std::string& name, const Type& type, Value value) {
  return Rows({{name, type}}, {{std::move(value)}});
}

}  // namespace minispark::connect
