#include "deploy/inspect/app_logs.h"

#include "common/log_file.h"
#include "common/rpc/daemon_call.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "deploy/inspect/event_lines.h"

namespace minispark::inspect {
namespace {

constexpr int kDriver = LogEntry::kDriver;
// Text that bypassed the logger may never end its line.
constexpr size_t kMaxLineBytes = 4 << 20;

}  // namespace

// One process's text log: from this host's disk, or else from its worker.
class AppLogs::TextLog {
 public:
  TextLog(AppId app, int executor, std::string worker, std::string start_time)
      : app_(app),
        executor_(executor),
        worker_(std::move(worker)),
        last_time_(std::move(start_time)) {}

  // Reads until there are `entries`, or the log ends. `final` if it will not be read again then.
  // Fails only once.
  absl::Status Refill(bool final) {
    while (entries.empty() && !unreadable_) {
      const absl::StatusOr<proto::LogPiece> piece = ReadPiece();
      unreadable_ = !piece.ok();
      if (unreadable_) {
        return absl::UnavailableError(absl::StrFormat("%s's log is left out. %s",
                                                      LogEntry{.executor = executor_}.Source(),
                                                      piece.status().message()));
      }
      position_ = piece->next_position();
      if (piece->after_gap()) AddGap();
      AddLines(piece->text());
      const bool ended = piece->text().empty();
      if (!partial_.empty() && ((ended && final) || partial_.size() > kMaxLineBytes)) {
        AddLines("\n");
      }
      if (ended) break;
    }
    return absl::OkStatus();
  }

  std::deque<LogEntry> entries;

 private:
  absl::StatusOr<proto::LogPiece> ReadPiece() const {
    const std::string path =
        executor_ == kDriver ? DriverLogPath(app_) : ExecutorLogPath(app_, executor_);
    absl::StatusOr<proto::LogPiece> local = ReadLogPiece(path, position_);
    if (!absl::IsNotFound(local.status())) return local;
    proto::LogPiece piece;
    if (worker_.empty()) return piece;
    proto::ReadLogRequest request;
    request.set_app(app_);
    request.set_executor(executor_);
    request.set_position(position_);
    MS_ASSIGN_OR_RETURN(const std::string reply,
                        rpc::CallDaemon("worker", worker_, rpc::kReadLog, request));
    if (piece.ParseFromString(reply)) return piece;
    return absl::DataLossError("Its worker runs another version of minispark.");
  }

  void AddGap() {
    partial_.clear();
    entries.push_back(
        {.time = last_time_,
         .executor = executor_,
         .level = LogEntry::kGapLevel,
         .text = absl::StrFormat("Lines were rotated away here. To keep more, raise %s",
                                 std::string(settings::kLogFiles.name))});
  }

  void AddLines(std::string_view more) {
    const std::string_view text = partial_ += more;
    size_t start = 0;
    for (size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
      const LogLine line = ParseLogLine(text.substr(start, end - start));
      if (!line.time.empty()) last_time_ = line.time;
      // An embedded executor's tasks log to the driver's file.
      entries.push_back({last_time_, executor_ == kDriver && line.tag ? 0 : executor_, line.tag,
                         std::string(line.level.empty() ? "output" : line.level),
                         std::string(line.text)});
    }
    partial_.erase(0, start);
  }

  const AppId app_;
  const int executor_;
  const std::string worker_;
  std::string last_time_;
  uint64_t position_ = 0;
  std::string partial_;
  bool unreadable_ = false;
};

std::string LogEntry::Source() const {
  std::string source = executor == kDriver ? "driver" : absl::StrFormat("executor %d", executor);
  if (from_task()) {
    absl::StrAppendFormat(&source, ", stage %d, task %d, attempt %d", tag->stage, tag->partition,
                          tag->attempt);
  }
  return source;
}

AppLogs::AppLogs(AppId app, LogFilter filter, bool follow) : filter_(filter), follow_(follow) {
  app_.id = app;
}

AppLogs::~AppLogs() = default;

absl::Status AppLogs::Refresh() {
  int64_t read_from = app_.read_from;
  const auto tell_of_gap = [&] {
    if (std::exchange(read_from, app_.read_from) == app_.read_from) return;
    events_.push_back({.time = FormatLogTime(read_from),
                       .level = LogEntry::kGapLevel,
                       .text = app_.DroppedNotice()});
  };
  MS_RETURN_IF_ERROR(app_.Update([&](const proto::Event& event) {
    tell_of_gap();
    std::optional<LogEntry> entry = DescribeEvent(app_, event);
    if (!entry || !Wanted(*entry)) return;
    if (entry->from_task()) task_executors_.insert(entry->executor);
    events_.push_back(*std::move(entry));
  }));
  tell_of_gap();
  Open(kDriver, "");
  for (const auto& [id, executor] : app_.executors) Open(id, executor.grant.worker().address());
  // Also those that died before they reached the driver.
  for (int id = 0; std::filesystem::exists(ExecutorLogPath(app_.id, id)); ++id) Open(id, "");
  for (const auto& [id, log] : logs_) Refill(*log);
  return absl::OkStatus();
}

std::optional<LogEntry> AppLogs::Next() {
  while (true) {
    std::deque<LogEntry>* earliest = &events_;
    TextLog* source = nullptr;
    for (const auto& [id, log] : logs_) {
      if (log->entries.empty()) continue;
      if (earliest->empty() || log->entries.front().time < earliest->front().time) {
        source = log.get();
        earliest = &source->entries;
      }
    }
    if (earliest->empty()) return std::nullopt;
    LogEntry entry = std::move(earliest->front());
    earliest->pop_front();
    if (source != nullptr) Refill(*source);
    if (Wanted(entry)) return entry;
  }
}

// Only logs that can hold a wanted line are read, since the others may be large or far away.
void AppLogs::Open(int executor, const std::string& worker) {
  const bool by_task = filter_.stage || filter_.task;
  const bool ruled_out = (filter_.executor && executor != filter_.executor) ||
                         (by_task && !task_executors_.contains(executor));
  if ((executor != kDriver && ruled_out) || logs_.contains(executor)) return;
  logs_[executor] =
      std::make_unique<TextLog>(app_.id, executor, worker, FormatLogTime(app_.start_time));
}

void AppLogs::Refill(TextLog& log) {
  const absl::Status status = log.Refill(/*final=*/!following());
  if (!status.ok()) problems_.push_back(MessageOf(status));
}

bool AppLogs::Wanted(const LogEntry& entry) const {
  if (entry.level == LogEntry::kGapLevel) return true;
  return (!filter_.executor || entry.executor == filter_.executor) &&
         (!filter_.stage || (entry.tag && entry.tag->stage == filter_.stage)) &&
         (!filter_.task || (entry.tag && entry.tag->partition == filter_.task));
}

}  // namespace minispark::inspect
