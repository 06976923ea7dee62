#pragma once

#include <absl/strings/str_format.h>
#include <google/protobuf/descriptor.h>

#include <string>
#include <vector>

#include "proto/execution.pb.h"
#include "proto/files.pb.h"

namespace minispark::test {

struct Method {
  std::string service;
  // As gRPC names it.
  std::string path;
  bool is_stream = false;
};

// From the protos, so that no test can overlook a new one.
inline std::vector<Method> AllMethods() {
  std::vector<Method> methods;
  for (const auto* message : {proto::AppRef::descriptor(), proto::ExecutorReport::descriptor(),
                              proto::ReadLogRequest::descriptor()}) {
    for (int i = 0; i < message->file()->service_count(); ++i) {
      const auto& service = *message->file()->service(i);
      for (int j = 0; j < service.method_count(); ++j) {
        const auto& method = *service.method(j);
        methods.push_back({service.name(),
                           absl::StrFormat("/%s/%s", service.full_name(), method.name()),
                           method.client_streaming()});
      }
    }
  }
  return methods;
}

}  // namespace minispark::test
