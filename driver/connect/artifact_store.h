#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "common/scratch_dir.h"
#include "driver/connect/python_environment.h"

namespace minispark {
class Config;
}

namespace minispark::connect {

// What a session's client has uploaded. A client never says that it is done with local data, so
// the oldest moves to disk when memory is needed for more. Thread-safe.
class ArtifactStore {
 public:
  ~ArtifactStore();

  // The name is KIND/PATH, and that path must stay below its folder.
  void Add(const std::string& name, std::string bytes, const Config& config);
  bool Has(const std::string& name) const;
  // Null if there is none.
  std::shared_ptr<const std::string> Find(const std::string& name) const;
  std::vector<std::string> Names() const;
  // Those that Python's workers need.
  std::vector<python::SharedFile> SharedFiles() const;

 private:
  struct Artifact {
    // Null once it is in `file`.
    std::shared_ptr<const std::string> bytes;
    std::string file;
  };

  static std::shared_ptr<const std::string> BytesOf(const Artifact& artifact);
  void MoveOldestToDisk(const Config& config);

  mutable std::mutex mutex_;
  std::map<std::string, Artifact> artifacts_;
  // The local data that is in memory, the oldest first.
  std::deque<Artifact*> movable_;
  int64_t bytes_in_memory_ = 0;
  std::optional<ScratchDir> folder_;
  std::vector<python::SharedFile> shared_files_;
};

// Throws if that is more than a session may hold in memory.
void CheckUploadSize(int64_t bytes, const Config& config);

}  // namespace minispark::connect
