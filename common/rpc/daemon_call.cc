#include "common/rpc/daemon_call.h"

#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/status.h"

namespace minispark::rpc {

absl::StatusOr<std::string> CallDaemon(const std::string& peer, const std::string& address,
                                       const char* method,
                                       const google::protobuf::MessageLite& request) {
  MS_ASSIGN_OR_RETURN(Credentials credentials, Credentials::Load());
  absl::StatusOr<std::string> reply =
      Client(std::move(credentials), absl::Seconds(5)).Call(address, method, request);
  if (reply.ok()) return reply;
  return absl::Status(reply.status().code(),
                      absl::StrFormat("Cannot use the %s at %s: %s.", peer, address,
                                      DescribeFailure(reply.status())));
}

absl::StatusOr<std::string> CallMaster(const std::string& url, const char* method,
                                       const google::protobuf::MessageLite& request) {
  MS_ASSIGN_OR_RETURN(const Address address, Address::FromMasterUrl(url));
  return CallDaemon("master", address.ToString(), method, request);
}

absl::StatusOr<proto::ClusterStatus> StatusOfCluster(const std::string& master_url) {
  MS_ASSIGN_OR_RETURN(const std::string reply, CallMaster(master_url, kGetStatus, proto::Empty()));
  proto::ClusterStatus status;
  if (status.ParseFromString(reply)) return status;
  return absl::DataLossError("The master's reply is malformed.");
}

}  // namespace minispark::rpc
