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

// Appends the runtime's lines, and those of spdlog's default logger, to `fd` from now on. With
// `keep_console`, the default logger also goes on printing where it did.
void StartLogging(int fd, bool keep_console);

// Marks this thread's lines as the task's. Null ends that. `tag` must live until then.
void SetLogTag(const TaskTag* tag);

void Log(LogLevel level, std::string_view text);

// One line that a task printed. `stream` stands where the level does.
void LogPrinted(std::string_view stream, std::string_view line);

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

}  // namespace minispark
