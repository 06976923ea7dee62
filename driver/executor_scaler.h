#pragma once

#include <absl/time/time.h>

#include <map>
#include <optional>
#include <vector>

#include "common/config.h"
#include "driver/scheduler/messages.h"

namespace minispark {

// Dynamic allocation: asks for more executors while tasks wait, and gives back those that idle. It
// has no clock or socket of its own.
class ExecutorScaler {
 public:
  struct Decision {
    // The most executors that the master is to keep running.
    int limit = 0;
    std::vector<int> release;
  };

  explicit ExecutorScaler(const Config& config);

  int limit() const { return limit_; }

  // Call often.
  Decision Update(const scheduling::Load& load, absl::Time now);

 private:
  const int least_;
  const int most_;
  const absl::Duration backlog_timeout_;
  const absl::Duration idle_timeout_;
  int limit_;
  // How many to add next. It doubles for as long as tasks go on waiting.
  int step_ = 1;
  std::optional<absl::Time> backlog_since_;
  std::map<int, absl::Time> idle_since_;
};

}  // namespace minispark
