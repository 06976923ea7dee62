#include "driver/sql/delta/log.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <unordered_map>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "driver/sql/catalog/relations.h"
#include "driver/sql/delta/checkpoint.h"
#include "driver/sql/delta/features.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql::delta {
namespace {

constexpr size_t kVersionDigits = 20;
constexpr size_t kMostKeptTables = 64;

// Applies actions to a snapshot, in time that is linear in both.
class Replay {
 public:
  explicit Replay(Snapshot base) : snapshot_(std::move(base)) {}

  void Apply(Actions actions, int64_t version) {
    snapshot_.version = version;
    has_protocol_ |= actions.protocol.has_value();
    if (actions.protocol) snapshot_.protocol = *std::move(actions.protocol);
    if (actions.metadata) snapshot_.metadata = *std::move(actions.metadata);
    for (const auto& [id, last] : actions.applications) snapshot_.applications[id] = last;
    Add(actions.removed, removed_);
    Add(actions.added, added_);
  }

  SnapshotPtr Finish() && {
    if (!has_protocol_ || snapshot_.metadata.schema_json.empty()) {
      throw SqlError("DELTA_STATE_RECOVER_ERROR",
                     absl::StrFormat("The log of %s has no %s up to version %d.", snapshot_.root,
                                     has_protocol_ ? "metadata" : "protocol", snapshot_.version));
    }
    Update(snapshot_.files, added_);
    Update(snapshot_.removed, removed_);
    snapshot_.schema = CheckReadable(snapshot_);
    return std::make_shared<Snapshot>(std::move(snapshot_));
  }

 private:
  void Add(const FileList& files, FileList& to) {
    for (const FilePtr& file : files) newest_[to.emplace_back(file)->key] = file.get();
  }

  void Update(FileList& files, const FileList& newer) const {
    std::erase_if(files, [&](const FilePtr& file) { return newest_.contains(file->key); });
    for (const FilePtr& file : newer) {
      if (newest_.at(file->key) == file.get()) files.push_back(file);
    }
  }

  Snapshot snapshot_;
  bool has_protocol_ = snapshot_.version >= 0;
  FileList added_;
  FileList removed_;
  // The last action on each file.
  std::unordered_map<std::string_view, const DataFile*> newest_;
};

struct KeptSnapshots {
  struct Entry {
    SnapshotPtr snapshot;
    // The file of its version, which tells a table from another that was made in its place.
    FolderEntry commit;
  };

  static KeptSnapshots& Get() {
    static auto* const kept = new KeptSnapshots;
    return *kept;
  }

  std::mutex mutex;
  std::map<std::string, Entry> by_root;
};

// Its bytes never change, but its version does when its writer removes its temporary name.
absl::StatusOr<std::string> ReadCommitFile(FileSystem& file_system, const std::string& path) {
  MS_ASSIGN_OR_RETURN(const FolderEntry entry, file_system.Inspect(path));
  return ReadWhole(FileInfo{path, entry.file.size, kAnyVersion});
}

std::string TimeText(int64_t micros, const std::string& zone) {
  std::string text;
  PrintTimestamp(TimeZone::Named(zone).ToLocal(micros), text);
  return text;
}

}  // namespace

struct Log::Listing {
  void Add(const FolderEntry& entry) {
    const std::string name = entry.file.path.substr(entry.file.path.rfind('/') + 1);
    int64_t version = 0;
    if (entry.is_folder || name.find_first_not_of("0123456789") != kVersionDigits ||
        std::from_chars(name.data(), name.data() + kVersionDigits, version).ec != std::errc()) {
      return;
    }
    const std::string rest = name.substr(kVersionDigits);
    unsigned parts = 1;
    if (rest == ".json") {
      const int64_t earliest = commits.empty() ? 0 : commits.back().millis + 1;
      commits.push_back({version, std::max(earliest, entry.modified_at / 1000)});
    } else if (!rest.starts_with(".checkpoint.") ||
               !(rest.ends_with(".parquet") || rest.ends_with(".json"))) {
      return;
    } else if (rest == ".checkpoint.parquet" ||
               RE2::FullMatch(rest, R"(\.checkpoint\.\d{10}\.(\d{10})\.parquet)", &parts)) {
      // Its writer may have died, or still be at work.
      std::vector<std::string>& found = unfinished[{version, parts}];
      if (entry.file.size > 0) found.push_back(entry.file.path);
      if (found.size() != parts) return;
      checkpoints[version] = found;
    } else {
      has_v2_checkpoint = true;
    }
    latest = version;
  }

