#pragma once

#include <string_view>

namespace minispark {

// The last row of the terminal at standard error. While it shows, the terminal scrolls only the
// rows above it, so whatever any thread or process prints stays whole.
class StatusLine {
 public:
  // Whether standard error is a terminal that can do this.
  static bool Available();

  // From one thread at a time. What does not fit is cut. Does nothing in a background job.
  static void Show(std::string_view text);
  // Gives the row back, as Ctrl-Z does too. Safe in a signal handler.
  static void Hide();
  // The same for good, in a process that is ending. Exit, SIGQUIT and SIGPIPE do this too.
  static void Close();
};

}  // namespace minispark
