#include "driver/connect/python_functions.h"

#include <nlohmann/json.hpp>

#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/api/rdd_base.h"
#include "driver/connect/python_environment.h"
#include "driver/connect/types.h"
#include "driver/sql/analyzer/column_names.h"
#include "driver/sql/api/session_state.h"
#include "driver/sql/catalog/origins.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/parser/spelling.h"
#include "executor/python/kernels.h"
#include "executor/rdd/action_kernels.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/python.h"
#include "executor/sql/sources/arrow_frames.h"
#include "spark/connect/relations.pb.h"

namespace minispark::connect {
namespace {

using Json = nlohmann::json;

// PySpark's numbers for the kinds of aggregates.
bool IsAggregate(int kind) { return kind == 202 || kind == 252; }

std::string JsonOf(const sql::Schema& schema) { return sql::TypeToJson(Type::Struct(schema)); }

internal::NodePtr Applied(const python::Function& function, const internal::NodePtr& frames) {
  return internal::NarrowNode<python::FunctionKernel>(frames, "Python", {}, false,
                                                      internal::Serialize(function, 0));
}

internal::NodePtr FramesOf(const std::shared_ptr<sql::Query>& query, const sql::PlanPtr& plan) {
  return sql::NodeAfter(query, internal::kKernelId<sql::BatchesToArrow>, "", {},
                        internal::Serialize(sql::SchemaOf(plan->output)));
}

// A query's rows after a function has had them. Nothing runs before the first scan.
class MappedTable : public sql::Table {
 public:
  MappedTable(sql::PlanPtr input, python::Function function, sql::Schema schema, bool is_barrier)
      : is_barrier_(is_barrier),
        plan_(std::move(input)),
        function_(std::move(function)),
        schema_(std::move(schema)),
        statistics_(sql::UnknownStatistics(schema_)) {}

  std::string Describe() const override { return "result of " + function_.label; }
  const sql::Schema& schema() const override { return schema_; }
  const sql::TableStatistics& statistics() const override { return statistics_; }

  internal::NodePtr Scan(const sql::ScanRequest& request) const override {
    if (request.dry)
      return std::make_shared<internal::Node>(request.runtime, internal::NodeSpec{.partitions = 1});
    const auto query = std::make_shared<sql::Query>(
        request.runtime, request.config, sql::Optimize(plan_, request.config), request.where);
    const internal::NodePtr frames = FramesOf(query, plan_);
    // The scheduler cannot start tasks together, which a lone one does not need.
    if (is_barrier_ && frames->partitions > 1)
      sql::ThrowUnsupported("barrier execution of more than one partition");
    return TableOfArrowFrames(Applied(function_, frames), schema_)->Scan(request);
  }

 private:
  const bool is_barrier_;
  const sql::PlanPtr plan_;
  const python::Function function_;
  const sql::Schema schema_;
  const sql::TableStatistics statistics_;
};

// Takes the names off the arguments that have one. Those of the others are null.
Json KeywordsOf(ast::Exprs& args) {
  Json keywords = Json::array();
  for (ast::ExprPtr& arg : args) {
    const bool is_named = arg->IsCall("=>");
    if (!is_named && !keywords.empty() && !keywords.back().is_null())
      throw SqlError("UNEXPECTED_POSITIONAL_ARGUMENT",
                     "An argument without a name follows one with a name.");
    keywords.push_back(is_named ? Json(arg->args[0]->value.bytes()) : Json());
    if (is_named) arg = arg->args[1];
  }
  return keywords;
}

std::string ColumnNameOf(const std::string& function, const ast::Exprs& args) {
  ast::Names texts;
  for (const ast::ExprPtr& arg : args) {
    texts.push_back(arg->IsCall("=>")
                        ? arg->args[0]->value.bytes() + " => " + sql::Spell(*arg->args[1], {})
                        : sql::Spell(*arg, {}));
  }
  return function + "(" + sql::Joined(texts, ", ") + ")";
}

ast::ExprPtr Star() { return ast::Make({.kind = ast::Expr::Kind::kStar}); }

// Whether a row is the first of its group. A window gives each group's rows together and in order.
ast::ExprPtr StartsGroup(ast::Exprs keys, ast::Exprs order) {
  if (order.empty()) order = {Whole(0, TypeId::kBoolean)};
  const auto window = std::make_shared<ast::Window>(
      ast::Window{.partition_by = std::move(keys), .order_by = std::move(order)});
  return ast::Call(
      "=", {ast::Make({.kind = ast::Expr::Kind::kCall, .name = "row_number", .window = window}),
            Whole(1)});
}

}  // namespace

struct PythonFunction::State {
  python::Function Prepare(const char* mode, Json description) const {
    description.update({{"mode", mode},
                        {"kind", kind},
                        {"name", name},
                        {"version", version},
                        {"time_zone", session.time_zone()},
                        {"batch_rows", session.config()->Number(settings::kArrowBatchRows)}});
    return python::Environment::Get().Prepare("minispark.udf", "the UDF " + name,
                                              std::move(description), code,
                                              frames.artifacts().SharedFiles(), frames.id());
  }