  // The oldest version that can be rebuilt.
  int64_t earliest() const {
    if (!commits.empty() && commits[0].version == 0) return 0;
    return checkpoints.empty() ? latest + 1 : checkpoints.begin()->first;
  }

  std::vector<CommitTime> commits;
  std::map<int64_t, std::vector<std::string>> checkpoints;
  // By version and number of parts.
  std::map<std::pair<int64_t, unsigned>, std::vector<std::string>> unfinished;
  bool has_v2_checkpoint = false;
  int64_t latest = -1;
};

Log::Log(const std::string& path)
    : file_system_(*ValueOrThrow(FileSystem::For(path))),
      root_(AbsolutePath(ValueOrThrow(file_system_.Resolve(path)))) {}

std::string Log::PathOf(int64_t version, const char* extension) const {
  return absl::StrFormat("%s/%s/%020d%s", root_, kLogFolder, version, extension);
}

Log::Listing Log::List() const {
  auto entries = file_system_.ListFolder(root_ + "/" + kLogFolder, Depth::kChildren);
  Listing listing;
  if (absl::IsNotFound(entries.status())) return listing;
  for (const FolderEntry& entry : ValueOrThrow(std::move(entries))) listing.Add(entry);
  return listing;
}

std::vector<CommitTime> Log::Commits() const { return List().commits; }

std::optional<Actions> Log::ReadCommit(int64_t version) const {
  const std::string path = PathOf(version);
  const absl::StatusOr<std::string> lines = ReadCommitFile(file_system_, path);
  if (absl::IsNotFound(lines.status())) return std::nullopt;
  ThrowIfError(lines.status());
  if (TrimBlanks(*lines).empty()) {
    throw SqlError("DELTA_STATE_RECOVER_ERROR", "The commit " + path + " is empty.");
  }
  Actions actions;
  ParseActions(*lines, path, actions);
  return actions;
}

// Commits are read by name, since a listing may miss one that was made while it ran.
SnapshotPtr Log::Rebuild(const Listing& listing, int64_t version) const {
  Replay replay({.root = root_});
  int64_t next = 0;
  if (auto found = listing.checkpoints.upper_bound(version); found != listing.checkpoints.begin()) {
    const auto& [checkpointed, parts] = *--found;
    replay.Apply(ReadCheckpoint(parts), checkpointed);
    next = checkpointed + 1;
  }
  for (; next <= version; ++next) {
    std::optional<Actions> actions = ReadCommit(next);
    if (!actions && listing.has_v2_checkpoint) RefuseReading(root_, "v2Checkpoint");
    if (!actions) {
      throw SqlError(
          next == 0 ? "DELTA_TRUNCATED_TRANSACTION_LOG" : "DELTA_VERSIONS_NOT_CONTIGUOUS",
          absl::StrFormat("Version %d cannot be rebuilt, since %s is gone and no "
                          "checkpoint stands in for it.",
                          version, PathOf(next)));
    }
    replay.Apply(*std::move(actions), next);
  }
  return std::move(replay).Finish();
}

SnapshotPtr Log::Kept() const {
  KeptSnapshots& all = KeptSnapshots::Get();
  std::unique_lock lock(all.mutex);
  if (!all.by_root.contains(root_)) return nullptr;
  const auto [snapshot, then] = all.by_root.at(root_);
  lock.unlock();
  const absl::StatusOr<FolderEntry> now = file_system_.Inspect(then.file.path);
  const bool is_same = now.ok() && now->file.version == then.file.version &&
                       now->file.size == then.file.size && now->modified_at == then.modified_at;
  return is_same ? snapshot : nullptr;
}

void Log::Keep(const SnapshotPtr& snapshot) const {
  const absl::StatusOr<FolderEntry> commit = file_system_.Inspect(PathOf(snapshot->version));
  if (!commit.ok()) return;
  KeptSnapshots& all = KeptSnapshots::Get();
  const std::lock_guard lock(all.mutex);
  if (all.by_root.size() >= kMostKeptTables) all.by_root.clear();
  all.by_root[root_] = {snapshot, *commit};
}

