#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "deploy/inspect/app_history.h"
#include "deploy/inspect/record.h"

namespace minispark::ui {

// Keeps the models of the applications in use, so that a request reads only the events that are
// new. Thread-safe.
class AppCache {
 public:
  // Calls `use` with the model, which is up to date and stays as it is meanwhile.
  absl::Status With(AppId id, const std::function<void(const inspect::AppHistory&)>& use);

  // The same with a summary of each application whose log can be read, the oldest first.
  void ForEachSummary(const std::function<void(const inspect::AppHistory&)>& use);

 private:
  struct Entry {
    std::mutex mutex;
    inspect::AppHistory app;
    // Guarded by the cache's lock.
    int64_t last_use = 0;
  };

  std::shared_ptr<Entry> Find(AppId id);

  std::mutex mutex_;
  std::map<AppId, std::shared_ptr<Entry>> entries_;
  int64_t uses_ = 0;

  std::mutex summaries_mutex_;
  std::map<AppId, inspect::AppHistory> summaries_;
};

}  // namespace minispark::ui
