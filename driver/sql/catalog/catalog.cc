#include "driver/sql/catalog/catalog.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "common/columnar/sql_error.h"
#include "common/file.h"
#include "common/status.h"
#include "driver/sql/parser/parser.h"

namespace minispark::sql {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view kFirstLine = "minispark catalog 1\n";
constexpr const char* kExtension = ".entry";
constexpr size_t kMaxNameLength = 128;
constexpr std::array<std::string_view, 3> kKindNames = {"managed", "external", "view"};

bool IsValidName(const std::string& name) {
  return !name.empty() && name.size() <= kMaxNameLength &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

Json ToJson(const Schema& schema) {
  Json fields = Json::array();
  for (const Field& field : schema) {
    const std::string type = field.type.ToString();
    Json& json = fields.emplace_back();
    json["name"] = field.name;
    json["type"] = type.substr(0, type.find('<'));
    json["nullable"] = field.nullable;
    if (!field.metadata.empty()) json["metadata"] = field.metadata;
    if (field.type.is_nested()) json["children"] = ToJson(field.type.children());
  }
  return fields;
}

std::string TextOf(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

std::map<std::string, std::string> PropertiesIn(const Json& json) {
  return json.value("properties", std::map<std::string, std::string>());
}

Schema SchemaFrom(const Json& fields) {
  Schema schema;
  for (const Json& json : fields) {
    const std::string name = TextOf(json, "type");
    const Schema parts = json.contains("children") ? SchemaFrom(json["children"]) : Schema();
    const Type type = name == "struct"  ? Type::Struct(parts)
                      : name == "array" ? Type::Array(parts.at(0).type, parts.at(0).nullable)
                      : name == "map"
                          ? Type::Map(parts.at(0).type, parts.at(1).type, parts.at(1).nullable)
                          : ParseType(name);
    schema.push_back(
        {TextOf(json, "name"), type, json.at("nullable").get<bool>(), json.value("metadata", "")});
  }
  return schema;
}

Json ToJson(const TableEntry& entry) {
  Json json;
  json["kind"] = kKindNames.at(static_cast<size_t>(entry.kind));
  json["columns"] = ToJson(entry.columns);
  json["comment"] = entry.comment;
  json["revision"] = entry.revision;
  json["properties"] = entry.properties;
  json["statistics"] = entry.statistics;
  if (entry.is_view()) {
    json["query"] = entry.query;
    json["query_database"] = entry.query_database;
    json["query_columns"] = entry.query_columns;
  } else {
    json["format"] = entry.format;
    json["location"] = entry.location;
    json["options"] = entry.options;
    json["partition_columns"] = entry.partition_columns;
  }
  return json;
}

TableEntry TableFrom(const Json& json) {
  const auto* kind = std::ranges::find(kKindNames, TextOf(json, "kind"));
  if (kind == kKindNames.end()) throw Error("its kind is unknown");
  TableEntry entry{.kind = static_cast<TableEntry::Kind>(kind - kKindNames.begin()),
                   .columns = SchemaFrom(json.at("columns")),
                   .comment = TextOf(json, "comment"),
                   .revision = TextOf(json, "revision"),
                   .properties = PropertiesIn(json),
                   .statistics = json.value("statistics", "")};
  if (entry.is_view()) {
    entry.query = TextOf(json, "query");
    entry.query_database = TextOf(json, "query_database");
    entry.query_columns = json.value("query_columns", std::vector<std::string>());
  } else {
    entry.format = TextOf(json, "format");
    entry.location = TextOf(json, "location");
    json.at("options").get_to(entry.options);
    json.at("partition_columns").get_to(entry.partition_columns);
  }
  return entry;
}

DatabaseEntry DatabaseFrom(const Json& json) {
  return {TextOf(json, "location"), TextOf(json, "comment"), PropertiesIn(json)};
}

// A location inside the warehouse is stored relative to it, so that the warehouse can be moved.
std::string Stored(const std::string& location, const std::string& warehouse) {
  return location.starts_with(warehouse + "/") ? "." + location.substr(warehouse.size()) : location;
}

template <class Entry>
std::optional<Entry> Load(const std::string& path, const std::string& warehouse,
                          Entry (*convert)(const Json&)) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (absl::IsNotFound(text.status())) return std::nullopt;
  ThrowIfError(text.status());
  try {
    if (!text->starts_with(kFirstLine)) throw Error("it is not of version 1");
    Entry entry = convert(Json::parse(text->substr(kFirstLine.size())));
    if (entry.location.starts_with("./")) entry.location.replace(0, 1, warehouse);
    return entry;
  } catch (const std::exception& error) {
    throw Error("Cannot read the catalog's file " + path + ": " + error.what() +
                ". Restore it, or remove it to forget what it describes.");
  }
}

void SyncFolderOf(const fs::path& path) {
  ThrowIfError(ValueOrThrow(File::OpenForRead(path.parent_path())).Sync());
}

void MakeFolder(const std::string& path) {
  std::error_code error;
  if (fs::create_directories(path, error)) SyncFolderOf(path);
  if (error) ThrowIfError(ErrnoError("create", path, error.value()));
}

// The caller holds the lock, so one temporary name does, and the next change reuses what a crash
// left.
void Store(const std::string& path, const Json& json) {
  std::string text(kFirstLine);
  try {
    text += json.dump(2) + "\n";
  } catch (const Json::type_error&) {
    throw Error("Cannot store " + path + ": a name, option or query is not valid UTF-8.");
  }
  const std::string temporary = fs::path(path).replace_filename(".new");
  File file = ValueOrThrow(File::Open(temporary, O_WRONLY | O_CREAT | O_TRUNC, 0666));
  ThrowIfError(file.Write(text));
  ThrowIfError(file.Sync());
  ThrowIfError(file.Close());
  if (rename(temporary.c_str(), path.c_str()) != 0) ThrowIfError(ErrnoError("create", path));
  SyncFolderOf(path);
}

void Remove(const std::string& path) {
  if (unlink(path.c_str()) != 0) ThrowIfError(ErrnoError("remove", path));
  SyncFolderOf(path);
}

// Waits for other writers. It is held until the file is closed.
File Lock(const std::string& folder) {
  MakeFolder(folder);
  File file = ValueOrThrow(File::Open(folder + "/.lock", O_RDWR | O_CREAT, 0666));
  if (TEMP_FAILURE_RETRY(flock(file.fd(), LOCK_EX)) != 0) {
    ThrowIfError(ErrnoError("lock", file.path()));
  }
  return file;
}

std::vector<std::string> EntriesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == kExtension) names.push_back(entry.path().stem());
  }
  if (error && error.value() != ENOENT) ThrowIfError(ErrnoError("list", folder, error.value()));
  std::ranges::sort(names);
  return names;
}

