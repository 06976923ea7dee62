#include "driver/sql/delta/actions.h"

#include <absl/strings/str_format.h>

#include <chrono>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/partition_path.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql::delta {
namespace {

using Kind = JsonNode::Kind;

// The members of one action. Each accessor gives an empty value for one that is absent.
class Members {
 public:
  explicit Members(const JsonNode& action) : action_(action) {
    if (action.kind != Kind::kObject) Fail("is no object");
  }

  void Require(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (MemberOf(&action_, key) == nullptr) Fail(absl::StrFormat("lacks `%s`", key));
    }
  }

  std::string Text(const char* key) const {
    const JsonNode* member = Find(key, Kind::kString);
    return member == nullptr ? "" : std::string(member->text);
  }

  int64_t Number(const char* key) const {
    const JsonNode* member = Find(key, Kind::kNumber);
    const std::optional<int64_t> number = member == nullptr ? 0 : ParseInteger(member->text);
    if (!number) Fail(absl::StrFormat("has no whole number as `%s`", key));
    return *number;
  }

  template <class Container>
  Container List(const char* key) const {
    Container texts;
    if (const JsonNode* member = Find(key, Kind::kArray)) {
      for (const JsonNode& item : *member) texts.insert(texts.end(), std::string(item.text));
    }
    return texts;
  }

  Properties Map(const char* key) const {
    Properties texts;
    if (const JsonNode* member = Find(key, Kind::kObject)) {
      for (const JsonNode& item : *member) {
        texts.emplace(item.key, item.kind == Kind::kNull ? "" : item.text);
      }
    }
    return texts;
  }

  std::string Json(const char* key) const {
    std::string json;
    if (const JsonNode* member = Find(key, Kind::kObject)) PrintJson(*member, json);
    return json;
  }

  const JsonNode* Find(const char* key, Kind kind) const {
    const JsonNode* member = MemberOf(&action_, key);
    if (member != nullptr && member->kind != kind) {
      Fail(absl::StrFormat("has a `%s` of the wrong type", key));
    }
    return member;
  }

 private:
  [[noreturn]] void Fail(const std::string& problem) const {
    throw Error(absl::StrFormat("Its `%s` %s.", std::string(action_.key), problem));
  }

  const JsonNode& action_;
};

FilePtr ParseFile(const Members& members, const char* time_key) {
  members.Require({"path"});
  DataFile file{.uri = members.Text("path"),
                .partition_values = members.Map("partitionValues"),
                .size = members.Number("size"),
                .time = members.Number(time_key),
                .statistics = members.Text("stats"),
                .tags = members.Json("tags"),
                .deletion_vector = members.Json("deletionVector")};
  if (file.statistics.empty()) file.statistics = members.Json("stats_parsed");
  file.key = UnescapeUri(file.uri);
  if (const JsonNode* node = members.Find("deletionVector", Kind::kObject)) {
    const Members vector(*node);
    absl::StrAppendFormat(&file.key, "\n%s@%d", vector.Text("pathOrInlineDv"),
                          vector.Number("offset"));
  }
  return std::make_shared<DataFile>(std::move(file));
}

Metadata ParseMetadata(const Members& members) {
  members.Require({"id", "format", "schemaString", "partitionColumns"});
  return {members.Text("id"),
          members.Text("name"),
          members.Text("description"),
          Members(*members.Find("format", Kind::kObject)).Text("provider"),
          members.Text("schemaString"),
          members.List<std::vector<std::string>>("partitionColumns"),
          members.Map("configuration"),
          members.Number("createdTime")};
}

// Any action that matters and is unknown here comes with a feature that the protocol names.
void ParseAction(const JsonNode& action, Actions& actions) {
  if (action.kind == Kind::kNull) return;
  if (action.key == "add") {
    const Members members(action);
    members.Require({"size"});
    actions.added.push_back(ParseFile(members, "modificationTime"));
  } else if (action.key == "remove") {
    actions.removed.push_back(ParseFile(Members(action), "deletionTimestamp"));
  } else if (action.key == "metaData") {
    actions.metadata = ParseMetadata(Members(action));
  } else if (action.key == "protocol") {
    const Members members(action);
    members.Require({"minReaderVersion", "minWriterVersion"});
    actions.protocol = {members.Number("minReaderVersion"), members.Number("minWriterVersion"),
                        members.List<std::set<std::string>>("readerFeatures"),
                        members.List<std::set<std::string>>("writerFeatures")};
  } else if (action.key == "txn") {
    const Members members(action);
    actions.applications[members.Text("appId")] = members.Number("version");
  } else if (action.key == "commitInfo") {
    actions.commit_info.clear();
    PrintJson(action, actions.commit_info);
  }
}

JsonObject JsonOf(const Protocol& protocol) {
  const auto list = [](bool is_listed, const std::set<std::string>& features) {
    return is_listed ? JsonArray({features.begin(), features.end()}) : "";
  };
  return JsonObject()
      .Number("minReaderVersion", protocol.reader_version)
      .Number("minWriterVersion", protocol.writer_version)
      .Json("readerFeatures", list(protocol.reader_version >= 3, protocol.reader_features))
      .Json("writerFeatures", list(protocol.writer_version >= 7, protocol.writer_features));
}

