// A session's functions and variables, arguments by name, and the calls that only the analyzer
// knows.
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "common/columnar/sql_error.h"
#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using Parameter = ast::Routine::Parameter;

constexpr std::string_view kOwnFunctions =
    "collations current_database current_schema grouping grouping_id range session_window "
    "sql_keywords struct window window_time";

// Of a built-in function. None if it takes no argument by name.
std::vector<Parameter> ParametersOf(const std::string& function) {
  const auto text = [](const char* bytes) {
    return ast::Literal(TypeId::kString, Value::Bytes(bytes));
  };
  if (function == "mask") {
    return {{"str"},
            {"upperChar", {}, text("X")},
            {"lowerChar", {}, text("x")},
            {"digitChar", {}, text("n")},
            {"otherChar", {}, ast::Literal(TypeId::kString, {})}};
  }
  if (function == "count_min_sketch") return {{"column"}, {"epsilon"}, {"confidence"}, {"seed"}};
  if (IsAmong(function, "explode explode_outer posexplode posexplode_outer"))
    return {{"collection"}};
  if (IsAmong(function, "inline inline_outer variant_explode variant_explode_outer"))
    return {{"input"}};
  return {};
}

bool IsByName(const ast::ExprPtr& arg) { return arg->IsCall("=>"); }

// An argument or a default for each parameter.
ast::Exprs MatchArguments(const ast::Expr& call, const std::vector<Parameter>& parameters) {
  const std::string function = QuotedName({call.name});
  const size_t by_place = std::ranges::find_if(call.args, IsByName) - call.args.begin();
  const auto fail_count = [&] {
    call.position.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                       function + " has " + std::to_string(parameters.size()) +
                           " parameters, and it was given " + std::to_string(call.args.size()) +
                           " arguments.");
  };
  if (by_place > parameters.size()) fail_count();
  ast::Exprs args(call.args.begin(), call.args.begin() + by_place);
  args.resize(parameters.size());
  ast::Names names;
  for (const Parameter& parameter : parameters) names.push_back(QuotedName({parameter.name}));
  for (const ast::ExprPtr& arg : std::span(call.args).subspan(by_place)) {
    if (!IsByName(arg))
      arg->position.Fail("UNEXPECTED_POSITIONAL_ARGUMENT",
                         "After an argument by name, all need names.");
    const std::string name = QuotedName({arg->args.at(0)->value.bytes()});
    const size_t place =
        std::ranges::find_if(names, [&](const auto& known) { return SameLetters(known, name); }) -
        names.begin();
    if (place == names.size())
      arg->position.Fail(
          "UNRECOGNIZED_PARAMETER_NAME",
          Joined({function, name}, " has no parameter ") + "." + Suggestion(name, names));
    if (args[place] != nullptr) {
      arg->position.Fail(
          std::string("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.") +
              (place < by_place ? "BOTH_POSITIONAL_AND_NAMED" : "DOUBLE_NAMED_ARGUMENT_REFERENCE"),
          name + " is given twice.");
    }
    args[place] = arg->args.at(1);
  }
  for (size_t place = 0; place < args.size(); ++place) {
    if (args[place] == nullptr) args[place] = parameters[place].fallback;
    if (args[place] != nullptr) continue;
    if (by_place == call.args.size()) fail_count();
    call.position.Fail("REQUIRED_PARAMETER_NOT_FOUND", function + " needs " + names[place] + ".");
  }
  return args;
}

void CheckCount(const ast::Expr& call, size_t count) {
  if (call.args.size() == count) return;
  call.position.Fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                     call.name + (count == 0 ? " takes no argument." : " takes one argument."));
}

Scope KeywordTable() {
  node::Values values;
  for (const std::string& word : Keywords())
    values.rows.push_back({Value::Bytes(word), Value::Integer(0)});
  return Scope::Of(MakePlan(std::move(values), {},
                            {Attribute::New("keyword", TypeId::kString, false),
                             Attribute::New("reserved", TypeId::kBoolean, false)}));
}

Scope CollationTable() {
  constexpr std::array<std::pair<const char*, const char*>, 9> kOnlyRow = {{
      {"CATALOG", "SYSTEM"},
      {"SCHEMA", "BUILTIN"},
      {"NAME", "UTF8_BINARY"},
      {"LANGUAGE", nullptr},
      {"COUNTRY", nullptr},
      {"ACCENT_SENSITIVITY", "ACCENT_SENSITIVE"},
      {"CASE_SENSITIVITY", "CASE_SENSITIVE"},
      {"PAD_ATTRIBUTE", "NO_PAD"},
      {"ICU_VERSION", nullptr},
  }};
  std::vector<Value> row;
  Attributes columns;
  for (const auto& [name, text] : kOnlyRow) {
    columns.push_back(Attribute::New(name, TypeId::kString, text == nullptr));
    row.push_back(text == nullptr ? Value() : Value::Bytes(text));
  }
  return Scope::Of(MakePlan(node::Values{{std::move(row)}}, {}, std::move(columns)));
}

}  // namespace

