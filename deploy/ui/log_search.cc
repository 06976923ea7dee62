#include "deploy/ui/log_search.h"

#include <absl/strings/ascii.h>

#include "deploy/inspect/app_logs.h"

namespace minispark::ui {
namespace {

using inspect::AppLogs;
using inspect::Field;
using inspect::LogEntry;
using inspect::LogFilter;
using inspect::Record;

bool PassesLevel(const LogEntry& entry, const std::string& level) {
  if (level == "printed")
    return entry.level == "stdout" || entry.level == "stderr" || entry.level == "output";
  const bool is_error =
      entry.level == "error" || entry.level == "critical" || entry.level == "crash";
  if (level == "error") return is_error;
  if (level == "warning") return is_error || entry.level == "warning";
  if (level.empty()) return true;
  throw HttpError(400, "'level' must be 'warning', 'error' or 'printed'.");
}

Record LogRecord(const LogEntry& entry) {
  const auto number = [](bool known, int value) {
    return known ? Field::Value(value) : Field::Value();
  };
  const TaskTag tag = entry.tag.value_or(TaskTag());
  return {{"time", nullptr, entry.time},
          {"level", nullptr, entry.level},
          {"executor", nullptr, number(entry.executor != LogEntry::kDriver, entry.executor)},
          {"stage", nullptr, number(entry.tag.has_value(), tag.stage)},
          {"task", nullptr, number(entry.from_task(), tag.partition)},
          {"attempt", nullptr, number(entry.from_task(), tag.attempt)},
          {"text", nullptr, entry.text}};
}

}  // namespace

Record SearchLogs(AppId app, const Query& query) {
  const LogFilter filter{query.Id("stage"), query.Id("task"), query.Id("executor")};
  const std::string wanted = absl::AsciiStrToLower(query.Text("q"));
  const std::string level = query.Text("level");
  const std::optional<int64_t> offset = query.Number("offset");
  const int64_t limit = std::min<int64_t>(query.Number("limit").value_or(1000), 10'000);

  AppLogs logs(app, filter);
  RefuseIfError(logs.Refresh());
  std::deque<LogEntry> kept;
  int64_t total = 0;
  while (std::optional<LogEntry> entry = logs.Next()) {
    if (!PassesLevel(*entry, level)) continue;
    if (!wanted.empty() && absl::AsciiStrToLower(entry->text).find(wanted) == std::string::npos)
      continue;
    const int64_t place = total++;
    if (offset && (place < *offset || place - *offset >= limit)) continue;
    kept.push_back(*std::move(entry));
    if (std::ssize(kept) > limit) kept.pop_front();
  }
  std::vector<Record> lines;
  lines.reserve(kept.size());
  for (const LogEntry& entry : kept) lines.push_back(LogRecord(entry));
  std::vector<Record> problems;
  for (const std::string& problem : logs.TakeProblems())
    problems.push_back({{"text", nullptr, problem}});
  return {{"total", nullptr, total},
          {"offset", nullptr, offset.value_or(total - std::ssize(kept))},
          {"lines", nullptr, lines},
          {"problems", nullptr, problems}};
}

}  // namespace minispark::ui
