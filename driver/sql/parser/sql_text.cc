#include "driver/sql/parser/sql_text.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "driver/sql/metadata.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/variant/schema.h"

namespace minispark::sql {

std::string InBackticks(const std::string& name) {
  return QuotedName({absl::StrReplaceAll(name, {{"`", "``"}})});
}

std::string NameInSql(const std::string& name) {
  std::string text;
  PrintFieldName(name, text);
  return text;
}

std::string TextInSql(const std::string& text) {
  return "'" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

std::string TypeInSql(const Type& type) {
  const std::string whole = Upper(type.ToString());
  std::vector<std::string> parts;
  for (const Field& part : type.children()) {
    parts.push_back(type.is(TypeId::kStruct)
                        ? NameInSql(part.name) + ": " + DeclaredTypeInSql(part) + CommentInSql(part)
                        : TypeInSql(part.type));
  }
  return parts.empty() ? whole : whole.substr(0, whole.find('<') + 1) + Joined(parts, ", ") + ">";
}

std::string DeclaredTypeInSql(const Field& field) {
  return TypeInSql(field.type) + (field.nullable ? "" : " NOT NULL");
}

std::string CommentInSql(const Field& field) {
  const std::optional<std::string> comment = CommentOf(field.metadata);
  return comment ? " COMMENT " + TextInSql(*comment) : "";
}

}  // namespace minispark::sql
