// The folder `_delta_log` of a table. Everything here throws.
#pragma once

#include "common/storage/file_system.h"
#include "driver/sql/delta/snapshot.h"

namespace minispark::sql::delta {

inline constexpr char kLogFolder[] = "_delta_log";

struct CommitTime {
  int64_t version = 0;
  // That of its file, but always later than the version before.
  int64_t millis = 0;
};

// Cheap to make. The process keeps the newest snapshots that it has read, and reads only the
// commits that came since. A snapshot that it gives has passed `CheckReadable`.
class Log {
 public:
  explicit Log(const std::string& path);

  const std::string& root() const { return root_; }
  FileSystem& file_system() const { return file_system_; }

  // Null if there is no table.
  SnapshotPtr FindLatest() const;
  SnapshotPtr Latest() const;
  SnapshotPtr At(int64_t version) const;
  // The version that was the newest at that time. `zone` is for messages.
  SnapshotPtr AtTime(int64_t micros, const std::string& zone) const;

  // The commits that are still there, from the oldest.
  std::vector<CommitTime> Commits() const;
  std::optional<Actions> ReadCommit(int64_t version) const;

  // False if another writer has made that version. After an error, either may be the case.
  bool TryCommit(int64_t version, const std::string& lines) const;
  void WriteCheckpoint(const Snapshot& snapshot) const;

  [[noreturn]] void ThrowNoTable() const;

 private:
  struct Listing;

  std::string PathOf(int64_t version, const char* extension = ".json") const;
  Listing List() const;
  SnapshotPtr Rebuild(const Listing& listing, int64_t version) const;
  // Null if the log is no longer the one that it was read from.
  SnapshotPtr Kept() const;
  void Keep(const SnapshotPtr& snapshot) const;

  FileSystem& file_system_;
  const std::string root_;
};

}  // namespace minispark::sql::delta
