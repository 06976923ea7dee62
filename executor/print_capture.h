#pragma once

namespace minispark {

// While one lives, the lines that its thread prints through stdio or iostreams go to the log, as
// the current task's.
class PrintCapture {
 public:
  enum class Process {
    // Other threads' lines go to the log too, as no task's.
    kExecutor,
    // Captured lines are also printed, and other threads print as before.
    kDriver,
  };

  // Call before any task runs.
  static void Install(Process process);

  PrintCapture();
  PrintCapture(const PrintCapture&) = delete;
  PrintCapture& operator=(const PrintCapture&) = delete;
  ~PrintCapture();
};

}  // namespace minispark
