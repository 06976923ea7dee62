#include "driver/connect/artifact_store.h"

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/connect_settings.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"
#include "driver/api/broadcast.h"

namespace minispark::connect {

void CheckUploadSize(int64_t bytes, const Config& config) {
  const int64_t limit = config.Number(settings::kMaxArtifactBytes);
  if (bytes <= limit) return;
  throw sql::SqlError("LOCAL_RELATION_SIZE_LIMIT_EXCEEDED",
                      absl::StrFormat("The local data of a DataFrame and a session's other artifacts "
                                      "may take at most %s (%s). Read large data from files.",
                                      FormatBytes(limit), settings::kMaxArtifactBytes.name));
}

ArtifactStore::~ArtifactStore() {
  for (const python::SharedFile& file : shared_files_)
    internal::ReleaseBroadcast(file.content, /*destroy=*/true);
}

void ArtifactStore::Add(const std::string& name, std::string bytes, const Config& config) {
  const std::lock_guard lock(mutex_);
  if (const auto old = artifacts_.find(name); old != artifacts_.end()) {
    if (*BytesOf(old->second) == bytes) return;
    throw sql::SqlError("ARTIFACT_ALREADY_EXISTS", "The session has another artifact " + name + ".");
  }
  const int64_t room = config.Number(settings::kMaxArtifactBytes) - std::ssize(bytes);
  while (bytes_in_memory_ > room && !movable_.empty()) MoveOldestToDisk(config);
  CheckUploadSize(bytes_in_memory_ + std::ssize(bytes), config);
  const bool is_local_data = name.starts_with("cache/");
  if (const size_t slash = name.find('/'); !is_local_data) {
    shared_files_.push_back({name.substr(slash + 1), name.substr(0, slash),
                             python::Environment::Get().Broadcast(bytes)});
  }
  bytes_in_memory_ += std::ssize(bytes);
  Artifact& added = artifacts_[name] = {std::make_shared<std::string>(std::move(bytes))};
  if (is_local_data) movable_.push_back(&added);
}

void ArtifactStore::MoveOldestToDisk(const Config& config) {
  if (!folder_) {
    const std::string chosen = config.Text(settings::kLocalDir);
    const auto parent = chosen.empty() ? DefaultWorkDir() : std::filesystem::absolute(chosen);
    ThrowIfError(MakePrivateDirs(parent));
    folder_.emplace(ValueOrThrow(ScratchDir::Create(parent, kWorkDirPrefix)));
  }
  Artifact& oldest = *movable_.front();
  oldest.file = folder_->path() / std::to_string(artifacts_.size() - movable_.size());
  ThrowIfError(WriteFileAtomically(oldest.file, *oldest.bytes));
  bytes_in_memory_ -= std::ssize(*std::exchange(oldest.bytes, nullptr));
  movable_.pop_front();
}

std::shared_ptr<const std::string> ArtifactStore::BytesOf(const Artifact& artifact) {
  if (artifact.bytes != nullptr) return artifact.bytes;
  return std::make_shared<std::string>(ValueOrThrow(ReadFile(artifact.file)));
}

bool ArtifactStore::Has(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return artifacts_.contains(name);
}

std::shared_ptr<const std::string> ArtifactStore::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = artifacts_.find(name);
  return found == artifacts_.end() ? nullptr : BytesOf(found->second);
}

std::vector<std::string> ArtifactStore::Names() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  names.reserve(artifacts_.size());
  for (const auto& [name, artifact] : artifacts_) names.push_back(name);
  return names;
}

std::vector<python::SharedFile> ArtifactStore::SharedFiles() const {
  const std::lock_guard lock(mutex_);
  return shared_files_;
}

}  // namespace minispark::connect
