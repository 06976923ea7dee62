#include "executor/sql/functions/python.h"

#include <atomic>

#include "common/serialization/codec.h"
#include "executor/python/run.h"
#include "executor/sql/formats/arrow_stream.h"
#include "executor/sql/formats/json/document.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

python::Function FunctionOf(const Expr& call) {
  return internal::Deserialize<python::Function>(call.args[0]->value.bytes());
}

// What all UDFs of a task add to accumulators counts as one computation of its stage.
ComputeScope ScopeOfCalls(const TaskContext& task) {
  return {.node = -1 - task.info.stage, .partition = task.info.partition, .serial = -1};
}

bool IsAggregate(const Expr& call) {
  const python::Function function = FunctionOf(call);
  JsonParser parser({});
  return parser.Parse(function.description)->Find("mode")->text == "aggregate";
}

// One worker for as long as the task evaluates the call. It answers each batch with one.
class Conversation {
 public:
  Conversation(TaskContext& task, const Call& call)
      : arguments_(ArgumentsOf(*call.expr)),
        is_aggregate_(IsAggregate(*call.expr)),
        run_(
            task, FunctionOf(*call.expr), call.partition, ScopeOfCalls(task),
            [this](std::string frame) { answer_ = std::move(frame); },
            TypeToJson(Type::Struct(arguments_))) {}

  // Only a worker that has finished is used again.
  ~Conversation() {
    try {
      while (is_waiting_ && run_.Wants(0)) run_.EndInput();
    } catch (...) {  // NOLINT(bugprone-empty-catch): every row has had its answer.
    }
  }

  Vector Answer(const Call& call) {
    if (is_aggregate_) return Aggregate(call, call.args.back());
    return Ask(call, {call.rows, {call.args.begin() + kFirstPythonArgument, call.args.end()}});
  }

 private:
  // In a window, the rows that have one frame share one array, and so one call.
  Vector Aggregate(const Call& call, const Vector& groups) {
    if (last_ && groups.is_constant() && last_->group.child(0).SharesEntries(groups.child(0)) &&
        IsSame(last_->group.At<Range>(0), groups.At<Range>(0)))
      return last_->result.Repeat(0, call.rows);
    std::vector<uint32_t> firsts;
    std::vector<uint32_t> places;
    for (int row = 0; row < call.rows; ++row) {
      if (row == 0 || !IsSame(groups.At<Range>(row - 1), groups.At<Range>(row)))
        firsts.push_back(row);
      places.push_back(firsts.size() - 1);
    }
    const Vector results = Ask(call, Batch{call.rows, {groups}}.Take(firsts));
    last_ = {groups.Repeat(call.rows - 1, 1), results.Repeat(results.size() - 1, 1)};
    return results.Take(places);
  }

  static bool IsSame(Range left, Range right) {
    return left.offset == right.offset && left.size == right.size;
  }

  Vector Ask(const Call& call, const Batch& batch) {
    ByteWriter frame;
    WriteArrowStream(arguments_, {&batch, 1}, frame);
    is_waiting_ = false;
    if (run_.Wants(0)) run_.Give(frame.view());
    is_waiting_ = run_.Wants(0);
    const std::vector<Batch> answers =
        ReadArrowStream(std::exchange(answer_, {}), Schema{{"result", call.type}}, batch.rows)
            .batches;
    if (answers.size() != 1 || answers[0].rows != batch.rows)
      throw Error(PythonCallLabel(*call.expr) + " gave the wrong number of rows.");
    return answers[0].columns[0];
  }

  static Schema ArgumentsOf(const Expr& call) {
    Schema schema;
    for (const ExprPtr& argument : std::span(call.args).subspan(kFirstPythonArgument))
      schema.push_back({"_" + std::to_string(schema.size()), argument->type});
    return schema;
  }

  struct Aggregated {
    Vector group;
    Vector result;
  };

  const Schema arguments_;
  const bool is_aggregate_;
  std::optional<Aggregated> last_;
  std::string answer_;
  python::Run run_;
  bool is_waiting_ = false;
};

Vector CallPython(Call& call) {
  TaskContext* task = TaskContext::Current();
  if (task == nullptr) ThrowUnsupported("a Python UDF where a constant is needed");
  auto& conversation = call.State<std::optional<Conversation>>();
  if (!conversation) conversation.emplace(*task, call);
  return conversation->Answer(call);
}

ExprPtr ResolvePython(Binding& call) {
  call.args.erase(call.args.begin());
  if (call.ExpectConstant(0, TypeId::kBinary).is_null()) call.Reject(0, "a Python function");
  const auto expr = std::make_shared<Expr>(*call.Make(call.type(1)));
  expr->is_volatile = std::exchange(expr->name, kPythonCall) == kVolatilePythonCall;
  // Calls that are alike in everything are evaluated once.
  static std::atomic<ColumnId> last_id = 0;
  if (expr->is_volatile) expr->id = ++last_id;
  return expr;
}

}  // namespace

std::string PythonCallLabel(const Expr& call) { return FunctionOf(call).label; }

void RegisterPythonCalls(FunctionRegistry& registry) {
  for (const char* name : {kPythonCall, kVolatilePythonCall})
    registry.Add(name, kFirstPythonArgument + 1, Function::kAny, ResolvePython, CallPython);
}

}  // namespace minispark::sql
