// `minispark kill`.

#include <absl/time/clock.h>

#include <csignal>

#include "common/file.h"
#include "common/host.h"
#include "common/rpc/daemon_call.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "deploy/inspect/app_history.h"

namespace minispark::cli {
namespace {

// The lock on the event log shows that the process id is still the driver's.
void KillLocalDriver(const inspect::AppHistory& app) {
  const absl::Time deadline = absl::Now() + absl::Seconds(5);
  kill(app.started.pid(), SIGTERM);
  while (IsLocked(EventLogPath(app.id))) {
    if (absl::Now() > deadline) kill(app.started.pid(), SIGKILL);
    absl::SleepFor(absl::Milliseconds(5));
  }
}

}  // namespace

absl::Status KillApp(const std::string& name, const std::string& master) {
  const absl::StatusOr<inspect::AppHistory> app = inspect::LoadApp(name);
  // The master may be about to start a supervised driver again, so it is the one to ask.
  const bool on_worker = app.ok() && std::filesystem::exists(DriverOutputPath(app->id, true));
  if (app.ok() && !app->running && !on_worker) {
    return absl::FailedPreconditionError(absl::StrFormat("%s is not running: its state is '%s'.",
                                                         FormatAppId(app->id), app->State()));
  }
  const std::optional<AppId> id = app.ok() ? app->id : ParseAppId(name);
  if (app.ok() && !on_worker && master.empty() && app->started.host() == HostName() &&
      app->started.pid() > 0) {
    KillLocalDriver(*app);
  } else {
    const std::optional<std::string> url = !master.empty() ? master
                                           : app.ok()      ? app->started.master()
                                                           : DefaultMasterUrl();
    if (!id || !url) return app.status();
    proto::AppRef ref;
    ref.set_id(*id);
    MS_RETURN_IF_ERROR(rpc::CallMaster(*url, rpc::kKillApp, ref).status());
  }
  absl::PrintF("Killed %s.\n", FormatAppId(*id));
  return absl::OkStatus();
}

}  // namespace minispark::cli
