#include "driver/connect/catalog.h"

#include "driver/connect/trees.h"
#include "driver/connect/types.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/delta/delta_table.h"
#include "driver/sql/metadata.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "spark/connect/catalog.pb.h"

namespace minispark::connect {
namespace {

using Kind = ast::Statement::Kind;
using sql::Row;

Value Words(const std::string& text) { return text.empty() ? Value() : Value::Bytes(text); }

ast::RelationPtr Answer(bool yes) { return Cell("value", TypeId::kBoolean, Value::Integer(yes)); }
ast::RelationPtr Answer(const std::string& text) {
  return Cell("value", TypeId::kString, Value::Bytes(text));
}

// The client goes by the places of the columns. Each letter is a text, a list of texts or a flag.
ast::RelationPtr Listing(std::string_view columns, std::vector<Row> rows) {
  sql::Schema schema;
  for (const char letter : columns) {
    schema.push_back({"_" + std::to_string(schema.size() + 1), letter == 'l'
                                                                   ? Type::Array(TypeId::kString)
                                                               : letter == 'f' ? TypeId::kBoolean
                                                                               : TypeId::kString});
  }
  return Rows(schema, std::move(rows));
}

template <class Call>
std::optional<std::string> PatternOf(const Call& call) {
  return call.has_pattern() ? std::optional(call.pattern()) : std::nullopt;
}

template <class Call>
ast::Name TableOf(const Call& call) {
  return call.has_db_name() ? ast::Name{call.db_name(), call.table_name()}
                            : NameOf(call.table_name());
}

class Calls {
 public:
  explicit Calls(const std::shared_ptr<sql::SessionState>& session)
      : session_(session), relations_(session->relations()), catalog_(relations_.catalog()) {}

  std::vector<Row> Run(const ast::Statement& statement) const {
    const auto plan = sql::RunCommand(statement, *session_, internal::Where::current());
    return sql::DataFrame(session_, sql::FromPlan(plan)).Collect();
  }
  ast::RelationPtr Do(const ast::Statement& statement) const {
    Run(statement);
    return Rows({}, {});
  }
  // Throws if there is none.
  sql::DataFrame Table(const ast::Name& name) const {
    return {session_, ast::Make(ast::rel::Named{name})};
  }

  bool HasTable(const ast::Name& name) const {
    const sql::CatalogName full = relations_.Resolve(name);
    return relations_.FindTempView(full) || catalog_.Find(full);
  }

  bool IsCached(const ast::Name& name) const {
    const auto cache = sql::CacheReadBy(*AnalyzedOf(Table(name))->plan);
    return relations_.IsCached(relations_.Resolve(name)) || (cache && cache->is_persisted());
  }

  ast::RelationPtr Databases(const std::vector<Row>& names) const {
    std::vector<Row> rows;
    for (const Row& name : names) {
      const sql::DatabaseEntry entry = catalog_.GetDatabase(name[0].bytes());
      rows.push_back({name[0], Words(sql::kCatalogName),
                      Value::Bytes(name[0].bytes() == sql::kDefaultDatabase ? "default database"
                                                                            : entry.comment),
                      Words((entry.location.starts_with('/') ? "file:" : "") + entry.location)});
    }
    return Listing("tttt", std::move(rows));
  }

  ast::RelationPtr Tables(const std::vector<sql::CatalogName>& names) const {
    std::vector<Row> rows;
    for (const sql::CatalogName& name : names) {
      const bool temporary = sql::IsTemporary(name);
      const sql::TableEntry entry = catalog_.Find(name).value_or(sql::TableEntry());
      rows.push_back({Words(name.name), Words(temporary ? "" : sql::kCatalogName),
                      Value::Items(Row(name.database.empty() ? 0 : 1, Words(name.database))),
                      Words(entry.comment),
                      Words(temporary                                       ? "TEMPORARY"
                            : entry.is_view()                               ? "VIEW"
                            : entry.kind == sql::TableEntry::Kind::kManaged ? "MANAGED"
                                                                            : "EXTERNAL"),
                      Value::Integer(temporary)});
    }
    return Listing("ttlttf", std::move(rows));
  }

  ast::RelationPtr Columns(const ast::Name& name) const {
    const sql::TableEntry entry =
        sql::delta::WithLog(catalog_.Find(relations_.Resolve(name)).value_or(sql::TableEntry()));
    std::vector<Row> rows;
    for (const sql::Field& column : Table(name).Schema()) {
      rows.push_back({Words(column.name), Words(sql::CommentOf(column.metadata).value_or("")),
                      Words(column.type.ToString()), Value::Integer(column.nullable),
                      Value::Integer(std::ranges::count(entry.partition_columns, column.name)),
                      Value::Integer(0), Value::Integer(0)});
    }
    return Listing("tttffff", std::move(rows));
  }

  std::vector<Row> Functions(std::optional<std::string> pattern) const {
    std::vector<Row> rows = Run({.kind = Kind::kShowFunctions, .pattern = std::move(pattern)});
    for (Row& row : rows) row = {row[0], {}, {}, {}, Value::Bytes(""), Value::Integer(1)};
    return rows;
  }
  std::vector<Row> Function(const std::string& name) const {
    std::vector<Row> rows = Functions({});
    std::erase_if(rows, [&](const Row& row) { return !SameLetters(row[0].bytes(), name); });
    return rows;
  }

