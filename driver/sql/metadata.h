// A column's comment and default, which are members of its metadata.
#pragma once

#include <optional>
#include <string>

namespace minispark::sql {

std::string WithComment(const std::string& metadata, const std::string& comment);
std::optional<std::string> CommentOf(const std::string& metadata);
// As SQL text.
std::string WithDefault(const std::string& metadata, const std::string& expression);
std::optional<std::string> DefaultIn(const std::string& metadata);

}  // namespace minispark::sql
