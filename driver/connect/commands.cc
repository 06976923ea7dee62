#include "driver/connect/catalog.h"
#include "driver/connect/execution.h"
#include "driver/connect/python_functions.h"
#include "driver/connect/requests.h"
#include "driver/connect/trees.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/formats/arrow_stream.h"

namespace minispark::connect {
namespace {

// The client makes a DataFrame of `result`: a query as it is, and of any other statement its rows.
void RunSql(const pb::SqlCommand& command, Session& session, Translator& translator,
            pb::Relation& result) {
  result = command.input();
  if (!command.has_input()) sql::ThrowUnsupported("clients older than Spark 4.0");
  const ast::Statement statement = translator.StatementOf(result);
  // The DataFrame keeps the values that `${key}` has now.
  pb::SQL& text =
      *(result.has_with_relations() ? result.mutable_with_relations()->mutable_root() : &result)
           ->mutable_sql();
  text.set_query(session.state()->Substituted(text.query()));
  const sql::DataFrame rows(
      session.state(),
      sql::FromPlan(sql::RunCommand(statement, *session.state(), internal::Where::current())));
  if (statement.kind == ast::Statement::Kind::kQuery) return;
  if (statement.kind == ast::Statement::Kind::kClearCache) session.frames().UnpersistAll();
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
void Register(const Message& message, const pb::Command& command, Session& session) {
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
  session.state()->relations().routines().Put(Lower(message.function_name()),
                                              std::make_shared<ast::Routine>(std::move(routine)));
  session.frames().NoteRegistration(Lower(message.function_name()), command.SerializeAsString());
}

void Register(const pb::Command& command, Session& session) {
  command.has_register_function() ? Register(command.register_function(), command, session)
                                  : Register(command.register_table_function(), command, session);
}

}  // namespace

void CopySession(Session& from, Session& to) {
  for (const auto& [key, value] : from.state()->AllSettings()) {
    if (sql::SessionState::IsChangeable(key)) to.state()->Set(key, value);
  }
  sql::Relations& known = from.state()->relations();
  sql::Relations& copied = to.state()->relations();
  copied.Use(known.database());
  for (const std::string& name : known.TempViews("")) {
    if (const auto view = known.FindTempView({"", name}))
      copied.PutTempView({"", name}, *view, /*replace=*/true);
  }
  for (const std::string& name : known.variables().Names())
    copied.variables().Put(name, known.variables().Find(name).value);
  for (const std::string& name : from.frames().artifacts().Names())
    to.frames().artifacts().Add(name, *from.frames().artifacts().Find(name), *to.state()->config());
  for (const std::string& name : known.routines().Names()) {
    const auto routine = known.routines().Find(name).value;
    if (routine == nullptr || routine->body != nullptr) {
      copied.routines().Put(name, routine);
      continue;
    }
    // A Python function belongs to one session.
    pb::Command command;
    ParseRequest(from.frames().Registrations()[name], command);
    Register(command, to);
  }
}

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
    case kRegisterTableFunction:
      return Register(command, session);
    case kWriteOperation:
      return Write(command.write_operation(), session, translator);
    case kWriteOperationV2:
      return Write(command.write_operation_v2(), session, translator);
    case kMergeIntoTableCommand:
      return Merge(command.merge_into_table_command(), session, translator);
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
