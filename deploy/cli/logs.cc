// `minispark logs`: the event log told in words, merged by time with the text logs of the driver
// and the executors.

#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include <deque>

#include "common/file.h"
#include "common/logging.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/units.h"
#include "deploy/cli/app_history.h"
#include "deploy/cli/remote.h"
#include "deploy/cli/table.h"
#include "proto/files.pb.h"

namespace minispark::cli {
namespace {

constexpr int kDriver = -1;

struct Entry {
  std::string time;
  int executor = kDriver;
  // What the line is about. A tag's partition is -1 for a whole stage.
  std::optional<TaskTag> tag;
  std::string level;
  std::string text;
};

std::string DescribeWork(const proto::TaskMetrics& metrics) {
  std::string text;
  const auto add = [&](const char* verb, int64_t bytes, const char* what) {
    if (bytes > 0) absl::StrAppendFormat(&text, ", %s %s%s", verb, FormatBytes(bytes), what);
  };
  add("read", metrics.input_bytes(), " of input");
  add("read", metrics.shuffle_local_bytes(), " of shuffle locally");
  add("fetched", metrics.shuffle_remote_bytes(), " of shuffle");
  add("spilled", metrics.spill_bytes(), "");
  add("wrote", metrics.shuffle_write_bytes(), " of shuffle");
  add("wrote", metrics.output_bytes(), " of output");
  return text;
}

Entry DescribeTask(const AppHistory& app, const AppHistory::Task& task) {
  const proto::TaskLaunch& launch = task.started.launch();
  Entry entry{.executor = task.started.executor(),
              .tag = TaskTag{launch.stage(), launch.partition(), launch.attempt()},
              .level = "info"};
  if (!task.ended) {
    const auto stage = app.stages.find(launch.stage());
    entry.text = "Task started: " + (stage == app.stages.end() ? "" : stage->second.started.name());
  } else if (task.ended->outcome() == proto::TaskReport::SUCCEEDED) {
    entry.text = "Task succeeded in " + FormatMicros(task.ended->metrics().run_micros()) +
                 DescribeWork(task.ended->metrics());
  } else {
    const std::string& error = task.ended->error();
    entry.level = error.empty() ? "info" : "error";
    entry.text = "Task " + app.StateOf(task) + (error.empty() ? "" : ": " + error);
  }
  return entry;
}

// With no text for an event that is not worth a line.
Entry Describe(const AppHistory& app, const proto::Event& event) {
  Entry entry{.level = "info"};
  const auto say = [&](const std::string& text, const std::string& error = "") {
    entry.text = error.empty() ? text : text + ": " + error;
    if (!error.empty()) entry.level = "error";
  };
  if (event.has_task_started() || event.has_task_ended()) {
    const auto task = app.tasks.find(event.has_task_started() ? event.task_started().launch().task()
                                                              : event.task_ended().task());
    if (task != app.tasks.end()) entry = DescribeTask(app, task->second);
  } else if (event.has_app_started()) {
    say(absl::StrFormat("%s started on %s", app.started.name(), app.started.master()));
  } else if (event.has_app_ended()) {
    say("Application " + app.State(), event.app_ended().error());
  } else if (event.has_executor_removed()) {
    entry = {.executor = event.executor_removed().id(),
             .level = "warning",
             .text = event.executor_removed().reason()};
  } else if (event.has_job_started()) {
    say(absl::StrFormat("Job %d started: %s", event.job_started().job(),
                        event.job_started().name()));
  } else if (const auto& job = event.job_ended(); event.has_job_ended()) {
    say(absl::StrFormat("Job %d %s", job.job(), job.error().empty() ? "succeeded" : "failed"),
        job.error());
  } else if (const auto& stage = event.stage_started(); event.has_stage_started()) {
    entry.tag = TaskTag{stage.stage(), -1};
    say(absl::StrFormat("Stage %d started with %s: %s", stage.stage(),
                        Plural(stage.partitions(), "task"), stage.name()));
  } else if (event.has_stage_ended()) {
    entry.tag = TaskTag{event.stage_ended().stage(), -1};
    say(absl::StrFormat("Stage %d %s", entry.tag->stage,
                        event.stage_ended().complete() ? "succeeded" : "stopped"));
  }
  entry.time = FormatLogTime(event.unix_micros());
  return entry;
}

// One process's text log, read piece by piece: from this host's disk, or else from its worker.
class TextLog {
 public:
  TextLog(AppId app, int executor, std::string worker)
      : app_(app), executor_(executor), worker_(std::move(worker)) {}

  // Adds the next lines to `entries`, if there are any. `final` if the log cannot grow any more.
  void Refill(bool final, std::deque<Entry>& entries) {
    while (entries.empty() && !unreadable_) {
      const absl::StatusOr<std::string> piece = ReadPiece();
      if (!piece.ok()) {
        unreadable_ = true;
        absl::FPrintF(stderr, "minispark: executor %d's log is left out. %s\n", executor_,
                      piece.status().message());
        return;
      }
      offset_ += piece->size();
      partial_ += *piece;
      if (piece->empty() && final && !partial_.empty()) partial_ += '\n';
      const std::string_view text = partial_;
      size_t start = 0;
      for (size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
        const LogLine line = ParseLogLine(text.substr(start, end - start));
        if (!line.time.empty()) last_time_ = line.time;
        entries.push_back({last_time_, executor_, line.tag,
                           std::string(line.level.empty() ? "output" : line.level),
                           std::string(line.text)});
      }
      partial_.erase(0, start);
      if (piece->empty()) return;
    }
  }

