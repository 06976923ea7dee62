#include <google/protobuf/descriptor.h>

#include <set>

#include "driver/connect/catalog.h"
#include "driver/connect/requests.h"
#include "driver/connect/translator.h"
#include "driver/connect/trees.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/optimizer/print.h"
#include "driver/sql/parser/schema_text.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/parser/sql_text.h"

namespace minispark::connect {
namespace {

using google::protobuf::Message;
using Request = pb::AnalyzePlanRequest;

constexpr const char* kSparkVersion = "4.1.2";

void AddFiles(const sql::Plan& plan, std::set<std::string>& files) {
  if (const auto* scan = plan.As<sql::node::Scan>()) {
    for (const std::string& path : sql::InputFilesOf(*scan->table)) files.insert(path);
  }
  for (const sql::PlanPtr& input : plan.inputs) AddFiles(*input, files);
}

// Numbers the plans by their first mention, and drops what says where the program made them.
void Canonicalize(Message& message, std::map<int64_t, int64_t>& ids) {
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->name() == "origin") {
      reflection.ClearField(&message, field);
    } else if (field->name() == "plan_id") {
      const int64_t id = reflection.GetInt64(message, field);
      reflection.SetInt64(&message, field, ids.emplace(id, ids.size()).first->second);
    } else if (field->message_type() != nullptr && !field->is_repeated()) {
      Canonicalize(*reflection.MutableMessage(&message, field), ids);
    } else if (field->message_type() != nullptr) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i)
        Canonicalize(*reflection.MutableRepeatedMessage(&message, field, i), ids);
    }
  }
}

// Equal plans give equal rows. The names of the result's columns do not count.
size_t SemanticHash(pb::Relation relation, Translator& translator) {
  const ast::Names names = translator.Frame(relation).ColumnNames();
  while (relation.has_to_df()) relation = pb::Relation(relation.to_df().input());
  for (int i = 0; i < relation.project().expressions_size(); ++i) {
    pb::Expression& item = *relation.mutable_project()->mutable_expressions(i);
    if (item.has_alias()) item = pb::Expression(item.alias().expr());
  }
  for (int i = 0; i < relation.with_columns().aliases_size(); ++i) {
    std::string& name = *relation.mutable_with_columns()->mutable_aliases(i)->mutable_name(0);
    name = std::to_string(std::ranges::find(names, name) - names.begin());
  }
  std::map<int64_t, int64_t> ids;
  Canonicalize(relation, ids);
  return HashOf(relation);
}

std::string Explain(const sql::DataFrame& frame, Request::Explain::ExplainMode mode) {
  std::string text;
  if (mode == Request::Explain::EXPLAIN_MODE_EXTENDED ||
      mode == Request::Explain::EXPLAIN_MODE_COST) {
    const sql::PlanPtr plan = AnalyzedOf(frame)->plan;
    text = "== Analyzed Logical Plan ==\n" + sql::PrintPlan(plan) +
           "\n== Optimized Logical Plan ==\n" +
           sql::PrintPlan(sql::Optimize(plan, *frame.session()->config())) + "\n";
  }
  return text + "== Physical Plan ==\n" + frame.ExplainString();
}

// Caching all of a table or view serves every query of that name.
std::optional<sql::CatalogName> WholeTable(const pb::Relation& relation, Session& session) {
  if (!relation.read().has_named_table()) return std::nullopt;
  return session.state()->relations().Resolve(
      NameOf(relation.read().named_table().unparsed_identifier()));
}

void Persist(const Request::Persist& request, Session& session, Translator& translator) {
  const pb::Relation& relation = request.relation();
  translator.Frame(relation);
  const int64_t id = relation.common().plan_id();
  const auto before = session.frames().FindPersisted(id);
  if (before && before->plan_hash == HashOf(relation)) return;
  const StorageLevel level =
      request.has_storage_level() ? LevelOf(request.storage_level()) : StorageLevel::kMemoryAndDisk;
  if (level == StorageLevel::kNone) return;
  const auto table = WholeTable(relation, session);
  if (table) session.state()->relations().Cache(*table);
  session.frames().Persist(id, {HashOf(relation), request.storage_level().SerializeAsString(),
                                table ? StorageLevel::kNone : level});
}

