// The forms of a persisted partition that do not depend on its type.
#pragma once

#include <functional>
#include <memory>

#include "executor/memory/arena.h"
#include "executor/shuffle/frame.h"

namespace minispark {

enum class StorageLevel {
  kNone,
  // As C++ objects, which is the fastest. What does not fit is computed again when needed.
  kMemoryOnly,
  // Likewise, but what does not fit goes to disk.
  kMemoryAndDisk,
  kDiskOnly,
  // Serialized in memory, which is smaller for rows that own strings or containers.
  kMemoryOnlySer,
};

// Constant once it is in the cache.
class CachedBlock {
 public:
  using FrameHandler = std::function<void(std::string_view bytes, uint32_t rows)>;

  virtual ~CachedBlock() = default;
  // The rows in serialized form.
  virtual void ForEachFrame(TaskContext& task, const FrameHandler& consume) const = 0;
  virtual bool holds_objects() const { return false; }
  virtual int64_t disk_bytes() const { return 0; }
  // A read has failed, so the cache is to forget it.
  virtual bool damaged() const { return false; }
};

class SerializedBlock : public CachedBlock {
 public:
  void Add(std::string_view bytes, uint32_t rows) {
    frames_.emplace_back(storage_.Copy(bytes), rows);
  }
  int64_t bytes() const { return storage_.used() + frames_.size() * sizeof(frames_[0]); }

  void ForEachFrame(TaskContext& task, const FrameHandler& consume) const override;

 private:
  Arena storage_;
  std::vector<std::pair<std::string_view, uint32_t>> frames_;
};

// Makes a block in a scratch file, which goes with the block.
class DiskBlockWriter {
 public:
  explicit DiskBlockWriter(TaskContext& task);

  void Add(std::string_view bytes, uint32_t rows) { frames_.push_back(file_.Append(bytes, rows)); }
  std::shared_ptr<const CachedBlock> Finish();

 private:
  const std::string path_;
  FrameWriter file_;
  std::vector<Extent> frames_;
};

// Null if the task's executor does not have it.
std::shared_ptr<const CachedBlock> FindCachedBlock(TaskContext& task, BlockId id);

// The memory of a block that a task is building.
class CacheReservation {
 public:
  CacheReservation(TaskContext& task, BlockId id) : task_(task), id_(id) {}
  CacheReservation(const CacheReservation&) = delete;
  CacheReservation& operator=(const CacheReservation&) = delete;
  ~CacheReservation();

  [[nodiscard]] bool TryCover(int64_t bytes);
  void Clear();
  // Hands the block and the memory to the cache.
  void Publish(std::shared_ptr<const CachedBlock> block, bool may_use_disk);

 private:
  TaskContext& task_;
  const BlockId id_;
  int64_t bytes_ = 0;
};

}  // namespace minispark
