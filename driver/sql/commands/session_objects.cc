// A session's variables and functions, and EXECUTE IMMEDIATE.

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

// A text may execute itself.
constexpr int kMostOpenExecutions = 32;
thread_local int open_executions = 0;

ast::ExprPtr NullOr(const ast::ExprPtr& expr) {
  return expr != nullptr ? expr : ast::Literal(TypeId::kNull, {});
}

ExprPtr Converted(const ExprPtr& literal, const Type& type, const Config& config) {
  return MakeLiteral(AllNullable({{"", type}})[0].type,
                     EvaluateConstant(ResolveCast(literal, type, config)));
}

}  // namespace

ast::Names Command::Targets() const {
  ast::Names names;
  for (const ast::Name& given : statement_.other_names) {
    const std::string name = VariableName(given);
    const bool declares = statement_.kind == ast::Statement::Kind::kDeclare;
    const bool exists = relations_.variables().Find(name).value != nullptr;
    if (name.empty() || (!exists && !declares))
      Fail("UNRESOLVED_VARIABLE",
           QuotedName(given) + " is no variable of the session. DECLARE makes one.");
    if (exists && declares && !statement_.replace)
      Fail("VARIABLE_ALREADY_EXISTS",
           "The variable `" + name + "` exists already. Add OR REPLACE.");
    if (std::ranges::count(names, name) > 0)
      Fail("DUPLICATE_ASSIGNMENTS", "`" + name + "` is named twice.");
    names.push_back(name);
  }
  return names;
}

void Command::Declare() {
  const ast::Names names = Targets();
  const ast::ExprPtr fallback = statement_.values.empty() ? nullptr : statement_.values[0];
  if (fallback == nullptr && !statement_.type)
    Fail("INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED",
         "A variable needs a type or a value.");
  const ExprPtr value = Evaluate({NullOr(fallback)})[0];
  const auto variable = std::make_shared<Variable>(Variable{
      Converted(value, statement_.type.value_or(value->type), *session_.config()), fallback});
  for (const std::string& name : names) relations_.variables().Put(name, variable);
}

void Command::Assign(const PlanPtr& query) const {
  const ast::Names names = Targets();
  if (query->output.size() != names.size()) {
    Fail("ASSIGNMENT_ARITY_MISMATCH", "There are " + std::to_string(query->output.size()) +
                                          " values for " + std::to_string(names.size()) +
                                          " variables.");
  }
  const node::Values found = RowsOf(MakePlan(node::Limit{2}, query));
  if (found.rows.size() > 1)
    Fail("ROW_SUBQUERY_TOO_MANY_ROWS", "The query gave more than one row.");
  // All are converted before the first changes.
  std::vector<Variable> changed;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto old = relations_.variables().Find(names[i]).value;
    if (old == nullptr) Fail("UNRESOLVED_VARIABLE", "`" + names[i] + "` was dropped meanwhile.");
    const ExprPtr value =
        MakeLiteral(query->output[i].type, found.rows.empty() ? Value() : found.rows[0][i]);
    changed.push_back({Converted(value, old->value->type, *session_.config()), old->fallback});
  }
  for (size_t i = 0; i < names.size(); ++i)
    relations_.variables().Put(names[i], std::make_shared<Variable>(changed[i]));
}

void Command::SetVariables() {
  const ast::Names names = Targets();
  ast::Exprs values = statement_.values;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto variable = relations_.variables().Find(names[i]).value;
    const bool is_default = values[i]->kind == ast::Expr::Kind::kColumn &&
                            SameLetters(Joined(values[i]->parts, "."), "default");
    if (is_default && variable != nullptr) values[i] = NullOr(variable->fallback);
  }
  Assign(
      relations_.Analyze(statement_.query ? statement_.query : ast::Make(ast::rel::Select{values}))
          ->plan);
}

