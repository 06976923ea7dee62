// The databases, tables and views that outlive an application. docs/formats.md has the format.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/columnar/type.h"

namespace minispark::sql {

// In lower case.
struct CatalogName {
  // As in Spark's messages: `spark_catalog`.`default`.`orders`.
  std::string Quoted() const;
  auto operator<=>(const CatalogName&) const = default;

  std::string database;
  std::string name;
};

struct DatabaseEntry {
  // The folder of its managed tables.
  std::string location;
  std::string comment;
  std::map<std::string, std::string> properties;
};

struct TableEntry {
  enum class Kind { kManaged, kExternal, kView };

  bool is_view() const { return kind == Kind::kView; }

  Kind kind = Kind::kManaged;
  // Partition columns come last.
  Schema columns;
  std::string comment;
  // New whenever the entry is stored, which a change of the table's files also causes.
  std::string revision;

  // Of a table.
  std::string format;
  std::string location;
  std::map<std::string, std::string> options;
  std::vector<std::string> partition_columns;

  // Of a view: its text, and the database that was current when it was made.
  std::string query;
  std::string query_database;
  // The name by which the query gave each column. Older entries have none.
  std::vector<std::string> query_columns;

  std::map<std::string, std::string> properties;
  // What ANALYZE TABLE found, such as "20 bytes, 2 rows". Every change forgets it.
  std::string statistics;
};

inline constexpr const char* kCatalogName = "spark_catalog";
inline constexpr const char* kDefaultDatabase = "default";

// It keeps nothing in memory, so any number of threads and processes may share a warehouse. A
// change is whole or absent after a crash. Errors are thrown.
class Catalog {
 public:
  // The folder is made by the first change.
  explicit Catalog(std::string warehouse) : warehouse_(std::move(warehouse)) {}

  // Sorted.
  std::vector<std::string> Databases() const;
  std::vector<std::string> Tables(const std::string& database) const;

  std::optional<DatabaseEntry> FindDatabase(const std::string& name) const;
  // Throws SCHEMA_NOT_FOUND.
  DatabaseEntry GetDatabase(const std::string& name) const;
  // False if it exists. An empty location is a folder in the warehouse.
  bool AddDatabase(const std::string& name, DatabaseEntry entry) const;
  // Throws unless it is empty.
  void RemoveDatabase(const std::string& name) const;

  std::optional<TableEntry> Find(const CatalogName& name) const;
  // Calls `change` on the entry, or on nothing, and stores or removes what that leaves. No other
  // change comes between. If `change` throws, nothing happens.
  void Change(const CatalogName& name,
              const std::function<void(std::optional<TableEntry>&)>& change) const;

  // Within one database. A managed table's folder moves too. False if the new name is taken.
  bool Rename(const CatalogName& name, const std::string& new_name) const;

  // Throws unless a database, table or view may have this name.
  static void CheckName(const std::string& name);

 private:
  std::string Folder() const { return warehouse_ + "/.catalog"; }
  std::string PathOf(const std::string& database) const;
  std::string PathOf(const CatalogName& name) const;

  // The caller holds the lock.
  void Put(const CatalogName& name, TableEntry entry) const;

  const std::string warehouse_;
};

}  // namespace minispark::sql
