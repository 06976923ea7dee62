#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "common/ids.h"
#include "deploy/cli/commands.h"
#include "proto/events.pb.h"

namespace minispark::cli {

// What an application's event log says so far. Times are in microseconds since 1970.
struct AppHistory {
  struct Task {
    proto::Event::TaskStarted started;
    int64_t start_time = 0;
    std::optional<proto::Event::TaskEnded> ended;
    int64_t end_time = 0;
  };
  struct Stage {
    proto::Event::StageStarted started;
    int64_t start_time = 0;
    // Of its runs that have ended. A stage runs again when its output is lost.
    int64_t run_time = 0;
    // When the run that is under way began.
    std::optional<int64_t> running_since;
    bool complete = false;
  };

  // Reads the events that are new. `observe` sees each, once it has been applied.
  absl::Status Update(const std::function<void(const proto::Event&)>& observe = nullptr);

  // Fails, saying what there is, if the flags name a stage, task or executor that is not there.
  absl::Status CheckFilters(const InspectFlags& flags) const;

  // "running", "succeeded", "failed", "killed", or "lost" if the driver died without a word.
  std::string State() const;
  std::string StateOf(const Stage& stage) const;
  std::string StateOf(const Task& task) const;
  // Now, or when the application ended.
  int64_t Horizon() const;

  AppId id = 0;
  bool running = false;
  proto::Event::AppStarted started;
  int64_t start_time = 0;
  std::optional<proto::Event::AppEnded> ended;
  int64_t last_time = 0;
  int jobs = 0;
  std::map<int, proto::ExecutorGrant> executors;
  std::map<int, Stage> stages;
  // By task id. Tasks that were handed back without having started are left out.
  std::map<int64_t, Task> tasks;
  uint64_t log_offset = 0;
};

// Those with a log on this host, the oldest first.
std::vector<AppId> ListApps();
// From an id, or "last".
absl::StatusOr<AppId> FindApp(const std::string& name);
absl::StatusOr<AppHistory> LoadApp(const std::string& name);

}  // namespace minispark::cli
