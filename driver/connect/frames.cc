#include "driver/connect/frames.h"

#include "driver/connect/messages.h"

namespace minispark::connect {
namespace {

// Costs count in listed files.
constexpr int64_t kMostKeptCost = 1 << 20;
constexpr int64_t kCostOfListing = kMostKeptCost / 4096;
constexpr int64_t kCostOfRows = kMostKeptCost / 16;

int64_t CostOf(const sql::Table& table) {
  if (!table.applies_filters()) return kCostOfRows;
  return kCostOfListing + std::ssize(sql::InputFilesOf(table));
}

}  // namespace

sql::TablePtr Frames::Table(const std::string& key, const std::function<sql::TablePtr()>& open) {
  std::unique_lock lock(mutex_);
  if (sql::TablePtr known = tables_[key].lock()) {
    const auto place = std::ranges::find_if(kept_, [&](auto& kept) { return kept.first == known; });
    if (place != kept_.end()) kept_.splice(kept_.begin(), kept_, place);
    return known;
  }
  lock.unlock();
  sql::TablePtr table = open();
  const int64_t cost = CostOf(*table);
  lock.lock();
  tables_[key] = table;
  kept_cost_ += kept_.emplace_front(table, cost).second;
  for (; kept_cost_ > kMostKeptCost && kept_.size() > 1; kept_.pop_back())
    kept_cost_ -= kept_.back().second;
  std::erase_if(tables_, [](const auto& entry) { return entry.second.expired(); });
  return table;
}

std::optional<Frames::Persisted> Frames::FindPersisted(int64_t plan) const {
  const std::lock_guard lock(mutex_);
  const auto found = persisted_.find(plan);
  return found == persisted_.end() ? std::nullopt : std::optional(found->second);
}

void Frames::Persist(int64_t plan, Persisted persisted) {
  Unpersist(plan);
  const std::lock_guard lock(mutex_);
  persisted_[plan] = std::move(persisted);
}

void Frames::Unpersist(int64_t plan) {
  std::unique_lock lock(mutex_);
  const auto removed = persisted_.extract(plan);
  lock.unlock();
  if (removed && removed.mapped().table != nullptr) removed.mapped().table->Unpersist();
}

void Frames::UnpersistAll() {
  for (std::unique_lock lock(mutex_); !persisted_.empty(); lock.lock()) {
    const int64_t plan = persisted_.begin()->first;
    lock.unlock();
    Unpersist(plan);
  }
}

void Frames::Bind(int64_t plan, const std::shared_ptr<const Binding>& binding) {
  const std::lock_guard lock(mutex_);
  std::erase_if(bindings_, [](const auto& entry) { return entry.second.expired(); });
  bindings_[plan] = binding;
}

std::shared_ptr<const Binding> Frames::FindBinding(int64_t plan) const {
  const std::lock_guard lock(mutex_);
  const auto found = bindings_.find(plan);
  return found == bindings_.end() ? nullptr : found->second.lock();
}

std::string Frames::AddCheckpoint(sql::TablePtr table) {
  const std::lock_guard lock(mutex_);
  return checkpoints_.emplace(NewUuid(), std::move(table)).first->first;
}

sql::TablePtr Frames::Checkpoint(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = checkpoints_.find(id);
  if (found == checkpoints_.end()) FailInvalid("This session has no checkpoint " + id + ".");
  return found->second;
}

void Frames::RemoveCheckpoint(const std::string& id) {
  const std::lock_guard lock(mutex_);
  checkpoints_.erase(id);
}

void Frames::NoteRegistration(const std::string& name, std::string command) {
  const std::lock_guard lock(mutex_);
  registrations_[name] = std::move(command);
}

std::map<std::string, std::string> Frames::Registrations() const {
  const std::lock_guard lock(mutex_);
  return registrations_;
}

}  // namespace minispark::connect
