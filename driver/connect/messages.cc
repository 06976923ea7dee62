#include "driver/connect/messages.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message.h>

namespace minispark::connect {
namespace {

// By a part of the field's name.
constexpr std::pair<std::string_view, const char*> kFeatures[] = {
    {"stream", "streaming"},
    {"with_state", "streaming"},
    {"ml_", "MLlib"},
    {"pipeline", "declarative pipelines"},
    {"data_source", "Python data sources"},
    {"resource", "resource profiles"},
    {"extension", "plug-ins"},
};

}  // namespace

void ParseRequest(const std::string& bytes, google::protobuf::Message& request) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  in.SetRecursionLimit(kMaxMessageDepth);
  if (request.ParseFromCodedStream(&in)) return;
  FailInvalid("The request is malformed, or its plan is nested deeper than the limit of " +
              std::to_string(ast::kMaxDepth) + " steps. A checkpoint cuts a long plan.");
}

void FailInvalid(const std::string& message) { throw SqlError("CONNECT_INVALID_PLAN", message); }

void FailUnsupported(const google::protobuf::Message& message) {
  const auto* field = message.GetReflection()->GetOneofFieldDescriptor(
      message, message.GetDescriptor()->oneof_decl(0));
  const std::string& kind = message.GetDescriptor()->name();
  if (field == nullptr) FailInvalid("A " + kind + " is empty, or of a kind that Spark 4.1 lacks.");
  for (const auto& [part, feature] : kFeatures) {
    if (field->name().find(part) != std::string::npos)
      sql::ThrowUnsupported(std::string(feature) + " (" + field->name() + ")");
  }
  sql::ThrowUnsupported("the " + kind + " '" + field->name() + "'");
}

}  // namespace minispark::connect