void Command::DropVariable() {
  const std::string name = VariableName(statement_.name);
  if (relations_.variables().Find(name).value == nullptr && !statement_.if_exists)
    Fail("VARIABLE_NOT_FOUND", QuotedName(statement_.name) + " is no variable of the session.");
  relations_.variables().Put(name, nullptr);
}

void Command::CreateFunction() {
  if (!statement_.temporary || statement_.global)
    ThrowUnsupported("functions that outlive a session. Use CREATE TEMPORARY FUNCTION");
  if (statement_.name.size() != 1)
    Fail("INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE",
         "A temporary function's name has no database.");
  const std::string name = Lower(statement_.name[0]);
  const auto old = relations_.routines().Find(name).value;
  if (std::ranges::binary_search(BuiltInFunctionNames(), name))
    Fail("ROUTINE_ALREADY_EXISTS", "`" + name + "` is a built-in function. Choose another name.");
  if (old != nullptr && statement_.if_not_exists) return;
  if (old != nullptr && !statement_.replace)
    Fail("ROUTINE_ALREADY_EXISTS", "The function `" + name + "` exists already. Add OR REPLACE.");

  // A trial call checks the body and the defaults.
  const ast::Routine& routine = statement_.routine;
  Schema parameters;
  ast::Exprs args;
  for (const ast::Routine::Parameter& parameter : routine.parameters) {
    if (FindColumn(parameters, parameter.name))
      Fail("DUPLICATE_ROUTINE_PARAMETER_NAMES",
           "Two parameters are named `" + parameter.name + "`.");
    parameters.push_back({parameter.name});
    args.push_back(NullOr(parameter.fallback));
  }
  relations_.routines().Put(name, std::make_shared<ast::Routine>(routine));
  try {
    relations_.Analyze(routine.gives_table ? ast::Make(ast::rel::Function{name, args})
                                           : ast::Make(ast::rel::Select{{ast::Call(name, args)}}));
  } catch (...) {
    relations_.routines().Put(name, old);
    throw;
  }
}

void Command::DropFunction() {
  const std::string name = Lower(Joined(statement_.name, "."));
  if (relations_.routines().Find(name).value == nullptr && !statement_.if_exists)
    Fail("ROUTINE_NOT_FOUND",
         "The session has no function `" + name + "`. SHOW USER FUNCTIONS lists those it has.");
  relations_.routines().Put(name, nullptr);
}

PlanPtr Command::Execute() {
  const Exprs values = Evaluate(statement_.values);
  if (!values[0]->type.is(TypeId::kString))
    Fail("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "EXECUTE IMMEDIATE takes a string.");
  if (values[0]->value.is_null())
    Fail("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "The text of EXECUTE IMMEDIATE is NULL.");
  Parameters parameters;
  for (size_t i = 1; i < values.size(); ++i) {
    const ast::ExprPtr& literal =
        parameters.positional.emplace_back(ast::Literal(values[i]->type, values[i]->value));
    const ast::Expr& given = *statement_.values[i];
    if (given.kind == ast::Expr::Kind::kAlias || given.kind == ast::Expr::Kind::kColumn)
      parameters.named.emplace_back(given.parts.back(), literal);
  }
  const ast::Statement inner =
      ParseStatement(session_.Substituted(values[0]->value.bytes()), parameters);
  const bool is_query = inner.kind == ast::Statement::Kind::kQuery;
  const bool assigns = !statement_.other_names.empty();
  if (assigns && !is_query) Fail("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query.");
  if (open_executions == kMostOpenExecutions)
    Fail("NESTED_EXECUTE_IMMEDIATE",
         "EXECUTE IMMEDIATE is nested more than " + std::to_string(kMostOpenExecutions) + " deep.");
  ++open_executions;
  const absl::Cleanup close = [] { --open_executions; };
  PlanPtr result = RunCommand(inner, session_, where_);
  if (!assigns) return is_query ? MakePlan(RowsOf(result), {}, result->output) : result;
  Assign(result);
  return MakePlan(node::Values{}, {}, {});
}

}  // namespace minispark::sql