std::string NewRevision() {
  std::random_device random;
  return absl::StrFormat("%08x%08x", random(), random());
}

}  // namespace

std::string CatalogName::Quoted() const {
  return std::string("`") + kCatalogName + "`.`" + database + "`.`" + name + "`";
}

void Catalog::CheckName(const std::string& name) {
  if (IsValidName(name)) return;
  throw SqlError("INVALID_SCHEMA_OR_RELATION_NAME",
                 absl::StrFormat("`%s` cannot name a database, table or view. Use up to %d ASCII "
                                 "letters, digits and underscores.",
                                 name, kMaxNameLength));
}

std::string Catalog::PathOf(const std::string& database) const {
  return Folder() + "/" + database + kExtension;
}

std::string Catalog::PathOf(const CatalogName& name) const {
  return PathOf(name.database + "/" + name.name);
}

std::vector<std::string> Catalog::Databases() const {
  std::vector<std::string> names = EntriesIn(Folder());
  names.insert(std::ranges::lower_bound(names, std::string(kDefaultDatabase)), kDefaultDatabase);
  return names;
}

std::vector<std::string> Catalog::Tables(const std::string& database) const {
  return IsValidName(database) ? EntriesIn(Folder() + "/" + database) : std::vector<std::string>();
}

std::optional<DatabaseEntry> Catalog::FindDatabase(const std::string& name) const {
  if (name == kDefaultDatabase) return DatabaseEntry{warehouse_, "default database"};
  return IsValidName(name) ? Load(PathOf(name), warehouse_, DatabaseFrom) : std::nullopt;
}

