#include "driver/executor_scaler.h"

#include <algorithm>

namespace minispark {

ExecutorScaler::ExecutorScaler(const Config& config)
    : least_(config.Number(settings::kMinExecutors)),
      most_(std::max<int>(least_, config.Number(settings::kMaxExecutors, 1 << 20))),
      backlog_timeout_(config.Duration(settings::kBacklogTimeout)),
      idle_timeout_(config.Duration(settings::kIdleTimeout)),
      limit_(std::clamp<int>(config.Number(settings::kInitialExecutors, most_), least_, most_)) {}

ExecutorScaler::Decision ExecutorScaler::Update(const scheduling::Load& load, absl::Time now) {
  Decision decision;
  std::map<int, absl::Time> idle_since;
  if (load.waiting_tasks == 0) {
    backlog_since_.reset();
    step_ = 1;
    int running = load.executors;
    for (const int executor : load.idle_executors) {
      const absl::Time since = idle_since_.contains(executor) ? idle_since_[executor] : now;
      idle_since[executor] = since;
      if (now - since < idle_timeout_ || running <= least_) continue;
      decision.release.push_back(executor);
      limit_ = --running;
    }
  } else if (limit_ == 0 || (backlog_since_ && now - *backlog_since_ >= backlog_timeout_)) {
    const int slots_each = std::max(1, load.slots / std::max(1, load.executors));
    const int useful = load.executors + (load.waiting_tasks - 1) / slots_each + 1;
    limit_ = std::max(limit_, std::min({limit_ + step_, useful, most_}));
    step_ = std::min(2 * step_, most_);
    backlog_since_ = now;
  } else if (!backlog_since_) {
    backlog_since_ = now;
  }
  idle_since_ = std::move(idle_since);
  decision.limit = limit_;
  return decision;
}

}  // namespace minispark
