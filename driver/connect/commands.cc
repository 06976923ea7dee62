#include "driver/connect/catalog.h"
#include "driver/connect/execution.h"
#include "driver/connect/python_functions.h"
#include "driver/connect/trees.h"
#include "driver/sql/commands/command.h"
#include "executor/sql/formats/arrow_stream.h"

namespace minispark::connect {
namespace {

// The client makes a DataFrame of `result`: a query as it is, and of any other statement its rows.
void RunSql(const pb::SqlCommand& command, Session& session, Translator& translator,
            pb::Relation& result) {
  result = command.input();
  if (!command.has_input()) sql::ThrowUnsupported("clients older than Spark 4.0");
  const ast::Statement statement = translator.StatementOf(result);
  const sql::DataFrame rows(
      session.state(),
      sql::FromPlan(sql::RunCommand(statement, *session.state(), internal::Where::current())));
  if (statement.kind == ast::Statement::Kind::kQuery) return;
  if (statement.kind == ast::Statement::Kind::kClearCache) session.frames().UnpersistAll();
  if (statement.kind == ast::Statement::Kind::kRefresh && statement.name.empty())
    session.frames().NoteChange(statement.location);
  ByteWriter stream;
  sql::WriteArrowStream(rows.Schema(), rows.CollectBatches(), stream);
  result.mutable_local_relation()->set_data(std::string(stream.view()));
}

std::string Checkpoint(const pb::CheckpointCommand& command, Session& session,
                       Translator& translator) {
  const sql::PlanPtr plan = AnalyzedOf(translator.Frame(command.relation()))->plan;
  const auto kept =
      session.state()->Cache(plan, command.has_storage_level() ? LevelOf(command.storage_level())
                                                               : StorageLevel::kMemoryAndDisk);
  if (!command.local()) return session.frames().AddCheckpoint(kept->Checkpoint());
  if (command.eager()) sql::DataFrame(session.state(), ast::Make(ast::rel::Scan{kept})).Count();
  return session.frames().AddCheckpoint(kept);
}

template <class Message>
void Register(const Message& message, Session& session) {
  const PythonFunction function(message, *session.state(), session.frames());
  ast::Routine routine{.gives_table =
                           std::is_same_v<Message, pb::CommonInlineUserDefinedTableFunction>};
  if (routine.gives_table) {
    routine.expand_table = [function](const ast::Expr& call) {
      return function.CallAsTable(call.args);
    };
  } else {
    routine.expand = [function](const ast::Expr& call) { return function.Call(call); };
  }
  session.state()->relations().routines().Put(sql::Lowered(message.function_name()),
                                              std::make_shared<ast::Routine>(std::move(routine)));
}

}  // namespace

void RunCommand(const pb::Command& command, Session& session, Translator& translator,
                pb::ExecutePlanResponse& response) {
  switch (command.command_type_case()) {
    using enum pb::Command::CommandTypeCase;
    case kSqlCommand:
      return RunSql(command.sql_command(), session, translator,
                    *response.mutable_sql_command_result()->mutable_relation());
    case kCreateDataframeView: {
      const pb::CreateDataFrameViewCommand& view = command.create_dataframe_view();
      sql::RunCommand({.kind = ast::Statement::Kind::kCreateView,
                       .name = NameOf(view.name()),
                       .query = translator.Frame(view.input()).relation(),
                       .replace = view.replace(),
                       .temporary = true,
                       .global = view.is_global()},
                      *session.state(), internal::Where::current());
      return;
    }
    case kRegisterFunction:
      return Register(command.register_function(), session);
    case kRegisterTableFunction:
      return Register(command.register_table_function(), session);
    case kWriteOperation:
      return Write(command.write_operation(), session, translator);
    case kWriteOperationV2:
      return Write(command.write_operation_v2(), session, translator);
    case kCheckpointCommand:
      return response.mutable_checkpoint_command_result()->mutable_relation()->set_relation_id(
          Checkpoint(command.checkpoint_command(), session, translator));
    case kRemoveCachedRemoteRelationCommand:
      return session.frames().RemoveCheckpoint(
          command.remove_cached_remote_relation_command().relation().relation_id());
    default:
      FailUnsupported(command);
  }
}

}  // namespace minispark::connect
