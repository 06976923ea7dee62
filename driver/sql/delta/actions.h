// What a Delta table's log holds, and its JSON. The names are those of Delta's PROTOCOL.md.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "executor/sql/formats/json/document.h"

namespace minispark::sql::delta {

// A NULL in the log is the empty text here.
using Properties = std::map<std::string, std::string>;

struct Protocol {
  bool operator==(const Protocol&) const = default;

  int64_t reader_version = 1;
  int64_t writer_version = 2;
  std::set<std::string> reader_features;
  std::set<std::string> writer_features;
};

struct Metadata {
  bool operator==(const Metadata&) const = default;

  std::string id;
  std::string name;
  std::string description;
  std::string provider = "parquet";
  std::string schema_json;
  std::vector<std::string> partition_columns;
  Properties properties;
  // As all times of the log, in milliseconds since 1970.
  int64_t created_at = 0;
};

// An `add` or a `remove`.
struct DataFile {
  // A URI, usually relative to the table's folder.
  std::string uri;
  // What tells it from other files, however the URI is escaped.
  std::string key;
  Properties partition_values;
  int64_t size = 0;
  // When it was written, or removed.
  int64_t time = 0;
  // These three are JSON, or empty.
  std::string statistics;
  std::string tags;
  std::string deletion_vector;
};
using FilePtr = std::shared_ptr<const DataFile>;
using FileList = std::vector<FilePtr>;

// Those of a commit or a checkpoint.
struct Actions {
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  FileList added;
  FileList removed;
  // The last version that each application has written.
  std::map<std::string, int64_t> applications;
  // JSON, or empty.
  std::string commit_info;
};

// One action on each line. `path` is for errors.
void ParseActions(std::string_view lines, const std::string& path, Actions& actions);
std::string PrintActions(const Actions& actions);

int64_t NowInMillis();

// Builds one line of JSON.
class JsonObject {
 public:
  JsonObject& Text(std::string_view key, std::string_view text);
  JsonObject& Number(std::string_view key, int64_t number);
  JsonObject& Flag(std::string_view key, bool flag);
  JsonObject& Map(std::string_view key, const Properties& texts);
  JsonObject& Object(std::string_view key, const JsonObject& object);
  // These two leave the member out if it is empty.
  JsonObject& TextIfAny(std::string_view key, std::string_view text);
  JsonObject& Json(std::string_view key, std::string_view json);

  std::string Finish() const { return text_ + "}"; }

 private:
  std::string& Start(std::string_view key);

  std::string text_ = "{";
};

std::string JsonMap(const Properties& texts);
std::string JsonArray(const std::vector<std::string>& texts);
// Null if the object is, or if it lacks the member or has a NULL there.
const JsonNode* MemberOf(const JsonNode* object, std::string_view key);

}  // namespace minispark::sql::delta
