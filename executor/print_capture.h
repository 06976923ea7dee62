#pragma once

namespace minispark {

// While one lives, the lines that its thread prints through stdio or iostreams go to the log, as
// the current task's. Other threads print as before.
class PrintCapture {
 public:
  // Call once, before any task runs. With `echo`, captured lines are also printed.
  static void Install(bool echo);

  PrintCapture();
  PrintCapture(const PrintCapture&) = delete;
  PrintCapture& operator=(const PrintCapture&) = delete;
  ~PrintCapture();
};

}  // namespace minispark
