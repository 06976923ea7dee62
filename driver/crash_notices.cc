#include "driver/crash_notices.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "common/logging.h"

namespace minispark {
namespace {

// Crashes from damaged memory may all differ. The logs have the rest.
constexpr size_t kMaxNotices = 5;

}  // namespace

std::string CrashNotices::For(int executor, std::string_view log_tail) {
  std::string report = CrashReportIn(log_tail);
  if (report.empty() || stacks_.size() == kMaxNotices ||
      !stacks_.insert(report.substr(report.find('\n'))).second) {
    return "";
  }
  std::ranges::replace_if(report, [](char c) { return absl::ascii_iscntrl(c) && c != '\n'; }, ' ');
  return absl::StrFormat("minispark: Executor %d crashed: %s", executor, report);
}

}  // namespace minispark
