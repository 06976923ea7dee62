#include "common/logging.h"

#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <charconv>

namespace minispark {
namespace {

constexpr size_t kTimeLength = sizeof("2000-01-01T00:00:00.000000Z") - 1;

std::atomic<int> log_fd = STDERR_FILENO;
thread_local const TaskTag* current_tag = nullptr;

// One write for each message: lines of several threads do not mix, and a crash loses none.
void Append(std::string_view level, std::string_view text) {
  std::string prefix =
      absl::StrFormat("%s %s ", FormatLogTime(absl::ToUnixMicros(absl::Now())), level);
  if (const TaskTag* tag = current_tag) {
    absl::StrAppendFormat(&prefix, "[%d.%d.%d] ", tag->stage, tag->partition, tag->attempt);
  }
  std::string lines;
  for (const auto line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    absl::StrAppendFormat(&lines, "%s%s\n", prefix, line);
  }
  // A log that cannot be written must not stop the work.
  [[maybe_unused]] const ssize_t written = write(log_fd, lines.data(), lines.size());
}

class TaggedSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const auto level = spdlog::level::to_string_view(message.level);
    Append({level.data(), level.size()}, {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}
};

spdlog::logger& RuntimeLogger() {
  static auto* logger = new spdlog::logger("minispark", std::make_shared<TaggedSink>());
  return *logger;
}

std::optional<TaskTag> TakeTag(std::string_view& text) {
  TaskTag tag;
  const char* at = text.begin();
  char separator = '[';
  for (int* field : {&tag.stage, &tag.partition, &tag.attempt}) {
    if (at == text.end() || *at != separator) return std::nullopt;
    const auto [next, error] = std::from_chars(at + 1, text.end(), *field);
    if (error != std::errc()) return std::nullopt;
    at = next;
    separator = '.';
  }
  if (!std::string_view(at, text.end()).starts_with("] ")) return std::nullopt;
  text = {at + 2, text.end()};
  return tag;
}

}  // namespace

void StartLogging(int fd, bool keep_console) {
  log_fd = fd;
  const spdlog::sink_ptr& sink = RuntimeLogger().sinks().front();
  std::vector<spdlog::sink_ptr>& sinks = spdlog::default_logger()->sinks();
  std::erase_if(sinks, [&](const spdlog::sink_ptr& old) { return !keep_console || old == sink; });
  sinks.push_back(sink);
}

void SetLogTag(const TaskTag* tag) { current_tag = tag; }

void Log(LogLevel level, std::string_view text) {
  RuntimeLogger().log(level == LogLevel::kInfo      ? spdlog::level::info
                      : level == LogLevel::kWarning ? spdlog::level::warn
                                                    : spdlog::level::err,
                      spdlog::string_view_t(text.data(), text.size()));
}

void LogPrinted(std::string_view stream, std::string_view line) { Append(stream, line); }

std::string FormatLogTime(int64_t unix_micros) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::FromUnixMicros(unix_micros),
                          absl::UTCTimeZone());
}

LogLine ParseLogLine(std::string_view line) {
  const size_t level_end = line.find(' ', kTimeLength + 1);
  if (level_end == std::string_view::npos || line[10] != 'T' ||
      line.substr(kTimeLength - 1, 2) != "Z ") {
    return {.text = line};
  }
  LogLine parsed{.time = line.substr(0, kTimeLength),
                 .level = line.substr(kTimeLength + 1, level_end - kTimeLength - 1),
                 .text = line.substr(level_end + 1)};
  parsed.tag = TakeTag(parsed.text);
  return parsed;
}

}  // namespace minispark
