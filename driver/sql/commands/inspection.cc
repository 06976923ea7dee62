// EXPLAIN, DESCRIBE, SHOW and SET.

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include "common/columnar/sql_error.h"
#include "driver/sql/commands/command.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

// The rows of a statement's result.
class Listing {
 public:
  Listing(std::initializer_list<const char*> text_columns) {
    for (const char* name : text_columns) AddColumn(name, TypeId::kString);
  }

  void AddColumn(const char* name, TypeId type) { columns_.push_back(Attribute::New(name, type)); }
  // Further columns are NULL.
  std::vector<Value>& Add(const std::vector<std::string>& texts) {
    std::vector<Value>& row = values_.rows.emplace_back(columns_.size());
    for (size_t place = 0; place < texts.size(); ++place) row[place] = Value::Bytes(texts[place]);
    return row;
  }
  PlanPtr Finish() { return MakePlan(std::move(values_), {}, columns_); }

 private:
  Attributes columns_;
  node::Values values_;
};

PlanPtr ListNames(const char* column, const std::vector<std::string>& names,
                  const std::optional<std::string>& pattern) {
  Listing listing({column});
  for (const std::string& name : names) {
    if (MatchesPattern(pattern, name)) listing.Add({name});
  }
  return listing.Finish();
}

void AddDetails(const CatalogName& name, const TableEntry& entry, Listing& listing) {
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty()) listing.Add({key, value, ""});
  };
  listing.Add({"", "", ""});
  listing.Add({"# Detailed Table Information", "", ""});
  add("Catalog", kCatalogName);
  add("Database", name.database);
  add("Table", name.name);
  add("Type", entry.is_view()                            ? "VIEW"
              : entry.kind == TableEntry::Kind::kManaged ? "MANAGED"
                                                         : "EXTERNAL");
  add("Provider", entry.format);
  add("Comment", entry.comment);
  add("View Text", entry.query);
  add("Location", entry.location);
  std::string options;
  for (const auto& [key, value] : entry.options) {
    options.append(options.empty() ? "[" : ", ").append(key).append("=").append(value);
  }
  if (!options.empty()) add("Storage Properties", options + "]");
}

}  // namespace

bool MatchesPattern(const std::optional<std::string>& pattern, const std::string& name) {
  if (!pattern) return true;
  for (const absl::string_view choice : absl::StrSplit(*pattern, '|')) {
    const std::string glob(absl::StripAsciiWhitespace(choice));
    if (fnmatch(glob.c_str(), name.c_str(), FNM_CASEFOLD) == 0) return true;
  }
  return false;
}

PlanPtr Command::Explain() {
  const auto query = session_.Prepare(relations_.Analyze(statement_.query)->plan, where_);
  if (statement_.mode == "analyze") query->Collect();
  Listing listing({"plan"});
  listing.Add({query->Explain()});
  return listing.Finish();
}

PlanPtr Command::Describe() {
  const bool is_named = statement_.query == nullptr;
  const CatalogName name = is_named ? relations_.Resolve(statement_.name) : CatalogName();
  const std::optional<TableEntry> entry = catalog_.Find(name);
  const Schema columns =
      entry ? entry->columns
            : SchemaOf(
                  (is_named ? AnalyzeNamed() : relations_.Analyze(statement_.query)->plan)->output);
  Listing listing({"col_name", "data_type", "comment"});
  const auto add_from = [&](size_t first) {
    for (size_t place = first; place < columns.size(); ++place) {
      listing.Add({columns[place].name, columns[place].type.ToString()});
    }
  };
  add_from(0);
  if (entry && !entry->partition_columns.empty()) {
    listing.Add({"# Partition Information", "", ""});
    listing.Add({"# col_name", "data_type", "comment"});
    add_from(columns.size() - entry->partition_columns.size());
  }
  if (entry && statement_.extended) AddDetails(name, *entry, listing);
  return listing.Finish();
}

PlanPtr Command::ShowTables() {
  const bool only_views = statement_.kind == ast::Statement::Kind::kShowViews;
  Listing listing({"namespace", only_views ? "viewName" : "tableName"});
  listing.AddColumn("isTemporary", TypeId::kBoolean);
  const auto add = [&](const CatalogName& name) {
    if (!MatchesPattern(statement_.pattern, name.name)) return;
    listing.Add({name.database, name.name}).back() = Value::Integer(IsTemporary(name));
  };
  const std::string database = DatabaseName();
  if (database == kGlobalTempDatabase) {
    for (const std::string& view : relations_.TempViews(database)) add({database, view});
  } else {
    catalog_.GetDatabase(database);
    for (const std::string& table : catalog_.Tables(database)) {
      const CatalogName name{database, table};
      if (!only_views || catalog_.Find(name).value_or(TableEntry()).is_view()) add(name);
    }
  }
  for (const std::string& view : relations_.TempViews("")) add({"", view});
  return listing.Finish();
}

PlanPtr Command::ShowDatabases() {
  return ListNames("namespace", catalog_.Databases(), statement_.pattern);
}

PlanPtr Command::ShowFunctions() {
  return ListNames("function", FunctionNames(), statement_.pattern);
}

PlanPtr Command::ShowColumns() {
  const PlanPtr table = AnalyzeNamed();
  Listing listing({"col_name"});
  for (const Attribute& column : table->output) listing.Add({column.name});
  return listing.Finish();
}

PlanPtr Command::Set() {
  Listing listing({"key", "value"});
  const std::string& key = statement_.key;
  if (key.empty()) {
    for (const auto& [name, value] : session_.AllSettings()) listing.Add({name, value});
  } else {
    if (statement_.value) session_.Set(key, *statement_.value);
    listing.Add({key, session_.Get(key).value_or("<undefined>")});
  }
  return listing.Finish();
}

}  // namespace minispark::sql
