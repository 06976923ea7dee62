// EXPLAIN, SET, and the SHOW statements that list names.

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/storage/plugin_loader.h"
#include "driver/redaction.h"
#include "driver/sql/commands/command.h"
#include "driver/sql/commands/listing.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

PlanPtr ListNames(const char* column, const std::vector<std::string>& names,
                  const std::optional<std::string>& pattern) {
  Listing listing({column});
  for (const std::string& name : names) {
    if (MatchesPattern(pattern, name)) listing.Add({name});
  }
  return listing.Finish();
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
  ast::Names names = statement_.mode == "user" ? ast::Names() : BuiltInFunctionNames();
  if (statement_.mode != "system")
    std::ranges::copy(relations_.routines().Names(), std::back_inserter(names));
  std::ranges::sort(names);
  return ListNames("function", names, statement_.pattern);
}

PlanPtr Command::ShowColumns() {
  const PlanPtr table = AnalyzeNamed();
  Listing listing({"col_name"});
  for (const Attribute& column : table->output) listing.Add({column.name});
  return listing.Finish();
}

PlanPtr Command::Set() {
  Listing listing({"key", "value"});
  const auto add = [&](const std::string& name, const std::string& value) {
    listing.Add({name, IsStorageKey(name) ? Redacted(name, value) : value});
  };
  const std::string& key = statement_.key;
  if (key.empty()) {
    for (const auto& [name, value] : session_.AllSettings()) add(name, value);
  } else {
    if (statement_.value && relations_.variables().Find(Lower(key)).value != nullptr)
      Fail("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET",
           "`" + key + "` is a variable. Use SET VARIABLE.");
    if (statement_.value) session_.Set(key, *statement_.value);
    add(key, session_.Get(key).value_or("<undefined>"));
  }
  return listing.Finish();
}

}  // namespace minispark::sql
