#include "deploy/ui/app_cache.h"

#include "common/status.h"

namespace minispark::ui {
namespace {

constexpr size_t kMaxModels = 16;

}  // namespace

absl::Status AppCache::With(AppId id, const std::function<void(const inspect::AppHistory&)>& use) {
  const std::shared_ptr<Entry> entry = Find(id);
  const std::lock_guard lock(entry->mutex);
  MS_RETURN_IF_ERROR(entry->app.Update());
  use(entry->app);
  return absl::OkStatus();
}

std::shared_ptr<AppCache::Entry> AppCache::Find(AppId id) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Entry>& entry = entries_[id];
  if (entry == nullptr) {
    entry = std::make_shared<Entry>();
    entry->app.id = id;
  }
  entry->last_use = ++uses_;
  if (entries_.size() > kMaxModels) {
    entries_.erase(std::ranges::min_element(
        entries_, {}, [](const auto& each) { return each.second->last_use; }));
  }
  return entry;
}

void AppCache::ForEachSummary(const std::function<void(const inspect::AppHistory&)>& use) {
  const std::lock_guard lock(summaries_mutex_);
  const std::vector<AppId> ids = inspect::ListApps();
  std::erase_if(summaries_,
                [&](const auto& each) { return !std::ranges::binary_search(ids, each.first); });
  for (const AppId id : ids) {
    inspect::AppHistory& app = summaries_[id];
    app.id = id;
    app.summary_only = true;
    if ((app.ended && !app.running) || app.Update().ok()) use(app);
  }
}

}  // namespace minispark::ui
