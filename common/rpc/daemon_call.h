// Single calls to a master or a worker, as commands make them. Errors name the daemon.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "proto/cluster.pb.h"

namespace minispark::rpc {

// `peer` says what kind of daemon it is.
absl::StatusOr<std::string> CallDaemon(const std::string& peer, const std::string& address,
                                       const char* method,
                                       const google::protobuf::MessageLite& request);

absl::StatusOr<std::string> CallMaster(const std::string& url, const char* method,
                                       const google::protobuf::MessageLite& request);

absl::StatusOr<proto::ClusterStatus> StatusOfCluster(const std::string& master_url);

}  // namespace minispark::rpc