  template <class Call>
  ast::RelationPtr CreateTable(const Call& call, const std::string& comment) const {
    const ast::Name name = NameOf(call.table_name());
    Run({.kind = Kind::kCreateTable,
         .name = name,
         .columns = call.has_schema() ? TypeOf(call.schema()).children() : sql::Schema(),
         .format = Lower(call.source()),
         .options = {call.options().begin(), call.options().end()},
         .location = call.path(),
         .comment = comment});
    return Rows(Table(name).Schema(), {});
  }

  ast::RelationPtr DropView(const sql::CatalogName& name) const {
    const bool exists = relations_.FindTempView(name).has_value();
    relations_.DropTempView(name);
    return Answer(exists);
  }

 private:
  const std::shared_ptr<sql::SessionState>& session_;
  sql::Relations& relations_;
  const sql::Catalog& catalog_;
};

}  // namespace

ast::Name NameOf(const std::string& text) {
  const ast::ExprPtr name = sql::ParseColumnName(text);
  if (name->kind == ast::Expr::Kind::kColumn) return name->parts;
  throw SqlError("PARSE_SYNTAX_ERROR", "'" + text + "' is no name.");
}

ast::RelationPtr RunCatalogCall(const pb::Catalog& call,
                                const std::shared_ptr<sql::SessionState>& session, Frames& frames) {
  const Calls calls(session);
  sql::Relations& relations = session->relations();
  switch (call.cat_type_case()) {
    using enum pb::Catalog::CatTypeCase;
    case kCurrentCatalog:
      return Answer(std::string(sql::kCatalogName));
    case kSetCurrentCatalog:
      if (call.set_current_catalog().catalog_name() == sql::kCatalogName) return Rows({}, {});
      throw SqlError("CATALOG_NOT_FOUND", "The only catalog is `spark_catalog`.");
    case kListCatalogs: {
      const bool listed = sql::MatchesPattern(PatternOf(call.list_catalogs()), sql::kCatalogName);
      return Listing("tt", std::vector<Row>(listed ? 1 : 0, {Words(sql::kCatalogName), {}}));
    }
    case kCurrentDatabase:
      return Answer(relations.database());
    case kSetCurrentDatabase:
      return calls.Do({.kind = Kind::kUse, .name = NameOf(call.set_current_database().db_name())});
    case kListDatabases:
      return calls.Databases(
          calls.Run({.kind = Kind::kShowDatabases, .pattern = PatternOf(call.list_databases())}));
    case kGetDatabase:
      return calls.Databases({{Words(Lower(NameOf(call.get_database().db_name()).back()))}});
    case kDatabaseExists:
      return Answer(relations.catalog()
                        .FindDatabase(Lower(NameOf(call.database_exists().db_name()).back()))
                        .has_value());
    case kListTables: {
      const pb::ListTables& list = call.list_tables();
      std::vector<sql::CatalogName> names;
      for (const Row& row :
           calls.Run({.kind = Kind::kShowTables,
                      .name = list.has_db_name() ? NameOf(list.db_name()) : ast::Name(),
                      .pattern = PatternOf(list)})) {
        names.push_back({row[0].bytes(), row[1].bytes()});
      }
      return calls.Tables(names);
    }
    case kGetTable:
      if (!calls.HasTable(TableOf(call.get_table()))) calls.Table(TableOf(call.get_table()));
      return calls.Tables({relations.Resolve(TableOf(call.get_table()))});
    case kTableExists:
      return Answer(calls.HasTable(TableOf(call.table_exists())));
    case kListColumns:
      return calls.Columns(TableOf(call.list_columns()));
    case kListFunctions:
      return Listing("ttlttf", calls.Functions(PatternOf(call.list_functions())));
    case kFunctionExists:
      return Answer(!calls.Function(call.function_exists().function_name()).empty());
    case kGetFunction: {
      const std::string& name = call.get_function().function_name();
      if (const auto rows = calls.Function(name); !rows.empty()) return Listing("ttlttf", rows);
      throw SqlError("UNRESOLVED_ROUTINE", "There is no function `" + name + "`.");
    }
    case kCreateTable:
      return calls.CreateTable(call.create_table(), call.create_table().description());
    case kCreateExternalTable:
      return calls.CreateTable(call.create_external_table(), "");
    case kDropTempView:
      return calls.DropView({"", Lower(call.drop_temp_view().view_name())});
    case kDropGlobalTempView:
      return calls.DropView(
          {sql::kGlobalTempDatabase, Lower(call.drop_global_temp_view().view_name())});
    case kIsCached:
      return Answer(calls.IsCached(NameOf(call.is_cached().table_name())));
    case kCacheTable:
      return calls.Do(
          {.kind = Kind::kCache, .name = NameOf(call.cache_table().table_name()), .lazy = true});
    case kUncacheTable:
      return calls.Do({.kind = Kind::kUncache, .name = NameOf(call.uncache_table().table_name())});
    case kClearCache:
      frames.UnpersistAll();
      return calls.Do({.kind = Kind::kClearCache});
    case kRefreshTable:
      return calls.Do({.kind = Kind::kRefresh, .name = NameOf(call.refresh_table().table_name())});
    case kRecoverPartitions:
      // A table's partitions are the folders that it has when it is listed.
      return calls.Do(
          {.kind = Kind::kRefresh, .name = NameOf(call.recover_partitions().table_name())});
    case kRefreshByPath:
      return calls.Do({.kind = Kind::kRefresh, .location = call.refresh_by_path().path()});
    default:
      FailUnsupported(call);
  }
}

}  // namespace minispark::connect
