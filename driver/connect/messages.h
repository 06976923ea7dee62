// What the files that read Spark Connect's messages share.
#pragma once

#include <string>

#include "common/columnar/sql_error.h"
#include "driver/sql/parser/ast.h"

namespace google::protobuf {
class Message;
}
namespace spark::connect {}

namespace minispark::connect {

namespace pb = spark::connect;
namespace ast = sql::ast;
using sql::SqlError;
using sql::Type;
using sql::TypeId;
using sql::Value;

// A relation takes two levels of messages, and so does an expression.
inline constexpr int kMaxMessageDepth = 2 * ast::kMaxDepth + 100;

void ParseRequest(const std::string& bytes, google::protobuf::Message& request);

[[noreturn]] void FailInvalid(const std::string& message);
// Names the case of the message's first oneof, which the caller does not handle.
[[noreturn]] void FailUnsupported(const google::protobuf::Message& message);

}  // namespace minispark::connect