void FillStorageLevel(const pb::Relation& relation, Session& session, pb::StorageLevel& level) {
  level.set_replication(1);
  const auto table = WholeTable(relation, session);
  if (table && !session.state()->relations().IsCached(*table)) return;
  const auto persisted = session.frames().FindPersisted(relation.common().plan_id());
  if (persisted && !persisted->requested_level.empty()) {
    level.ParseFromString(persisted->requested_level);
  } else if (persisted || table) {
    level.set_use_memory(true);
    level.set_use_disk(true);
    level.set_deserialized(true);
  }
}

std::string Ddl(const sql::Schema& schema) {
  ast::Names columns;
  for (const sql::Field& field : schema) {
    columns.push_back(sql::NameInSql(field.name) + " " + sql::DeclaredTypeInSql(field) +
                      sql::CommentInSql(field));
  }
  return sql::Joined(columns, ",");
}

}  // namespace

void Analyze(const Request& request, Session& session, pb::AnalyzePlanResponse& response) {
  Translator translator(session.state(), session.frames());
  const auto frame_of = [&](const auto& asked) { return translator.Frame(asked.plan().root()); };
  switch (request.analyze_case()) {
    case Request::kSchema:
      return Fill(Type::Struct(frame_of(request.schema()).Schema()),
                  *response.mutable_schema()->mutable_schema());
    case Request::kExplain:
      return response.mutable_explain()->set_explain_string(
          Explain(frame_of(request.explain()), request.explain().explain_mode()));
    case Request::kIsLocal:
      frame_of(request.is_local());
      return response.mutable_is_local()->set_is_local(
          request.is_local().plan().root().has_local_relation());
    case Request::kIsStreaming:
      frame_of(request.is_streaming());
      return response.mutable_is_streaming()->set_is_streaming(false);
    case Request::kInputFiles: {
      std::set<std::string> files;
      AddFiles(*AnalyzedOf(frame_of(request.input_files()))->plan, files);
      return response.mutable_input_files()->mutable_files()->Add(files.begin(), files.end());
    }
    case Request::kSparkVersion:
      return response.mutable_spark_version()->set_version(kSparkVersion);
    case Request::kDdlParse:
      return Fill(sql::ParseSchemaText(request.ddl_parse().ddl_string()),
                  *response.mutable_ddl_parse()->mutable_parsed());
    case Request::kJsonToDdl:
      return response.mutable_json_to_ddl()->set_ddl_string(
          Ddl(SchemaOfText(request.json_to_ddl().json_string())));
    case Request::kSameSemantics:
      return response.mutable_same_semantics()->set_result(
          SemanticHash(request.same_semantics().target_plan().root(), translator) ==
          SemanticHash(request.same_semantics().other_plan().root(), translator));
    case Request::kSemanticHash:
      return response.mutable_semantic_hash()->set_result(
          static_cast<int32_t>(SemanticHash(request.semantic_hash().plan().root(), translator)));
    case Request::kPersist:
      response.mutable_persist();
      return Persist(request.persist(), session, translator);
    case Request::kUnpersist:
      response.mutable_unpersist();
      if (const auto table = WholeTable(request.unpersist().relation(), session))
        session.state()->relations().Uncache(*table);
      return session.frames().Unpersist(request.unpersist().relation().common().plan_id());
    case Request::kGetStorageLevel:
      return FillStorageLevel(request.get_storage_level().relation(), session,
                              *response.mutable_get_storage_level()->mutable_storage_level());
    default:
      FailUnsupported(request);
  }
}

}  // namespace minispark::connect
