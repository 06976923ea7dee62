// The runtime's own log lines. They go through spdlog, whose headers stay out of this one.
//
// A line is "<UTC time> <level> [<stage>.<partition>.<attempt>] <text>", and the part in brackets
// is there only inside a task. `minispark logs` relies on that form.
#pragma once

#include <absl/strings/str_format.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace minispark {

enum class LogLevel { kInfo, kWarning, kError };

struct TaskTag {
  int stage = 0;
  int partition = 0;
  int attempt = 0;
};

class LogFile;

// Appends the runtime's lines to `file` from now on, instead of standard error, and those of all
// loggers that spdlog knows by now. With `keep_console`, these also go on printing.
void StartLogging(LogFile file, bool keep_console);
// Closes the file. Later lines are dropped.
void StopLogging();
// Call now and then if text reaches the file past the logger.
void RotateLogIfFull();

// Marks this thread's lines as the task's. Null ends that. `tag` must live until then.
void SetLogTag(const TaskTag* tag);

void Log(LogLevel level, std::string_view text);

// One line that a task printed. `stream` stands where the level does.
void LogPrinted(std::string_view stream, std::string_view line);

// The level of a crash report's lines.
inline constexpr std::string_view kCrashLevel = "crash";
// One such line, if there is a file; `tag` may be null. All other lines are dropped from then on,
// so that the report ends the log. Safe in a signal handler.
void LogCrash(const TaskTag* tag, std::string_view line);

template <class... Args>
void LogInfo(const absl::FormatSpec<Args...>& format, const Args&... args) {
  Log(LogLevel::kInfo, absl::StrFormat(format, args...));
}

template <class... Args>
void LogWarning(const absl::FormatSpec<Args...>& format, const Args&... args) {
  Log(LogLevel::kWarning, absl::StrFormat(format, args...));
}

// The time with which a line starts. Such texts sort as their times do.
std::string FormatLogTime(int64_t unix_micros);

struct LogLine {
  // Empty for text that was written straight to the file, for instance by the dynamic loader.
  std::string_view time;
  std::string_view level;
  std::optional<TaskTag> tag;
  std::string_view text;
};
LogLine ParseLogLine(std::string_view line);

// The text of the crash report among these lines of a log, or nothing.
std::string CrashReportIn(std::string_view log);

}  // namespace minispark
