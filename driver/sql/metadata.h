// A column's comment, which is a member of its metadata.
#pragma once

#include <optional>
#include <string>

namespace minispark::sql {

std::string WithComment(const std::string& metadata, const std::string& comment);
std::optional<std::string> CommentOf(const std::string& metadata);

}  // namespace minispark::sql
