#include "common/logging.h"

#include <absl/strings/str_split.h>
#include <absl/time/civil_time.h>
#include <absl/time/clock.h>
#include <pthread.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <mutex>

#include "common/log_file.h"

namespace minispark {
namespace {

constexpr size_t kTimeLength = sizeof("2000-01-01T00:00:00.000000Z") - 1;

std::mutex log_mutex;
// Never destroyed, since threads may log while the process exits.
LogFile* log_file = nullptr;
// That of the file, if there is one.
std::atomic<int> log_fd = STDERR_FILENO;
std::atomic<bool> crashed = false;
thread_local const TaskTag* current_tag = nullptr;

// What comes before a line's text. Making one neither allocates nor locks.
class Prefix {
 public:
  Prefix(int64_t unix_micros, std::string_view level, const TaskTag* tag) {
    const absl::CivilSecond time = absl::CivilSecond(1970) + unix_micros / 1'000'000;
    Add("%04d-%02d-%02dT%02d:%02d:%02d.%06dZ %s ", time.year(), time.month(), time.day(),
        time.hour(), time.minute(), time.second(), unix_micros % 1'000'000, level);
    if (tag != nullptr) Add("[%d.%d.%d] ", tag->stage, tag->partition, tag->attempt);
  }

  std::string_view view() const { return {text_.data(), size_}; }

 private:
  template <class... Args>
  void Add(const absl::FormatSpec<Args...>& format, const Args&... args) {
    size_ += absl::SNPrintF(&text_[size_], text_.size() - size_, format, args...);
  }

  std::array<char, 128> text_;
  size_t size_ = 0;
};

int64_t NowMicros() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

// A log that cannot be written must not stop the work.
void WriteDirectly(std::string_view first, std::string_view second = "",
                   std::string_view third = "") {
  const auto part = [](std::string_view text) {
    return iovec{const_cast<char*>(text.data()), text.size()};
  };
  const std::array parts = {part(first), part(second), part(third)};
  [[maybe_unused]] const ssize_t written = writev(log_fd, parts.data(), parts.size());
}

// One write for each message: lines of several threads do not mix, and a crash loses none.
void Append(std::string_view level, std::string_view text) {
  const Prefix prefix(NowMicros(), level, current_tag);
  std::string lines;
  for (const auto line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    lines.append(prefix.view()).append(line.data(), line.size()) += '\n';
  }
  const std::lock_guard lock(log_mutex);
  if (crashed) return;
  if (log_file != nullptr) return log_file->Append(lines);
  WriteDirectly(lines);
}

void ReplaceFile(LogFile* file) {
  // The child of a task that forks may print, too.
  [[maybe_unused]] static const int kRegistered = pthread_atfork(
      [] { log_mutex.lock(); }, [] { log_mutex.unlock(); }, [] { log_mutex.unlock(); });
  const std::lock_guard lock(log_mutex);
  log_fd = file != nullptr ? file->fd() : -1;
  delete std::exchange(log_file, file);
}

template <class Mutex>
bool IsConsoleWith(const spdlog::sinks::sink* sink) {
  return dynamic_cast<const spdlog::sinks::ansicolor_sink<Mutex>*>(sink) != nullptr ||
         dynamic_cast<const spdlog::sinks::stdout_sink_base<Mutex>*>(sink) != nullptr;
}

bool IsConsole(const spdlog::sink_ptr& sink) {
  return IsConsoleWith<spdlog::details::console_mutex>(sink.get()) ||
         IsConsoleWith<spdlog::details::console_nullmutex>(sink.get());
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

void StartLogging(LogFile file, bool keep_console) {
  ReplaceFile(new LogFile(std::move(file)));
  const spdlog::sink_ptr& sink = RuntimeLogger().sinks().front();
  spdlog::apply_all([&](const std::shared_ptr<spdlog::logger>& logger) {
    std::erase_if(logger->sinks(), [&](const spdlog::sink_ptr& old) {
      return old == sink || (!keep_console && IsConsole(old));
    });
    logger->sinks().push_back(sink);
  });
}

void StopLogging() { ReplaceFile(nullptr); }

void RotateLogIfFull() {
  const std::lock_guard lock(log_mutex);
  if (log_file != nullptr && !crashed) log_file->RotateIfFull();
}

void SetLogTag(const TaskTag* tag) { current_tag = tag; }

void Log(LogLevel level, std::string_view text) {
  RuntimeLogger().log(level == LogLevel::kInfo      ? spdlog::level::info
                      : level == LogLevel::kWarning ? spdlog::level::warn
                                                    : spdlog::level::err,
                      spdlog::string_view_t(text.data(), text.size()));
}

void LogPrinted(std::string_view stream, std::string_view line) { Append(stream, line); }

void LogCrash(const TaskTag* tag, std::string_view line) {
  crashed = true;
  if (log_fd == STDERR_FILENO) return;
  WriteDirectly(Prefix(NowMicros(), kCrashLevel, tag).view(), line, "\n");
}

std::string FormatLogTime(int64_t unix_micros) {
  return std::string(Prefix(unix_micros, "", nullptr).view().substr(0, kTimeLength));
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

std::string CrashReportIn(std::string_view log) {
  std::string report;
  for (const auto text : absl::StrSplit(absl::string_view(log.data(), log.size()), '\n')) {
    const LogLine line = ParseLogLine({text.data(), text.size()});
    if (line.level == kCrashLevel) report.append(line.text) += '\n';
  }
  return report;
}

}  // namespace minispark
