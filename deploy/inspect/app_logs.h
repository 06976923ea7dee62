// An application's logs as one series: its events told in words, merged by time with the text logs
// of the driver and the executors. Those of other hosts are read from their workers.
#pragma once

#include <absl/status/status.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/logging.h"
#include "deploy/inspect/app_history.h"

namespace minispark::inspect {

struct LogEntry {
  static constexpr int kDriver = -1;
  // Of an entry that stands for lines which rotation removed. It passes every filter.
  static constexpr const char* kGapLevel = "gap";

  bool from_task() const { return tag && tag->partition >= 0; }
  // "driver", "executor 1" or "executor 1, stage 0, task 3, attempt 0".
  std::string Source() const;

  // As `FormatLogTime` gives it.
  std::string time;
  int executor = kDriver;
  // What the entry is about. The partition is -1 for a whole stage.
  std::optional<TaskTag> tag;
  // One of spdlog's, "stdout", "stderr", "crash", or "output" for text that bypassed the logger.
  std::string level;
  // The user's bytes, which may be any. That of an event may have several lines.
  std::string text;
};

struct LogFilter {
  std::optional<int> stage;
  // A partition.
  std::optional<int> task;
  std::optional<int> executor;
};

// Text logs are read a piece at a time, so stopping early is cheap. Not thread-safe.
//
//   AppLogs logs(id, {.stage = 1});
//   MS_RETURN_IF_ERROR(logs.Refresh());
//   while (const std::optional<LogEntry> entry = logs.Next()) Show(*entry);
class AppLogs {
 public:
  // With `follow`, a running application's unfinished line waits for its end.
  AppLogs(AppId app, LogFilter filter, bool follow = false);
  ~AppLogs();

  // Looks for what is new. Call it first, and again after the last entry while `following`.
  absl::Status Refresh();
  // The next entry that passes the filter. May wait a few seconds for a worker.
  std::optional<LogEntry> Next();

  bool following() const { return follow_ && app_.running; }
  // As of the last `Refresh`.
  const AppHistory& history() const { return app_; }
  // A sentence for each log that was found unreadable, and is left out, since the last call.
  std::vector<std::string> TakeProblems() { return std::exchange(problems_, {}); }

 private:
  class TextLog;

  void Open(int executor, const std::string& worker);
  void Refill(TextLog& log);
  bool Wanted(const LogEntry& entry) const;

  const LogFilter filter_;
  const bool follow_;
  AppHistory app_;
  std::deque<LogEntry> events_;
  // Those that ran a wanted task.
  std::set<int> task_executors_;
  std::map<int, std::unique_ptr<TextLog>> logs_;
  std::vector<std::string> problems_;
};

}  // namespace minispark::inspect
