#include "driver/sql/metadata.h"

#include <nlohmann/json.hpp>

namespace minispark::sql {
namespace {

using Json = nlohmann::json;

Json ObjectOf(const std::string& metadata) {
  Json json = Json::parse(metadata, nullptr, /*allow_exceptions=*/false);
  return json.is_object() ? json : Json::object();
}

std::string With(const std::string& metadata, const char* key, const std::string& text) {
  Json json = ObjectOf(metadata);
  json[key] = text;
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::optional<std::string> Find(const std::string& metadata, const char* key) {
  const Json text = ObjectOf(metadata)[key];
  return text.is_string() ? std::optional(text.get<std::string>()) : std::nullopt;
}

}  // namespace

std::string WithComment(const std::string& metadata, const std::string& comment) {
  return With(metadata, "comment", comment);
}

std::optional<std::string> CommentOf(const std::string& metadata) {
  return Find(metadata, "comment");
}

std::string WithDefault(const std::string& metadata, const std::string& expression) {
  return With(metadata, "CURRENT_DEFAULT", expression);
}

std::optional<std::string> DefaultIn(const std::string& metadata) {
  return Find(metadata, "CURRENT_DEFAULT");
}

}  // namespace minispark::sql