  ast::ExprPtr Scalar(const char* mode, const std::string& column, const Type& type,
                      const Json& keywords, ast::Exprs args) const {
    const python::Function function =
        Prepare(mode, {{"keywords", keywords}, {"result", sql::TypeToJson(type)}});
    args.insert(
        args.begin(),
        {Text(column), ast::Literal(TypeId::kBinary, Value::Bytes(internal::Serialize(function))),
         ast::Literal(type, {})});
    return ast::Call(deterministic ? sql::kPythonCall : sql::kVolatilePythonCall, std::move(args));
  }

  ast::RelationPtr Mapped(const char* mode, const sql::DataFrame& input, const sql::Schema& output,
                          Json description = Json::object(), bool is_barrier = false) const {
    description.update({{"inputs", JsonOf(input.Schema())}, {"result", JsonOf(output)}});
    const auto over = [function = Prepare(mode, std::move(description)), output,
                       is_barrier](const sql::PlanPtr& plan) {
      return std::make_shared<MappedTable>(plan, function, output, is_barrier);
    };
    const sql::PlanPtr plan = AnalyzedOf(input)->plan;
    return ast::Make(ast::rel::Scan{sql::OfQuery(over(plan), plan, over)});
  }

  // A table function without a type has a method that gives one, and only a task can call that.
  sql::Schema OutputOf(const sql::DataFrame& arguments, Json description) const {
    if (result) return result->children();
    description["inputs"] = JsonOf(arguments.Schema());
    const internal::NodePtr node = Applied(Prepare("analyze", std::move(description)),
                                           ArrowFramesOf(arguments.Limit(1).Coalesce(1)));
    const std::vector<SharedBytes> results =
        internal::ActionRun(*node, "Analyze", {})
            .RunAll(node, internal::kKernelId<internal::CollectKernel<std::string>>,
                    internal::Serialize(UINT64_MAX));
    ByteReader in(results.at(0));
    in.Get<uint64_t>();
    return sql::TypeFromJson(in.GetText()).children();
  }

  sql::DataFrame Frame(const ast::RelationPtr& tree) const {
    return {session.shared_from_this(), tree};
  }

