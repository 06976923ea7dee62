#include "common/status_line.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>

#include "common/host.h"

namespace minispark {
namespace {

// Moves the cursor down, which scrolls if it is in the last row, and up again.
constexpr const char* kLeaveLastRow = "\033D\033[A";
// Both save the cursor, set the rows that scroll, clear the last row and restore the cursor.
constexpr const char kDraw[] = "%s\0337\033[1;%dr\033[%d;1H\033[2K%s\0338";
constexpr std::string_view kErase = "\0337\033[r\033[9999;1H\033[2K\0338";

// The terminal's height when the row was taken, or 0.
std::atomic<int> taken_row = 0;
std::atomic<bool> closed = false;

// In one call, which a terminal does not mix with other writes.
void Send(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void HideAndObey(int signal) {
  if (signal == SIGTSTP) {
    StatusLine::Hide();
    raise(SIGSTOP);
  } else {
    StatusLine::Close();
    std::signal(signal, SIG_DFL);
    raise(signal);
  }
}

void HideWhenLeaving() {
  std::atexit(StatusLine::Close);
  for (const int signal : {SIGTSTP, SIGQUIT, SIGPIPE}) {
    const auto before = std::signal(signal, HideAndObey);
    if (before != SIG_DFL) std::signal(signal, before);
  }
}

}  // namespace

bool StatusLine::Available() {
  return isatty(STDERR_FILENO) == 1 && GetEnv("TERM").value_or("dumb") != "dumb";
}

void StatusLine::Show(std::string_view text) {
  winsize size = {};
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (closed || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 3 ||
      size.ws_col < 2 || (foreground > 0 && foreground != getpgrp())) {
    return;
  }
  static std::once_flag once;
  std::call_once(once, HideWhenLeaving);
  std::string line(text.substr(0, size.ws_col - 1));
  std::ranges::replace_if(line, [](char c) { return !absl::ascii_isprint(c); }, '?');
  const bool taken = taken_row.exchange(size.ws_row) == size.ws_row;
  Send(absl::StrFormat(kDraw, taken ? "" : kLeaveLastRow, size.ws_row - 1, size.ws_row, line));
  if (closed) Send(kErase);
}

void StatusLine::Hide() {
  if (taken_row.exchange(0) != 0) Send(kErase);
}

void StatusLine::Close() {
  closed = true;
  Hide();
}

}  // namespace minispark