std::vector<std::string> BuiltInFunctionNames() {
  std::vector<std::string> names = FunctionNames();
  for (const std::string_view list : {kOwnFunctions, kGenerators}) {
    for (const absl::string_view name :
         absl::StrSplit(absl::string_view(list.data(), list.size()), ' '))
      names.emplace_back(name);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::string VariableName(const ast::Name& name) {
  const std::string qualifier = Lower(Joined({name.begin(), name.end() - 1}, "."));
  return name.size() == 1 || IsAmong(qualifier, "session system.session") ? Lower(name.back()) : "";
}

std::optional<Item> Resolver::FindVariable(const ast::Expr& name, size_t& length) const {
  if (source_ == nullptr || name.source != nullptr) return std::nullopt;
  for (length = std::min<size_t>(name.parts.size(), 3); length > 0; --length) {
    const std::string variable = VariableName({name.parts.begin(), name.parts.begin() + length});
    if (ExprPtr value = source_->FindVariable(variable)) return Item{std::move(value)};
  }
  return std::nullopt;
}

ast::ExprPtr Resolver::ByPlace(const ast::Expr& call) {
  ast::Expr copy = call;
  if (std::ranges::any_of(call.args, IsByName)) {
    const std::vector<Parameter> parameters = ParametersOf(call.name);
    if (parameters.empty())
      call.position.Fail("NAMED_PARAMETERS_NOT_SUPPORTED",
                         QuotedName({call.name}) + " takes no argument by name.");
    copy.args = MatchArguments(call, parameters);
  }
  return ast::Make(std::move(copy));
}

ExprPtr Resolver::ResolveAs(const ast::Expr& call, const ast::ExprPtr& meant,
                            const Context& context) {
  kept_.push_back(meant);
  ExprPtr resolved = Resolve(*meant, context);
  spellings_[&call] = Spell(*meant, spellings_);
  return resolved;
}

ast::Name Resolver::Identifier(const ast::Expr& call) {
  CheckCount(call, 1);
  const ExprPtr text = Constant(call.args[0], "the argument of IDENTIFIER");
  if (!text->type.is(TypeId::kString) || text->value.is_null()) {
    call.position.Fail(
        text->value.is_null() ? "NOT_A_CONSTANT_STRING.NULL" : "NOT_A_CONSTANT_STRING.WRONG_TYPE",
        "IDENTIFIER takes a string that is not NULL.");
  }
  const ast::ExprPtr name = ParseColumnName(text->value.bytes());
  if (name->kind != ast::Expr::Kind::kColumn)
    call.position.Fail("PARSE_SYNTAX_ERROR", "IDENTIFIER takes no star.");
  return name->parts;
}

ExprPtr Resolver::OwnCall(const ast::Expr& call, const Context& context) {
  if (call.name == "=>")
    call.position.Fail("NAMED_PARAMETERS_NOT_SUPPORTED",
                       "This function takes no argument by name.");
  const auto routine = source_ == nullptr ? nullptr : source_->FindRoutine(call.name);
  const bool is_routine = routine != nullptr && !routine->gives_table;
  if (!is_routine &&
      !IsAmong(call.name,
               ": identifier window session_window window_time current_database current_schema"))
    return nullptr;
  CheckScalar(call, /*is_known=*/true);
  if (is_routine) {
    kept_.push_back(routine);
    return Inline(*routine, call, context);
  }
  if (IsTimeWindow(call)) return TimeWindow(call, context);
  if (call.name == "identifier")
    return ResolveAs(call, ast::Column(Identifier(call), call.position), context);
  const Exprs args = Arguments(call, context);
  if (call.name == ":") {
    if (!args[0]->type.is(TypeId::kVariant))
      call.position.Fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
                         "Only a variant has a path, and this is " + Quoted(args[0]->type) + ".");
    spellings_[&call] = Spell(*ast::Call("variant_get", call.args), spellings_);
    return Call("try_variant_get", args, call.position);
  }
  CheckCount(call, call.name == "window_time" ? 1 : 0);
  if (call.name == "window_time") return WindowTime(args[0], call.position);
  if (source_ == nullptr) ThrowUnsupported(call.name + " in " + context.place);
  return StringLiteral(source_->CurrentDatabase());
}

std::optional<Scope> Resolver::OwnTable(const ast::Expr& call) {
  if (call.name == "identifier")
    return Relation(*ast::Make(ast::rel::Named{Identifier(call)}, {}, call.position));
  if (IsAmong(call.name, "sql_keywords collations")) {
    CheckCount(call, 0);
    return call.name == "collations" ? CollationTable() : KeywordTable();
  }
  const auto routine = source_ == nullptr ? nullptr : source_->FindRoutine(call.name);
  if (routine == nullptr || !routine->gives_table) return std::nullopt;
  if (routine->expand_table) {
    // Only here are the statement's CTEs known.
    ast::Expr resolved = call;
    for (ast::ExprPtr& arg : resolved.args) {
      if (arg->kind != ast::Expr::Kind::kSubquery || arg->name != "table") continue;
      ast::Expr rows = *arg;
      rows.query = ast::Make(ast::rel::Resolved{FromPlan(Relation(*arg->query).Result())});
      arg = ast::Make(std::move(rows));
    }
    const ast::RelationPtr table = routine->expand_table(resolved);
    kept_.push_back(table);
    Scope scope = Relation(*table);
    scope.Qualify({call.name});
    return scope;
  }
  kept_.push_back(routine);
  const Scope nothing;
  Scope scope =
      Scope::Of(Inline(*routine, call, ContextOf(nothing, "a table function's argument"))->plan);
  scope.Qualify({call.name});
  return scope;
}

ExprPtr Resolver::Inline(const ast::Routine& routine, const ast::Expr& call,
                         const Context& context) {
  const ast::Exprs given = MatchArguments(call, routine.parameters);
  Attributes parameters;
  for (const Parameter& parameter : routine.parameters)
    parameters.push_back(Attribute::New(parameter.name, parameter.type));
  Exprs args(given.size());
  const auto resolve_args = [&](bool defaults, const Context& seen) {
    for (size_t i = 0; i < args.size(); ++i) {
      if ((given[i] == routine.parameters[i].fallback) != defaults) continue;
      const ExprPtr value = Resolve(*given[i], seen);
      At(given[i]->position, [&] { args[i] = Cast(value, parameters[i].type); });
    }
  };
  resolve_args(/*defaults=*/false, context);

  // No view has such a name.
  const ast::Name mark = {"", call.name};
  if (std::ranges::count(open_views_, mark) > 0)
    call.position.Fail("CYCLIC_FUNCTION_REFERENCE", QuotedName({call.name}) + " calls itself.");
  open_views_.push_back(mark);
  ast::CheckDepth(open_levels_ += routine.body->depth, call.position);
  Surroundings around = std::exchange(around_, {});
  Scope scope;
  resolve_args(/*defaults=*/true, ContextOf(scope, "a parameter's default"));
  spellings_[&call] = Spell(*ast::Call(call.name, given), spellings_);
  scope = Scope::Of(MakePlan(node::Values{}, {}, parameters));
  scope.Qualify({call.name});
  const Context inner = ContextOf(scope, "the body of a function");
  ExprPtr body = routine.gives_table
                     ? std::make_shared<Expr>(Expr{.kind = Expr::Kind::kSubquery,
                                                   .plan = TableBody(routine, call, inner)})
                     : Resolve(*routine.body, inner);
  if (routine.result && !routine.gives_table)
    At(routine.body->position, [&] { body = Cast(body, *routine.result); });
  around_ = std::move(around);
  open_levels_ -= routine.body->depth;
  open_views_.pop_back();

  std::vector<int> uses(args.size());
  body = ReplaceColumns(body, [&](const ExprPtr& column) {
    const Attribute* parameter = FindAttribute(parameters, column->id);
    if (parameter == nullptr) return column;
    const size_t place = parameter - parameters.data();
    if (++uses[place] > 1 && IsVolatile(*args[place])) {
      given[place]->position.Fail("UNSUPPORTED_FEATURE",
                                  "minispark does not support a random argument for a parameter "
                                  "that is used twice. Give it an alias in a subquery.");
    }
    return args[place];
  });
  CheckSize(*body, call.position);
  return body;
}

PlanPtr Resolver::TableBody(const ast::Routine& routine, const ast::Expr& call,
                            const Context& context) {
  const ast::Expr& body = *routine.body;
  if (body.kind != ast::Expr::Kind::kSubquery || body.name != "scalar")
    body.position.Fail("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY",
                       "A table function must return a query.");
  PlanPtr rows = Nested(*body.query, context).Result();
  if (!routine.result) return rows;
  const Schema& declared = routine.result->children();
  if (declared.size() != rows->output.size()) {
    body.position.Fail("USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH",
                       QuotedName({call.name}) + " declares " + std::to_string(declared.size()) +
                           " columns, but its query gives " + std::to_string(rows->output.size()) +
                           ".");
  }
  Exprs exprs = ExprsOf(rows->output);
  Attributes output;
  for (size_t i = 0; i < exprs.size(); ++i) {
    At(body.position, [&] { exprs[i] = Cast(exprs[i], declared[i].type); });
    output.push_back(
        {NewColumnId(), declared[i].name, declared[i].type, true, declared[i].metadata});
  }
  return MakePlan(node::Project{std::move(exprs)}, {rows}, std::move(output));
}

}  // namespace minispark::sql
