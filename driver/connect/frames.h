#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>

#include "common/uuid.h"
#include "driver/connect/artifact_store.h"
#include "driver/sql/catalog/relations.h"

namespace minispark::connect {

struct Binding;

// What one session keeps for its client's DataFrames, each of which comes whole with every request.
// Thread-safe.
class Frames {
 public:
  // The table that `open` gave for this key, if that is among the latest or anything still holds
  // it. So the files of a DataFrame are listed, and its schema inferred, only once.
  sql::TablePtr Table(const std::string& key, const std::function<sql::TablePtr()>& open);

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
    // So it is if other settings give its plan another meaning.
    std::string settings;
    size_t meaning = 0;
    // Held so that `Table` does not open them again.
    std::vector<sql::TablePtr> read;
  };
  std::optional<Persisted> FindPersisted(int64_t plan) const;
  void Persist(int64_t plan, Persisted persisted);
  void Unpersist(int64_t plan);
  void UnpersistAll();

  // It holds for as long as the caller keeps it.
  void Bind(int64_t plan, const std::shared_ptr<const Binding>& binding);
  // Null if there is none.
  std::shared_ptr<const Binding> FindBinding(int64_t plan) const;

  // Gives its id.
  std::string AddCheckpoint(sql::TablePtr table);
  sql::TablePtr Checkpoint(const std::string& id) const;
  // Views and other checkpoints that use it keep its rows.
  void RemoveCheckpoint(const std::string& id);

  ArtifactStore& artifacts() { return artifacts_; }

  // The commands that registered Python functions, serialized, by the functions' names.
  void NoteRegistration(const std::string& name, std::string command);
  std::map<std::string, std::string> Registrations() const;

  const std::string& id() const { return id_; }

 private:
  const std::string id_ = NewUuid();
  mutable std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const sql::Table>> tables_;
  // The latest first, each with what it costs to keep.
  std::list<std::pair<sql::TablePtr, int64_t>> kept_;
  int64_t kept_cost_ = 0;
  std::map<int64_t, Persisted> persisted_;
  std::map<int64_t, std::weak_ptr<const Binding>> bindings_;
  std::map<std::string, sql::TablePtr> checkpoints_;
  std::map<std::string, std::string> registrations_;
  ArtifactStore artifacts_;
};

}  // namespace minispark::connect
