#include "common/state_dir.h"

#include <absl/strings/str_cat.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "common/daemon_file.h"
#include "common/host.h"

namespace minispark {

using std::filesystem::path;

path StateDir() {
  if (const auto dir = GetEnv(kStateDirVariable)) return std::filesystem::absolute(*dir);
  if (const auto dir = GetEnv("XDG_STATE_HOME")) return path(*dir) / "minispark";
  const passwd* user = getpwuid(getuid());
  const path home = GetEnv("HOME").value_or(user != nullptr ? user->pw_dir : "/");
  return home / ".local/state/minispark";
}

path AppsDir() { return StateDir() / "apps"; }
path AppDir(AppId app) { return AppsDir() / FormatAppId(app); }
path EventLogPath(AppId app) { return AppDir(app) / "events"; }
path DriverLogPath(AppId app) { return AppDir(app) / "driver.log"; }

path ExecutorLogPath(AppId app, int executor) {
  return AppDir(app) / absl::StrCat("executor-", executor, ".log");
}

path DriverOutputPath(AppId app, bool standard_error) {
  return AppDir(app) / (standard_error ? "stderr" : "stdout");
}

path DefaultWorkDir() { return StateDir() / "work"; }
path AppScratchDir(const path& work_dir, AppId app) { return work_dir / FormatAppId(app); }
path ShippedFilesDir(const path& app_scratch_dir) { return app_scratch_dir / "files"; }

path ShuffleDir(const path& app_scratch_dir, int stage) {
  return app_scratch_dir / absl::StrCat("shuffle-", stage);
}

path MapOutputPath(const path& shuffle_dir, int64_t task) {
  return shuffle_dir / absl::StrCat(task);
}

path BroadcastDir(const path& app_scratch_dir, int64_t blob) {
  return app_scratch_dir / absl::StrCat("broadcast-", blob);
}

path BroadcastPiecePath(const path& broadcast_dir, uint32_t piece) {
  return broadcast_dir / absl::StrCat(piece);
}

path LocalClusterDir() { return StateDir() / "cluster"; }
path LocalMasterFile() { return LocalClusterDir() / "master.pid"; }

std::optional<std::string> LocalClusterUrl() {
  const std::optional<DaemonInfo> master = ReadDaemonFile(LocalMasterFile());
  if (!master) return std::nullopt;
  return master->address;
}

std::optional<std::string> DefaultMasterUrl() {
  const std::optional<std::string> named = GetEnv("MINISPARK_MASTER");
  return named ? named : LocalClusterUrl();
}

}  // namespace minispark
