#include "driver/sql/metadata.h"

#include <nlohmann/json.hpp>

namespace minispark::sql {
namespace {

using Json = nlohmann::json;

Json ObjectOf(const std::string& metadata) {
  Json json = Json::parse(metadata, nullptr, /*allow_exceptions=*/false);
  return json.is_object() ? json : Json::object();
}

}  // namespace

std::string WithComment(const std::string& metadata, const std::string& comment) {
  Json json = ObjectOf(metadata);
  json["comment"] = comment;
  return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::optional<std::string> CommentOf(const std::string& metadata) {
  const Json comment = ObjectOf(metadata)["comment"];
  return comment.is_string() ? std::optional(comment.get<std::string>()) : std::nullopt;
}

}  // namespace minispark::sql
