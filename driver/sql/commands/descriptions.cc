// DESCRIBE, SHOW TBLPROPERTIES and SHOW CREATE TABLE.

#include <algorithm>

#include "driver/sql/commands/command.h"
#include "driver/sql/commands/listing.h"
#include "driver/sql/metadata.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/parser/sql_text.h"

namespace minispark::sql {
namespace {

using Properties = std::map<std::string, std::string>;

// "[a=1, b=2]", or nothing for none.
std::string InBrackets(const Properties& properties) {
  ast::Names pairs;
  for (const auto& [key, value] : properties) pairs.push_back(Joined({key, value}, "="));
  return pairs.empty() ? "" : "[" + Joined(pairs, ", ") + "]";
}

void AddColumnRows(std::span<const Field> columns, Listing& listing) {
  for (const Field& column : columns) {
    std::vector<Value>& row = listing.Add({column.name, column.type.ToString()});
    if (const auto comment = CommentOf(column.metadata)) row.back() = Value::Bytes(*comment);
  }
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
  add("Table Properties", InBrackets(entry.properties));
  add("Statistics", entry.statistics);
  add("Location", entry.location);
  add("Storage Properties", InBrackets(entry.options));
}

std::string DefaultInSql(const Field& field) {
  const std::optional<std::string> text = DefaultIn(field.metadata);
  return text ? " DEFAULT " + *text : "";
}

std::string OneOnEachLine(const ast::Names& items) {
  return "(\n  " + Joined(items, ",\n  ") + ")\n";
}

std::string ClauseOf(const std::string& keyword, const Properties& properties) {
  ast::Names pairs;
  for (const auto& [key, value] : properties)
    pairs.push_back(TextInSql(key) + " = " + TextInSql(value));
  return pairs.empty() ? "" : keyword + " " + OneOnEachLine(pairs);
}

}  // namespace

PlanPtr Command::Describe() {
  const bool is_named = statement_.query == nullptr;
  const CatalogName name = is_named ? relations_.Resolve(statement_.name) : CatalogName();
  const std::optional<TableEntry> entry = is_named ? FindStored() : std::nullopt;
  const Schema columns =
      entry ? entry->columns
            : SchemaOf(
                  (is_named ? AnalyzeNamed() : relations_.Analyze(statement_.query)->plan)->output);
  if (!statement_.column_names.empty()) {
    const Field& column = columns[PlaceOfColumn(columns, statement_.column_names[0])];
    Listing listing({"info_name", "info_value"});
    listing.Add({"col_name", column.name});
    listing.Add({"data_type", column.type.ToString()});
    listing.Add({"comment", CommentOf(column.metadata).value_or("NULL")});
    return listing.Finish();
  }
  Listing listing({"col_name", "data_type", "comment"});
  AddColumnRows(columns, listing);
  if (entry && !entry->partition_columns.empty()) {
    listing.Add({"# Partition Information", "", ""});
    listing.Add({"# col_name", "data_type", "comment"});
    for (const std::string& key : entry->partition_columns) {
      AddColumnRows(std::span(columns).subspan(PlaceOfColumn(columns, key), 1), listing);
    }
  }
  if (entry && statement_.extended) AddDetails(name, *entry, listing);
  return listing.Finish();
}

PlanPtr Command::DescribeDatabase() {
  const DatabaseEntry entry = catalog_.GetDatabase(DatabaseName());
  Listing listing({"info_name", "info_value"});
  listing.Add({"Catalog Name", kCatalogName});
  listing.Add({"Namespace Name", DatabaseName()});
  listing.Add({"Comment", entry.comment});
  listing.Add({"Location", entry.location});
  ast::Names pairs;
  for (const auto& [key, value] : entry.properties)
    pairs.push_back("(" + Joined({key, value}, ",") + ")");
  if (statement_.extended)
    listing.Add({"Properties", pairs.empty() ? "" : "(" + Joined(pairs, ", ") + ")"});
  return listing.Finish();
}

PlanPtr Command::DescribeFunction() {
  const std::string name = Lower(Joined(statement_.name, "."));
  const auto routine = relations_.routines().Find(name).value;
  if (routine == nullptr && !std::ranges::binary_search(BuiltInFunctionNames(), name))
    Fail("UNRESOLVED_ROUTINE", "There is no function `" + name + "`. SHOW FUNCTIONS lists them.");
  Listing listing({"function_desc"});
  listing.Add({"Function: " + name});
  listing.Add({routine == nullptr     ? "Type: BUILT-IN"
               : routine->gives_table ? "Type: TABLE"
                                      : "Type: SCALAR"});
  if (routine == nullptr) return listing.Finish();
  ast::Names parameters;
  for (const auto& parameter : routine->parameters)
    parameters.push_back(NameInSql(parameter.name) + " " + TypeInSql(parameter.type));
  listing.Add({"Input: " + Joined(parameters, ", ")});
  if (routine->result) listing.Add({"Returns: " + TypeInSql(*routine->result)});
  if (!routine->comment.empty()) listing.Add({"Comment: " + routine->comment});
  listing.Add({"Body: " + routine->body_text});
  return listing.Finish();
}

PlanPtr Command::ShowProperties() {
  const CatalogName name = relations_.Resolve(statement_.name);
  TableEntry entry = relations_.FindTempView(name) ? TableEntry() : Stored();
  for (const auto& [key, value] : entry.options) entry.properties["option." + key] = value;
  Listing listing({"key", "value"});
  const std::string& wanted = statement_.key;
  if (!wanted.empty()) {
    entry.properties.emplace(wanted, "Table " +
                                         Joined({kCatalogName, name.database, name.name}, ".") +
                                         " does not have property: " + wanted);
  }
  for (const auto& [key, value] : entry.properties) {
    if (wanted.empty() || key == wanted) listing.Add({key, value});
  }
  return listing.Finish();
}

PlanPtr Command::ShowCreateTable() {
  const TableEntry entry = Stored();
  const CatalogName name = relations_.Qualify(statement_.name);
  ast::Names columns;
  for (const Field& column : entry.columns) {
    columns.push_back(
        NameInSql(column.name) +
        (entry.is_view() ? "" : " " + DeclaredTypeInSql(column) + DefaultInSql(column)) +
        CommentInSql(column));
  }
  std::string text =
      (entry.is_view() ? "CREATE VIEW " : "CREATE TABLE " + std::string(kCatalogName) + ".") +
      NameInSql(name.database) + "." + NameInSql(name.name) + " " + OneOnEachLine(columns);
  if (!entry.is_view()) text += "USING " + entry.format + "\n" + ClauseOf("OPTIONS", entry.options);
  ast::Names keys;
  std::ranges::transform(entry.partition_columns, std::back_inserter(keys), NameInSql);
  if (!keys.empty()) text += "PARTITIONED BY (" + Joined(keys, ", ") + ")\n";
  if (!entry.comment.empty()) text += "COMMENT " + TextInSql(entry.comment) + "\n";
  if (entry.kind == TableEntry::Kind::kExternal)
    text += "LOCATION " + TextInSql(entry.location) + "\n";
  text += ClauseOf("TBLPROPERTIES", entry.properties);
  if (entry.is_view()) text += "AS " + entry.query + "\n";
  Listing listing({"createtab_stmt"});
  listing.Add({text});
  return listing.Finish();
}

}  // namespace minispark::sql
