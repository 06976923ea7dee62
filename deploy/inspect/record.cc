#include "deploy/inspect/record.h"

#include <nlohmann/json.hpp>

#include "common/logging.h"

namespace minispark::inspect {
namespace {

using Json = nlohmann::ordered_json;

Json ToJson(const Record& record);

Json ToJson(const std::vector<Record>& records) {
  Json array = Json::array();
  for (const Record& record : records) array.push_back(ToJson(record));
  return array;
}

struct ValueToJson {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(int64_t number) const {
    if (unit == Field::Unit::kMicros) return number / 1e6;
    if (unit == Field::Unit::kUnixMicros) return FormatLogTime(number);
    return number;
  }
  Json operator()(const std::vector<Record>& records) const { return ToJson(records); }
  Json operator()(const Field::Object& object) const { return ToJson(object.fields); }
  Json operator()(const auto& plain) const { return plain; }

  Field::Unit unit;
};

Json ToJson(const Record& record) {
  Json::object_t object;
  object.reserve(record.size());
  for (const Field& field : record) {
    object.emplace_back(field.key, std::visit(ValueToJson{field.unit}, field.value));
  }
  return object;
}

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

const Field& FieldOf(const Record& record, std::string_view key) {
  return record.at(std::ranges::find(record, key, &Field::key) - record.begin());
}

std::string JsonText(const Record& record, int indent) { return Dump(ToJson(record), indent); }

std::string JsonText(const std::vector<Record>& records, int indent) {
  return Dump(ToJson(records), indent);
}

std::string ValidUtf8(const std::string& text) { return Json::parse(Dump(text, -1)); }

}  // namespace minispark::inspect
