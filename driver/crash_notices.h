#pragma once

#include <set>
#include <string>
#include <string_view>

namespace minispark {

// What the driver's terminal is told about executors that crashed. Retries repeat a crash, so each
// stack is told once.
class CrashNotices {
 public:
  // Whole lines. Empty if the log does not end with a crash report, or that is nothing new.
  std::string For(int executor, std::string_view log_tail);

 private:
  std::set<std::string> stacks_;
};

}  // namespace minispark
