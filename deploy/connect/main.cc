// The job behind `minispark connect start` and `run`, which have checked these arguments:
// minispark-connect start|run PID_FILE PORT [NAME ADDRESS CERTIFICATE KEY]

#include <absl/time/clock.h>
#include <semaphore.h>

#include <csignal>
#include <future>

#include "common/daemon_file.h"
#include "common/rpc/credentials.h"
#include "common/rpc/proof.h"
#include "common/status.h"
#include "driver/api/run.h"
#include "driver/connect/server.h"
#include "driver/runtime.h"

namespace minispark::connect {
namespace {

sem_t stop_asked;

bool AwaitStop(absl::Duration patience) {
  const timespec deadline = absl::ToTimespec(absl::Now() + patience);
  return sem_timedwait(&stop_asked, &deadline) == 0;
}

void ThrowIfAborted() {
  const auto reason = std::make_shared<std::promise<std::optional<std::string>>>();
  internal::Runtime::Active()->Tell(
      [reason](Coordinator& coordinator) { reason->set_value(coordinator.abort_reason()); });
  if (const auto text = reason->get_future().get()) throw Error(*text);
}

void Main(Context& context, Args args) {
  sem_init(&stop_asked, 0, 0);
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { sem_post(&stop_asked); });
  Endpoint endpoint{.port = static_cast<int>(args.Int(2)),
                    .token = rpc::ConnectToken(ValueOrThrow(rpc::Credentials::Load()).token)};
  if (args.size() > 3) {
    endpoint.host = args[4];
    endpoint.certificate = ValueOrThrow(ReadFile(args[5]));
    endpoint.private_key = ValueOrThrow(ReadFile(args[6]));
  }
  Server server(context, endpoint);
  const std::string url = endpoint.host.empty()
                              ? absl::StrFormat("sc://localhost:%d/", server.port())
                              : absl::StrFormat("sc://%s:%d/;use_ssl=true", args[3], server.port());
  // Held until the process ends, which is what `stop` waits for.
  static const File pid_file = ValueOrThrow(WriteDaemonFile(args[1], url));
  const bool in_foreground = args[0] == "run";
  // Without the token, since this goes to a service's log.
  if (in_foreground) absl::FPrintF(stderr, "The Spark Connect server is at %s\n", url);
  while (!AwaitStop(absl::Seconds(1))) {
    server.Sweep();
    // No query could run any more, and what keeps this server can start a new one.
    if (in_foreground) ThrowIfAborted();
  }
}

}  // namespace
}  // namespace minispark::connect

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::connect::Main); }
