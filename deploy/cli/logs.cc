// `minispark logs`.

#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include "common/file.h"
#include "common/status.h"
#include "deploy/cli/commands.h"
#include "deploy/cli/table.h"
#include "deploy/inspect/app_logs.h"

namespace minispark::cli {
namespace {

using inspect::LogEntry;

void Print(const LogEntry& entry) {
  const std::string source = entry.Source();
  for (const auto line : absl::StrSplit(entry.text, '\n')) {
    absl::PrintF("%s %-7s [%s] %s\n", entry.time, entry.level, source,
                 Printable(std::string(line)));
  }
}

}  // namespace

absl::Status ShowLogs(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppId id, inspect::FindApp(flags.app));
  inspect::AppLogs logs(id, {flags.stage, flags.task, flags.executor}, flags.follow);
  while (true) {
    MS_RETURN_IF_ERROR(logs.Refresh());
    if (!logs.following())
      MS_RETURN_IF_ERROR(logs.history().CheckExists(flags.stage, flags.task, flags.executor));
    while (const std::optional<LogEntry> entry = logs.Next()) Print(*entry);
    MS_RETURN_IF_ERROR(FlushStandardOutput());
    for (const std::string& problem : logs.TakeProblems()) {
      absl::FPrintF(stderr, "minispark: %s\n", problem);
    }
    if (!logs.following()) return absl::OkStatus();
    absl::SleepFor(absl::Milliseconds(100));
  }
}

}  // namespace minispark::cli