  // The session holds a registered function, so this must not hold the session.
  sql::SessionState& session;
  Frames& frames;
  std::string name;
  bool deterministic = true;
  int kind = 0;
  std::string version;
  std::string code;
  std::optional<Type> result;
};

PythonFunction::PythonFunction(const pb::CommonInlineUserDefinedFunction& message,
                               sql::SessionState& session, Frames& frames) {
  if (!message.has_python_udf())
    sql::ThrowUnsupported("JVM classes and jars, such as " + message.function_name());
  const pb::PythonUDF& udf = message.python_udf();
  state_ = std::make_shared<State>(State{session, frames, message.function_name(),
                                         message.deterministic(), udf.eval_type(), udf.python_ver(),
                                         udf.command(), TypeOf(udf.output_type())});
}

PythonFunction::PythonFunction(const pb::CommonInlineUserDefinedTableFunction& message,
                               sql::SessionState& session, Frames& frames) {
  const pb::PythonUDTF& udtf = message.python_udtf();
  std::optional<Type> result;
  if (udtf.has_return_type()) result = TypeOf(udtf.return_type());
  if (result && !result->is(TypeId::kStruct))
    FailInvalid("The type of the UDTF " + message.function_name() + " must be a struct.");
  state_ = std::make_shared<State>(State{session, frames, message.function_name(),
                                         message.deterministic(), udtf.eval_type(),
                                         udtf.python_ver(), udtf.command(), result});
}

ast::ExprPtr PythonFunction::Call(const ast::Expr& call) const {
  const std::string column = ColumnNameOf(state_->name, call.args);
  ast::Exprs args = call.args;
  const Json keywords = KeywordsOf(args);
  if (!IsAggregate(state_->kind)) {
    if (call.window != nullptr)
      throw SqlError("UNSUPPORTED_EXPR_FOR_WINDOW", state_->name + " is no aggregate function.");
    return state_->Scalar("scalar", column, *state_->result, keywords, std::move(args));
  }
  for (size_t at = 0; at < args.size(); ++at)
    args[at] = ast::Alias(args[at], "_" + std::to_string(at));
  ast::Expr group = call;
  group.name = "collect_list";
  group.args = {ast::Call("struct", std::move(args))};
  return state_->Scalar("aggregate", column, *state_->result, keywords,
                        {ast::Make(std::move(group))});
}

ast::RelationPtr PythonFunction::MapPartitions(const sql::DataFrame& input, bool is_barrier) const {
  return state_->Mapped("map", input, state_->result->children(), Json::object(), is_barrier);
}

// The worker gets whether a row starts a group, its keys, and a struct for each input, of which
// one is the row.
ast::RelationPtr PythonFunction::MapGroups(const std::vector<GroupedInput>& inputs) const {
  const size_t key_count = inputs[0].keys.size();
  ast::Exprs keys;
  ast::Names names;
  for (size_t at = 0; at < key_count + inputs.size(); ++at)
    names.push_back("_" + std::to_string(at));
  for (size_t at = 0; at < key_count; ++at) keys.push_back(ast::Column({names[at]}));
  std::optional<sql::DataFrame> all;
  for (const GroupedInput& input : inputs) {
    if (input.keys.size() != key_count)
      FailInvalid("Both sides of a cogroup need equally many keys.");
    ast::Exprs items = input.keys;
    for (const GroupedInput& each : inputs)
      items.push_back(&each == &input ? ast::Call("struct", {Star()})
                                      : ast::Literal(TypeId::kNull, {}));
    const sql::DataFrame side =
        state_->Frame(Select(std::move(items), input.rows.relation())).ToDF(names);
    all = all ? all->Union(side) : side;
  }
  return state_->Mapped("groups",
                        state_->Frame(Select({StartsGroup(keys, {}), Star()}, all->relation())),
                        state_->result->children(), {{"keys", key_count}});
}

// The worker gets whether a row starts a group, and then the arguments.
ast::RelationPtr PythonFunction::CallAsTable(ast::Exprs args) const {
  Json description = {{"keywords", KeywordsOf(args)}, {"table", nullptr}};
  std::optional<GroupedInput> table;
  for (ast::ExprPtr& arg : args) {
    if (arg->kind != ast::Expr::Kind::kSubquery || arg->name != "table") continue;
    if (table) sql::ThrowUnsupported("more than one table among a function's arguments");
    table = {state_->Frame(arg->query), arg->window->partition_by, arg->window->order_by};
    description["table"] = &arg - args.data();
    arg = ast::Call("struct", {Star()});
  }
  const bool has_groups = table && !table->keys.empty();
  ast::Exprs items = args;
  items.insert(items.begin(),
               has_groups ? StartsGroup(table->keys, table->order) : Whole(0, TypeId::kBoolean));
  std::optional<sql::DataFrame> arguments;
  try {
    arguments = state_->Frame(table ? Select(items, table->rows.relation())
                                    : ast::Make(ast::rel::Select{items}));
  } catch (const SqlError&) {
    // They may be columns of a lateral join's other side.
    if (table || !state_->result) throw;
    const ast::ExprPtr rows = state_->Scalar("lateral", state_->name, Type::Array(*state_->result),
                                             description["keywords"], args);
    return ast::Make(ast::rel::Function{"inline", {rows}});
  }
  return state_->Mapped("table", *arguments, state_->OutputOf(*arguments, description),
                        description);
}

internal::NodePtr ArrowFramesOf(const sql::DataFrame& frame) {
  const sql::PlanPtr plan = AnalyzedOf(frame)->plan;
  return FramesOf(frame.session()->Prepare(plan, internal::Where::current()), plan);
}

sql::TablePtr TableOfArrowFrames(const internal::NodePtr& frames, const sql::Schema& schema) {
  return sql::BatchTable(
      internal::NarrowNode<sql::ArrowToBatches>(frames, "", {}, false, internal::Serialize(schema)),
      schema);
}

}  // namespace minispark::connect
