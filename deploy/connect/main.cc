// The job behind `minispark connect start`, which has checked these arguments:
// minispark-connect PID_FILE PORT [HOST CERTIFICATE KEY]

#include <absl/time/clock.h>
#include <semaphore.h>

#include <csignal>

#include "common/daemon_file.h"
#include "common/rpc/credentials.h"
#include "common/rpc/proof.h"
#include "common/status.h"
#include "driver/api/run.h"
#include "driver/connect/server.h"

namespace minispark::connect {
namespace {

sem_t stop_asked;

bool AwaitStop(absl::Duration patience) {
  const timespec deadline = absl::ToTimespec(absl::Now() + patience);
  return sem_timedwait(&stop_asked, &deadline) == 0;
}

void Main(Context& context, Args args) {
  sem_init(&stop_asked, 0, 0);
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { sem_post(&stop_asked); });
  Endpoint endpoint{.port = static_cast<int>(args.Int(1)),
                    .token = rpc::ConnectToken(ValueOrThrow(rpc::Credentials::Load()).token)};
  if (args.size() > 2) {
    endpoint.host = args[2];
    endpoint.certificate = ValueOrThrow(ReadFile(args[3]));
    endpoint.private_key = ValueOrThrow(ReadFile(args[4]));
  }
  Server server(context, endpoint);
  const std::string url =
      endpoint.host.empty()
          ? absl::StrFormat("sc://localhost:%d/", server.port())
          : absl::StrFormat("sc://%s:%d/;use_ssl=true", endpoint.host, server.port());
  // Held until the process ends, which is what `stop` waits for.
  static const File pid_file = ValueOrThrow(WriteDaemonFile(args[0], url));
  while (!AwaitStop(absl::Seconds(1))) server.Sweep();
}

}  // namespace
}  // namespace minispark::connect

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::connect::Main); }