SnapshotPtr Log::FindLatest() const {
  SnapshotPtr snapshot = Kept();
  if (snapshot == nullptr) {
    const Listing listing = List();
    if (listing.latest < 0) return nullptr;
    snapshot = Rebuild(listing, listing.latest);
  } else {
    std::optional<Replay> replay;
    for (int64_t next = snapshot->version + 1;; ++next) {
      std::optional<Actions> actions = ReadCommit(next);
      if (!actions) break;
      if (!replay) replay.emplace(*snapshot);
      replay->Apply(*std::move(actions), next);
    }
    if (!replay) return snapshot;
    snapshot = std::move(*replay).Finish();
  }
  Keep(snapshot);
  return snapshot;
}

SnapshotPtr Log::Latest() const {
  SnapshotPtr snapshot = FindLatest();
  if (snapshot == nullptr) ThrowNoTable();
  return snapshot;
}

void Log::ThrowNoTable() const {
  if (!ValueOrThrow(file_system_.Exists(root_))) {
    throw SqlError("PATH_NOT_FOUND", "There is no Delta table at " + root_ + ", nor a folder.");
  }
  throw SqlError("DELTA_MISSING_DELTA_TABLE",
                 root_ + " is not a Delta table: it has no commit in " + kLogFolder + ".");
}

SnapshotPtr Log::At(int64_t version) const {
  const Listing listing = List();
  if (listing.latest < 0) ThrowNoTable();
  const int64_t earliest = listing.earliest() > listing.latest ? 0 : listing.earliest();
  if (version < earliest || version > listing.latest) {
    throw SqlError("DELTA_VERSION_NOT_FOUND",
                   absl::StrFormat("The log of %s has versions %d to %d, and not %d.", root_,
                                   earliest, listing.latest, version));
  }
  return Rebuild(listing, version);
}

SnapshotPtr Log::AtTime(int64_t micros, const std::string& zone) const {
  if (HasTimesInCommits(Latest()->metadata)) {
    RefuseReading(root_, "inCommitTimestamp, by which a time would have to be looked up");
  }
  const Listing listing = List();
  std::vector<CommitTime> commits = listing.commits;
  std::erase_if(commits, [&](const CommitTime& each) { return each.version < listing.earliest(); });
  if (commits.empty()) {
    throw SqlError("DELTA_NO_RECREATABLE_HISTORY_FOUND",
                   "The log of " + root_ + " has no commit that can be rebuilt.");
  }
  const auto later = std::ranges::find_if(
      commits, [&](const CommitTime& each) { return each.millis * 1000 > micros; });
  const bool is_early = later == commits.begin();
  if (is_early || micros / 1000 > commits.back().millis) {
    const CommitTime& nearest = is_early ? commits.front() : commits.back();
    throw SqlError(
        is_early ? "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION"
                 : "DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
        absl::StrFormat("%s is %s version of %s, which is %d, of %s.", TimeText(micros, zone),
                        is_early ? "before the oldest" : "after the newest", root_, nearest.version,
                        TimeText(nearest.millis * 1000, zone)));
  }
  return Rebuild(listing, std::prev(later)->version);
}

bool Log::TryCommit(int64_t version, const std::string& lines) const {
  const std::string path = PathOf(version);
  const absl::Status status = file_system_.PutIfAbsent(path, lines);
  // A request whose reply was lost finds its own file when it is sent again.
  if (absl::IsAlreadyExists(status))
    return ValueOrThrow(ReadCommitFile(file_system_, path)) == lines;
  if (status.ok()) return true;
  throw Error(absl::StrFormat("%s. DESCRIBE HISTORY tells whether version %d was committed.",
                              status.message(), version));
}

void Log::WriteCheckpoint(const Snapshot& snapshot) const {
  const Checkpoint checkpoint = MakeCheckpoint(snapshot);
  const absl::Status status =
      file_system_.PutIfAbsent(PathOf(snapshot.version, ".checkpoint.parquet"), checkpoint.bytes);
  if (absl::IsAlreadyExists(status)) return;
  ThrowIfError(status);
  const std::string note = JsonObject()
                               .Number("version", snapshot.version)
                               .Number("size", checkpoint.rows)
                               .Number("sizeInBytes", std::ssize(checkpoint.bytes))
                               .Number("numOfAddFiles", std::ssize(snapshot.files))
                               .Finish();
  ThrowIfError(file_system_.Put(root_ + "/" + kLogFolder + "/_last_checkpoint", note));
}

}  // namespace minispark::sql::delta
