#include "driver/connect/labels.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <algorithm>

#include "driver/sql/parser/spelling.h"

namespace minispark::connect {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool IsStep(const google::protobuf::Descriptor* type) {
  return type != nullptr && (type->name() == "Relation" || type->name() == "Command");
}

// Null if it has none.
const Message* InputOf(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (IsStep(field->message_type()) && !field->is_repeated())
      return &message.GetReflection()->GetMessage(message, field);
  }
  return nullptr;
}

}  // namespace

std::string LabelOf(const Message& plan) {
  std::vector<std::string> steps;
  for (const Message* step = InputOf(plan); step != nullptr;) {
    const FieldDescriptor* kind =
        step->GetReflection()->GetOneofFieldDescriptor(*step, step->GetDescriptor()->oneof_decl(0));
    // What the server does not read is only bytes.
    if (kind == nullptr || kind->message_type() == nullptr) break;
    const Message& node = step->GetReflection()->GetMessage(*step, kind);
    if (kind->name() == "sql") {
      steps.push_back(
          node.GetReflection()->GetString(node, node.GetDescriptor()->FindFieldByName("query")));
    } else if (!sql::IsAmong(kind->name(), "sql_command with_relations")) {
      steps.push_back(kind->name());
    }
    step = InputOf(node);
  }
  std::ranges::reverse(steps);
  return sql::Joined(steps, " |> ");
}

}  // namespace minispark::connect
