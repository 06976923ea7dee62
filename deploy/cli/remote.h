// Calls from the command line to a daemon.
#pragma once

#include <string>

#include "common/rpc/client.h"
#include "common/status.h"

namespace minispark::cli {

// `peer` names the daemon in errors.
inline absl::StatusOr<std::string> CallDaemon(const std::string& peer, const std::string& address,
                                              const char* method,
                                              const google::protobuf::MessageLite& request) {
  MS_ASSIGN_OR_RETURN(rpc::Credentials credentials, rpc::Credentials::Load());
  absl::StatusOr<std::string> reply =
      rpc::Client(std::move(credentials), absl::Seconds(5)).Call(address, method, request);
  if (reply.ok()) return reply;
  return absl::Status(reply.status().code(),
                      absl::StrFormat("Cannot use the %s at %s: %s.", peer, address,
                                      rpc::DescribeFailure(reply.status())));
}

inline absl::StatusOr<std::string> CallMaster(const std::string& url, const char* method,
                                              const google::protobuf::MessageLite& request) {
  MS_ASSIGN_OR_RETURN(const rpc::Address address, rpc::Address::FromMasterUrl(url));
  return CallDaemon("master", address.ToString(), method, request);
}

}  // namespace minispark::cli
