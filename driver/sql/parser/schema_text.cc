#include "driver/sql/parser/schema_text.h"

#include "common/columnar/sql_error.h"
#include "driver/sql/parser/parser.h"
#include "executor/sql/formats/schema_json.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

Type ParseSchemaText(std::string_view text) {
  text = TrimBlanks(text);
  if (text.starts_with('{') || text.starts_with('"')) return TypeFromJson(text);
  try {
    return ParseType(text);
  } catch (const SqlError&) {
    return Type::Struct(ParseSchema(text));
  }
}

}  // namespace minispark::sql