DatabaseEntry Catalog::GetDatabase(const std::string& name) const {
  if (std::optional<DatabaseEntry> entry = FindDatabase(name)) return *entry;
  throw SqlError("SCHEMA_NOT_FOUND",
                 "There is no database `" + name + "`. SHOW DATABASES lists those that exist.");
}

bool Catalog::AddDatabase(const std::string& name, DatabaseEntry entry) const {
  CheckName(name);
  const File lock = Lock(Folder());
  if (FindDatabase(name)) return false;
  if (entry.location.empty()) entry.location = warehouse_ + "/" + name + ".db";
  Json json;
  json["location"] = Stored(entry.location, warehouse_);
  json["comment"] = entry.comment;
  json["properties"] = entry.properties;
  Store(PathOf(name), json);
  return true;
}

void Catalog::RemoveDatabase(const std::string& name) const {
  const File lock = Lock(Folder());
  const DatabaseEntry entry = GetDatabase(name);
  if (!Tables(name).empty()) {
    throw SqlError("SCHEMA_NOT_EMPTY", "The database `" + name +
                                           "` has tables or views. Add CASCADE to drop them too.");
  }
  Remove(PathOf(name));
  RemoveTree(Folder() + "/" + name);
  // It stays if it holds files that were never the catalog's.
  rmdir(entry.location.c_str());
}

std::optional<TableEntry> Catalog::Find(const CatalogName& name) const {
  if (!IsValidName(name.database) || !IsValidName(name.name)) return std::nullopt;
  return Load(PathOf(name), warehouse_, TableFrom);
}

void Catalog::Change(const CatalogName& name,
                     const std::function<void(std::optional<TableEntry>&)>& change) const {
  CheckName(name.name);
  const File lock = Lock(Folder());
  GetDatabase(name.database);
  std::optional<TableEntry> entry = Find(name);
  const bool existed = entry.has_value();
  if (existed) entry->statistics.clear();
  change(entry);
  if (entry) {
    Put(name, *entry);
  } else if (existed) {
    Remove(PathOf(name));
  }
}

// A crash on the way leaves both names, and the rows under one of them.
bool Catalog::Rename(const CatalogName& name, const std::string& new_name) const {
  CheckName(new_name);
  const CatalogName renamed{name.database, new_name};
  const File lock = Lock(Folder());
  std::optional<TableEntry> entry = Find(name);
  if (!entry) throw SqlError("TABLE_OR_VIEW_NOT_FOUND", name.Quoted() + " was dropped meanwhile.");
  if (Find(renamed)) return false;
  const std::string old_folder = entry->location;
  std::error_code error;
  if (entry->kind == TableEntry::Kind::kManaged) {
    if (old_folder.find("://") != std::string::npos)
      ThrowUnsupported("renaming a managed table at a URL");
    entry->location = fs::path(old_folder).replace_filename(new_name);
    if (!fs::is_empty(entry->location, error) && !error)
      throw SqlError(
          "LOCATION_ALREADY_EXISTS",
          "The folder " + entry->location + " holds files. Remove them, or choose another name.");
  }
  Put(renamed, *entry);
  if (entry->location != old_folder && fs::exists(old_folder, error)) {
    fs::rename(old_folder, entry->location, error);
    if (error) Remove(PathOf(renamed));
    if (error) ThrowIfError(ErrnoError("rename", old_folder, error.value()));
    SyncFolderOf(old_folder);
  }
  Remove(PathOf(name));
  return true;
}

void Catalog::Put(const CatalogName& name, TableEntry entry) const {
  entry.revision = NewRevision();
  entry.location = Stored(entry.location, warehouse_);
  MakeFolder(Folder() + "/" + name.database);
  Store(PathOf(name), ToJson(entry));
}

}  // namespace minispark::sql
