#include "driver/sql/delta/snapshot_scope.h"

#include <map>
#include <mutex>
#include <set>

#include "driver/sql/delta/log.h"

namespace minispark::sql::delta {
namespace {

thread_local std::shared_ptr<SnapshotScope::State> open_scope;

}  // namespace

struct SnapshotScope::State {
  std::mutex mutex;
  std::map<std::string, SnapshotPtr> by_root;
  std::set<std::string> scanned;
};

std::shared_ptr<SnapshotScope::State> SnapshotScope::New() { return std::make_shared<State>(); }

std::shared_ptr<SnapshotScope::State> SnapshotScope::Current() {
  return open_scope != nullptr ? open_scope : New();
}

SnapshotScope::SnapshotScope(std::shared_ptr<State> state)
    : state_(std::move(state)), outer_(std::exchange(open_scope, state_)) {}

SnapshotScope::~SnapshotScope() { open_scope = outer_; }

SnapshotPtr SnapshotScope::Look(const std::string& root, bool scans) const {
  const std::lock_guard lock(state_->mutex);
  if (scans) state_->scanned.insert(root);
  if (!state_->by_root.contains(root)) state_->by_root.emplace(root, Log(root).FindLatest());
  return state_->by_root.at(root);
}

bool SnapshotScope::HasScanned(const std::string& root) const {
  const std::lock_guard lock(state_->mutex);
  return state_->scanned.contains(root);
}

}  // namespace minispark::sql::delta