  void set_start_time(std::string time) { last_time_ = std::move(time); }

 private:
  absl::StatusOr<std::string> ReadPiece() const {
    const absl::StatusOr<File> file = File::OpenForRead(
        executor_ == kDriver ? DriverLogPath(app_) : ExecutorLogPath(app_, executor_));
    if (file.ok()) {
      std::string piece(64 << 10, '\0');
      MS_ASSIGN_OR_RETURN(const size_t size, file->ReadSome(offset_, piece.data(), piece.size()));
      piece.resize(size);
      return piece;
    }
    if (worker_.empty()) return "";
    proto::ReadLogRequest request;
    request.set_app(app_);
    request.set_executor(executor_);
    request.set_offset(offset_);
    return CallDaemon("worker", worker_, rpc::kReadLog, request);
  }

  const AppId app_;
  const int executor_;
  const std::string worker_;
  uint64_t offset_ = 0;
  std::string partial_;
  std::string last_time_;
  bool unreadable_ = false;
};

class LogPrinter {
 public:
  LogPrinter(AppId id, InspectFlags flags) : flags_(std::move(flags)), app_{.id = id} {}

  // Prints what is new, and says whether more may come.
  absl::StatusOr<bool> PrintNew() {
    std::vector<std::deque<Entry>> queues(1);
    MS_RETURN_IF_ERROR(app_.Update([&](const proto::Event& event) {
      Entry entry = Describe(app_, event);
      if (!entry.text.empty() && Wanted(entry)) queues[0].push_back(std::move(entry));
    }));
    const bool more = flags_.follow && app_.running;
    if (!more) MS_RETURN_IF_ERROR(app_.CheckFilters(flags_));

    std::vector<TextLog*> sources = {nullptr};
    for (auto& [executor, log] : OpenLogs()) {
      sources.push_back(&log);
      log.Refill(!more, queues.emplace_back());
    }
    while (true) {
      const auto next = std::ranges::min_element(queues, [](const auto& a, const auto& b) {
        return !a.empty() && (b.empty() || a.front().time < b.front().time);
      });
      if (next->empty()) break;
      if (Wanted(next->front())) Print(next->front());
      next->pop_front();
      if (TextLog* log = sources[next - queues.begin()]) log->Refill(!more, *next);
    }
    std::fflush(stdout);
    return more;
  }

 private:
  std::map<int, TextLog>& OpenLogs() {
    const auto open = [&](int executor, const std::string& worker) {
      if (flags_.executor && executor != kDriver && executor != flags_.executor) return;
      const auto [log, added] = logs_.try_emplace(executor, app_.id, executor, worker);
      if (added) log->second.set_start_time(FormatLogTime(app_.start_time));
    };
    open(kDriver, "");
    for (const auto& [id, grant] : app_.executors) open(id, grant.worker().address());
    // Also those that died before they reached the driver.
    for (int id = 0; std::filesystem::exists(ExecutorLogPath(app_.id, id)); ++id) open(id, "");
    return logs_;
  }

  // An embedded executor's tasks log to the driver's file.
  static int ExecutorOf(const Entry& entry) {
    return entry.executor == kDriver && entry.tag && entry.tag->partition >= 0 ? 0 : entry.executor;
  }

  bool Wanted(const Entry& entry) const {
    return (!flags_.executor || ExecutorOf(entry) == flags_.executor) &&
           (!flags_.stage || (entry.tag && entry.tag->stage == flags_.stage)) &&
           (!flags_.task || (entry.tag && entry.tag->partition == flags_.task));
  }

  static void Print(const Entry& entry) {
    const int executor = ExecutorOf(entry);
    std::string source = executor == kDriver ? "driver" : absl::StrFormat("executor %d", executor);
    if (entry.tag && entry.tag->partition >= 0) {
      absl::StrAppendFormat(&source, ", stage %d, task %d, attempt %d", entry.tag->stage,
                            entry.tag->partition, entry.tag->attempt);
    }
    for (const auto line : absl::StrSplit(entry.text, '\n')) {
      absl::PrintF("%s %-7s [%s] %s\n", entry.time, entry.level, source,
                   Printable(std::string(line)));
    }
  }

  const InspectFlags flags_;
  AppHistory app_;
  std::map<int, TextLog> logs_;
};

}  // namespace

absl::Status ShowLogs(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppId id, FindApp(flags.app));
  LogPrinter printer(id, flags);
  while (true) {
    MS_ASSIGN_OR_RETURN(const bool more, printer.PrintNew());
    if (!more) return absl::OkStatus();
    absl::SleepFor(absl::Milliseconds(100));
  }
}

}  // namespace minispark::cli
