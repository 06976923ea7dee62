#pragma once

#include <string>

namespace google::protobuf {
class Message;
}

namespace minispark::connect {

// What the web UI shows of a plan: its SQL text, if it has any, and then the names of its steps,
// as in "read |> filter |> show_string". Of a step with two inputs, it follows the first.
std::string LabelOf(const google::protobuf::Message& plan);

}  // namespace minispark::connect
