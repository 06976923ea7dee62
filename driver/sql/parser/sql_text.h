// Writes names, texts and types as the parser reads them.
#pragma once

#include <string>

#include "common/columnar/type.h"

namespace minispark::sql {

std::string InBackticks(const std::string& name);
// In backticks only if its characters need them.
std::string NameInSql(const std::string& name);
std::string TextInSql(const std::string& text);

std::string TypeInSql(const Type& type);
// With NOT NULL, if that holds.
std::string DeclaredTypeInSql(const Field& field);
// " COMMENT 'text'", or nothing.
std::string CommentInSql(const Field& field);

}  // namespace minispark::sql