JsonObject JsonOf(const Metadata& metadata) {
  return JsonObject()
      .Text("id", metadata.id)
      .TextIfAny("name", metadata.name)
      .TextIfAny("description", metadata.description)
      .Object("format", JsonObject().Text("provider", metadata.provider).Map("options", {}))
      .Text("schemaString", metadata.schema_json)
      .Json("partitionColumns", JsonArray(metadata.partition_columns))
      .Map("configuration", metadata.properties)
      .Number("createdTime", metadata.created_at);
}

JsonObject JsonOf(const DataFile& file, const char* time_key) {
  JsonObject values;
  for (const auto& [column, text] : file.partition_values) {
    text.empty() ? values.Json(column, "null") : values.Text(column, text);
  }
  JsonObject json;
  json.Text("path", file.uri)
      .Object("partitionValues", values)
      .Number("size", file.size)
      .Number(time_key, file.time)
      .Flag("dataChange", true)
      .Json("tags", file.tags)
      .Json("deletionVector", file.deletion_vector);
  return json;
}

}  // namespace

void ParseActions(std::string_view lines, const std::string& path, Actions& actions) {
  JsonParser parser({.single_quotes = false});
  for (int64_t number = 1; !lines.empty(); ++number) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    if (TrimBlanks(line).empty()) continue;
    try {
      const JsonNode* object = parser.Parse(line);
      if (object == nullptr) throw Error(parser.error());
      if (object->kind != Kind::kObject) throw Error("It is no JSON object.");
      for (const JsonNode& action : *object) ParseAction(action, actions);
    } catch (const Error& error) {
      throw SqlError("DELTA_STATE_RECOVER_ERROR",
                     absl::StrFormat("Line %d of %s is damaged. %s", number, path, error.what()));
    }
  }
}

std::string PrintActions(const Actions& actions) {
  std::string lines;
  const auto add = [&](const char* name, const std::string& json) {
    absl::StrAppendFormat(&lines, "{\"%s\":%s}\n", name, json);
  };
  if (!actions.commit_info.empty()) add("commitInfo", actions.commit_info);
  if (actions.protocol) add("protocol", JsonOf(*actions.protocol).Finish());
  if (actions.metadata) add("metaData", JsonOf(*actions.metadata).Finish());
  for (const auto& [id, version] : actions.applications) {
    add("txn", JsonObject().Text("appId", id).Number("version", version).Finish());
  }
  for (const FilePtr& file : actions.removed) {
    // A `remove` of another writer may have had no more than its path.
    add("remove",
        JsonOf(*file, "deletionTimestamp").Flag("extendedFileMetadata", file->size > 0).Finish());
  }
  for (const FilePtr& file : actions.added) {
    add("add", JsonOf(*file, "modificationTime").TextIfAny("stats", file->statistics).Finish());
  }
  return lines;
}

int64_t NowInMillis() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

std::string& JsonObject::Start(std::string_view key) {
  if (text_.size() > 1) text_ += ',';
  PrintJsonString(key, text_);
  return text_ += ':';
}

JsonObject& JsonObject::Text(std::string_view key, std::string_view text) {
  PrintJsonString(text, Start(key));
  return *this;
}

JsonObject& JsonObject::Number(std::string_view key, int64_t number) {
  return Json(key, std::to_string(number));
}

JsonObject& JsonObject::Flag(std::string_view key, bool flag) {
  return Json(key, flag ? "true" : "false");
}

JsonObject& JsonObject::Map(std::string_view key, const Properties& texts) {
  return Json(key, JsonMap(texts));
}

JsonObject& JsonObject::Object(std::string_view key, const JsonObject& object) {
  Start(key).append(object.text_) += '}';
  return *this;
}

JsonObject& JsonObject::TextIfAny(std::string_view key, std::string_view text) {
  return text.empty() ? *this : Text(key, text);
}

JsonObject& JsonObject::Json(std::string_view key, std::string_view json) {
  if (!json.empty()) Start(key) += json;
  return *this;
}

std::string JsonMap(const Properties& texts) {
  JsonObject object;
  for (const auto& [name, text] : texts) object.Text(name, text);
  return object.Finish();
}

std::string JsonArray(const std::vector<std::string>& texts) {
  std::string json = "[";
  for (const std::string& text : texts) {
    if (json.size() > 1) json += ',';
    PrintJsonString(text, json);
  }
  return json + "]";
}

const JsonNode* MemberOf(const JsonNode* object, std::string_view key) {
  const bool is_object = object != nullptr && object->kind == Kind::kObject;
  const JsonNode* member = is_object ? object->Find(key) : nullptr;
  return member != nullptr && member->kind != Kind::kNull ? member : nullptr;
}

}  // namespace minispark::sql::delta
