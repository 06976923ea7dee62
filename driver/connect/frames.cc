#include "driver/connect/frames.h"

#include <absl/strings/str_format.h>

#include "common/connect_settings.h"
#include "common/ids.h"
#include "common/units.h"
#include "driver/api/broadcast.h"
#include "driver/connect/messages.h"

namespace minispark::connect {
namespace {

constexpr size_t kKeptTables = 64;

}  // namespace

Frames::~Frames() {
  for (const python::SharedFile& file : shared_files_)
    internal::ReleaseBroadcast(file.content, /*destroy=*/true);
}

sql::TablePtr Frames::Table(const std::string& key, const std::function<sql::TablePtr()>& open) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(tables_, [&](auto& entry) { return entry.first == key; });
  if (found != tables_.end()) {
    tables_.splice(tables_.begin(), tables_, found);
    return found->second;
  }
  lock.unlock();
  sql::TablePtr table = open();
  lock.lock();
  tables_.emplace_front(key, table);
  if (tables_.size() > kKeptTables) tables_.pop_back();
  return table;
}

void Frames::NoteChange(const std::string& path) {
  const std::lock_guard lock(mutex_);
  ++changes_[sql::AbsolutePath(path)];
}

std::string Frames::RevisionOf(const std::string& path) const {
  const std::string absolute = sql::AbsolutePath(path);
  const std::lock_guard lock(mutex_);
  int64_t total = 0;
  for (const auto& [changed, count] : changes_)
    total += sql::Overlap(changed, absolute) ? count : 0;
  return std::to_string(total);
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

std::string Frames::AddCheckpoint(sql::TablePtr table) {
  const std::lock_guard lock(mutex_);
  return checkpoints_.emplace(NewId(), std::move(table)).first->first;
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

void Frames::AddArtifact(const std::string& name, std::string bytes, int64_t limit) {
  const std::lock_guard lock(mutex_);
  const auto old = artifacts_.find(name);
  if (old != artifacts_.end() && *old->second == bytes) return;
  if (old != artifacts_.end())
    throw SqlError("ARTIFACT_ALREADY_EXISTS", "The session has another artifact " + name + ".");
  if (artifact_bytes_ + std::ssize(bytes) > limit) {
    throw SqlError(
        "LOCAL_RELATION_SIZE_LIMIT_EXCEEDED",
        absl::StrFormat("A session may upload at most %s (%s). Read large data from files.",
                        FormatBytes(limit), settings::kMaxArtifactBytes.name));
  }
  if (const size_t slash = name.find('/'); !name.starts_with("cache/")) {
    shared_files_.push_back({name.substr(slash + 1), name.substr(0, slash),
                             python::Environment::Get().Broadcast(bytes)});
  }
  artifact_bytes_ += std::ssize(bytes);
  artifacts_[name] = std::make_shared<std::string>(std::move(bytes));
}

std::shared_ptr<const std::string> Frames::Artifact(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = artifacts_.find(name);
  return found == artifacts_.end() ? nullptr : found->second;
}

std::vector<python::SharedFile> Frames::SharedFiles() const {
  const std::lock_guard lock(mutex_);
  return shared_files_;
}

std::string NewId() {
  const uint64_t high = RandomId();
  const uint64_t low = RandomId();
  return absl::StrFormat("%08x-%04x-4%03x-8%03x-%012x", high >> 31, high >> 12 & 0xFFFF,
                         high & 0xFFF, low >> 48 & 0xFFF, low & 0xFFFF'FFFF'FFFF);
}

}  // namespace minispark::connect
