// Types and values between Spark Connect's messages and the engine.
#pragma once

#include "driver/connect/messages.h"

namespace spark::connect {
class DataType;
class Expression_Literal;  // NOLINT(readability-identifier-naming)
class StorageLevel;
}  // namespace spark::connect

namespace minispark {
enum class StorageLevel;
}

namespace minispark::connect {

Type TypeOf(const pb::DataType& type);
void Fill(const Type& type, pb::DataType& out);
// As `ParseSchemaText`, of which any type but a struct is one column, `value`.
sql::Schema SchemaOfText(const std::string& text);

ast::ExprPtr LiteralOf(const pb::Expression_Literal& literal);
void Fill(const Type& type, const Value& value, pb::Expression_Literal& out);

StorageLevel LevelOf(const pb::StorageLevel& level);

}  // namespace minispark::connect
