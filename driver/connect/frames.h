#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "driver/python/environment.h"
#include "driver/sql/catalog/relations.h"

namespace minispark::connect {

// Unpredictable, in the form of a UUID.
std::string NewId();

// What one session keeps for its client's DataFrames, each of which comes whole with every request.
// Thread-safe.
class Frames {
 public:
  ~Frames();
  // The table that `open` gave for this key, if that is among the latest. So the files of a
  // DataFrame are listed, and its schema inferred, only once.
  sql::TablePtr Table(const std::string& key, const std::function<sql::TablePtr()>& open);
  // The revision of a path changes when the session writes at, above or below it.
  void NoteChange(const std::string& path);
  std::string RevisionOf(const std::string& path) const;

  struct Persisted {
    // Clients that share a session count their plans alike, so an id alone is not enough.
    size_t plan_hash = 0;
    // As the client gave it.
    std::string requested_level;
    // None if the catalog caches it, as a whole table.
    StorageLevel level = {};
    // What `table` was made from. It is made again when that has changed.
    sql::Revisions sources;
    std::shared_ptr<sql::CachedTable> table;
  };
  std::optional<Persisted> FindPersisted(int64_t plan) const;
  void Persist(int64_t plan, Persisted persisted);
  void Unpersist(int64_t plan);
  void UnpersistAll();

  // Gives its id.
  std::string AddCheckpoint(sql::TablePtr table);
  sql::TablePtr Checkpoint(const std::string& id) const;
  // Views and other checkpoints that use it keep its rows.
  void RemoveCheckpoint(const std::string& id);

  // The name is KIND/PATH, and that path must stay below its folder. Throws if all would take more
  // than `limit`.
  void AddArtifact(const std::string& name, std::string bytes, int64_t limit);
  // Null if there is none.
  std::shared_ptr<const std::string> Artifact(const std::string& name) const;
  // Those artifacts that Python's workers need.
  std::vector<python::SharedFile> SharedFiles() const;

  const std::string& id() const { return id_; }

 private:
  const std::string id_ = NewId();
  mutable std::mutex mutex_;
  // The latest first.
  std::list<std::pair<std::string, sql::TablePtr>> tables_;
  std::map<std::string, int64_t> changes_;
  std::map<int64_t, Persisted> persisted_;
  std::map<std::string, sql::TablePtr> checkpoints_;
  std::map<std::string, std::shared_ptr<const std::string>> artifacts_;
  int64_t artifact_bytes_ = 0;
  std::vector<python::SharedFile> shared_files_;
};

}  // namespace minispark::connect
