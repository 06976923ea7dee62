// The methods of Rdd<T> that concern the handle and its storage.
#pragma once

#include "driver/api/object_files.h"
#include "driver/api/partitioner.h"
#include "executor/rdd/cache_kernel.h"
#include "executor/rdd/object_file.h"

namespace minispark {

template <class T>
class Rdd;

namespace internal {

// A node that computes each partition from the same one of `parent`.
template <class K>
NodePtr NarrowNode(const NodePtr& parent, const char* operation, Where where, bool keeps_keys,
                   const std::string& payload) {
  return Derive({.operation = operation,
                 .where = where,
                 .partitions = parent->partitions,
                 .kernel = kKernelId<K>,
                 .payload = payload,
                 .parents = {parent},
                 .partitioning = keeps_keys ? parent->partitioning : Partitioning()});
}

template <class T>
class RddBase {
 public:
  explicit RddBase(NodePtr node) : node_(std::move(node)) {}

  int NumPartitions() const { return node_->partitions; }
  // The lineage, stage by stage.
  std::string ToDebugString() const { return DescribeLineage(*node_); }

  // Keeps each partition on the executor that first computes it, until `Unpersist` or until the RDD
  // and all that derive from it are gone. It marks this RDD, and gives it back.
  Rdd<T> Persist(StorageLevel level = StorageLevel::kMemoryAndDisk) const {
    internal::Persist(*node_, level, kKernelId<CacheKernel<T>>);
    return Rdd<T>(node_);
  }
  Rdd<T> Cache() const { return Persist(); }
  Rdd<T> Unpersist() const {
    internal::Unpersist(*node_);
    return Rdd<T>(node_);
  }
  StorageLevel GetStorageLevel() const { return StorageLevelOf(*node_); }

  // Computes the RDD now, writes it to the checkpoint folder, and from then on reads it from there:
  // its lineage is cut. With a name, a later application can open it with `OpenCheckpoint`.
  Rdd<T> Checkpoint(const std::string& name = "", Where where = Where::current()) const {
    WriteCheckpoint(node_, name, ObjectReaderOf<T>(), kKernelId<SaveObjectsKernel<T>>, where);
    return Rdd<T>(node_);
  }
  // Nothing unless it is checkpointed.
  std::optional<std::string> CheckpointPath() const { return CheckpointPathOf(*node_); }

  // For the engine.
  const NodePtr& node() const { return node_; }

 private:
  NodePtr node_;
};

}  // namespace internal
}  // namespace minispark
