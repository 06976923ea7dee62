// `minispark health`.

#include <absl/strings/str_format.h>

#include "common/daemon_file.h"
#include "common/rpc/daemon_call.h"
#include "common/rpc/methods.h"
#include "deploy/cli/commands.h"
#include "proto/cluster.pb.h"

namespace minispark::cli {

absl::Status CheckHealth(const std::string& pid_file) {
  const std::optional<DaemonInfo> daemon = ReadDaemonFile(pid_file);
  if (!daemon) {
    return absl::UnavailableError(absl::StrFormat("No master or worker holds %s.", pid_file));
  }
  // Only a master's address is a URL.
  if (daemon->address.find("://") != std::string::npos) {
    return rpc::StatusOfCluster(daemon->address).status();
  }
  // This question passes through both of a worker's loops, and no driver has the id 0.
  const absl::Status answer =
      rpc::CallDaemon("worker", daemon->address, rpc::kGetDriver, proto::AppRef()).status();
  return absl::IsNotFound(answer) ? absl::OkStatus() : answer;
}

}  // namespace minispark::cli
