// The commands of `minispark`, once their flags are parsed. Each prints its own output.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/config.h"
#include "deploy/inspect/record.h"

namespace minispark::cli {

struct MasterFlags {
  std::string host = "127.0.0.1";
  int port = 0;
  std::string pid_file;
};
// Both block until a signal. SIGINT ends their applications, and SIGTERM spares them.
absl::Status RunMaster(const MasterFlags& flags);

struct WorkerFlags {
  std::string master;
  std::string host;
  int port = 0;
  // Zero for the default.
  int cores = 0;
  int64_t memory = 0;
  std::string work_dir;
  int timeout_seconds = 30;
  int drain_seconds = 60;
  std::string pid_file;
  // May be null. The threads that it starts see no signal.
  std::function<void()> on_joined;
};
absl::Status RunWorker(const WorkerFlags& flags);

// A worker as large as a Slurm allocation is on this node.
absl::Status RunSlurmNode();
// What workers offer by default, out of so much memory.
inline int64_t WorkerShareOf(int64_t memory) { return memory / 4 * 3; }
// Whether the master or worker that holds this file answers.
absl::Status CheckHealth(const std::string& pid_file);

struct ClusterFlags {
  int workers = 0;
  int port = 0;
  WorkerFlags worker;
};
absl::Status StartCluster(const ClusterFlags& flags);
absl::Status StopCluster();
// Prints nothing, and gives what `ShowStatus` would print as JSON.
absl::StatusOr<inspect::Record> DescribeCluster(const std::string& master);
absl::Status ShowStatus(const std::string& master, bool json);

struct SubmitFlags {
  // As "KEY=VALUE". Later ones win.
  std::vector<std::string> settings;
  // The job and its arguments.
  std::vector<std::string> command;
};
absl::StatusOr<Config> ConfigOf(const SubmitFlags& flags);
// Returns only on failure: it becomes the job or, in cluster mode, exits as that does.
absl::Status Submit(const SubmitFlags& flags);
absl::Status RunPythonShell(const SubmitFlags& flags);
// Submits the job `minispark-sql`, which lies beside this binary. `command` is only its arguments.
absl::Status SubmitSql(SubmitFlags flags);
absl::StatusOr<std::string> JobBesideThisBinary(const char* name);

struct ConnectFlags {
  int port = 15002;
  // All three, or none for this host alone.
  std::string host;
  std::string certificate;
  std::string key;
  // Where to listen, if not on `host`.
  std::string bind;
};
absl::Status StartConnect(const ConnectFlags& flags, const SubmitFlags& application);
// Returns only on failure: it becomes the server.
absl::Status RunConnect(const ConnectFlags& flags, const SubmitFlags& application);
absl::Status PrintConnectUrl();
absl::Status StopConnect();

struct InspectFlags {
  std::string app;
  std::optional<int> stage;
  std::optional<int> task;
  std::optional<int> executor;
  bool json = false;
  bool follow = false;
};
absl::Status ShowApps(const InspectFlags& flags);
absl::Status ShowStages(const InspectFlags& flags);
absl::Status ShowTasks(const InspectFlags& flags);
absl::Status ShowLogs(const InspectFlags& flags);
absl::Status ShowTrace(const InspectFlags& flags);

struct UiFlags {
  std::string host = "127.0.0.1";
  // Nothing for the first free one from 4040 on.
  std::optional<int> port;
  std::string master;
  // Prints that instead of serving.
  bool viewer_token = false;
};
// Serves until SIGTERM or SIGINT ends the process.
absl::Status RunUi(const UiFlags& flags);

absl::Status WriteStarterProject(const std::string& folder);

absl::Status KillApp(const std::string& name, const std::string& master);

}  // namespace minispark::cli
