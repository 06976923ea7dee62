#pragma once

#include "common/serialization/views.h"
#include "executor/blocks/cached_block.h"
#include "executor/rdd/batcher.h"

namespace minispark::internal {

// Serializes rows into frames of a good size for `consume`.
template <class T>
class Framer {
 public:
  template <class Consume>
  void Add(std::span<const T> rows, Consume&& consume) {
    for (const T& row : rows) {
      Write(bytes_, row);
      if (++rows_ >= kFrameBytes || bytes_.size() >= kFrameBytes) Flush(consume);
    }
  }

  template <class Consume>
  void Flush(Consume&& consume) {
    if (rows_ > 0) consume(bytes_.view(), std::exchange(rows_, 0));
    bytes_.Clear();
  }

 private:
  static constexpr size_t kFrameBytes = 64 << 10;

  ByteWriter bytes_;
  uint32_t rows_ = 0;
};

// Rows as C++ objects, with the text that they view.
template <class T>
class ObjectBlock : public CachedBlock {
 public:
  ~ObjectBlock() override {
    for (Chunk& chunk : chunks_) std::destroy_n(chunk.rows(), chunk.count);
  }

  void Add(std::span<const T> rows) {
    for (const T& row : rows) {
      if (chunks_.empty() ||
          (chunks_.back().count + 1) * sizeof(T) > chunks_.back().memory.size()) {
        const size_t size = std::clamp<size_t>(2 * row_bytes_, 4 << 10, PageBuffer::kHugePage);
        row_bytes_ +=
            chunks_.emplace_back(Chunk{PageBuffer(std::max(size, sizeof(T)))}).memory.size();
      }
      Chunk& chunk = chunks_.back();
      const T& copy = *std::construct_at(chunk.rows() + chunk.count, row);
      ++chunk.count;
      ForEachView(copy, [&](std::string_view& view) { view = text_.Copy(view); });
      heap_bytes_ += HeapBytes(copy);
    }
  }

  int64_t bytes() const { return row_bytes_ + heap_bytes_ + text_.used(); }

  template <class Consume>
  void ForEachBatch(Consume&& consume) const {
    for (const Chunk& chunk : chunks_) {
      for (size_t begin = 0; begin < chunk.count; begin += Batcher<T>::kRows) {
        consume(std::span<const T>(chunk.rows() + begin,
                                   std::min(Batcher<T>::kRows, chunk.count - begin)));
      }
    }
  }

  void ForEachFrame(TaskContext& /*task*/, const FrameHandler& consume) const override {
    Framer<T> framer;
    ForEachBatch([&](std::span<const T> rows) { framer.Add(rows, consume); });
    framer.Flush(consume);
  }

  bool holds_objects() const override { return true; }

 private:
  struct Chunk {
    T* rows() const { return reinterpret_cast<T*>(memory.data()); }

    PageBuffer memory;
    size_t count = 0;
  };

  std::vector<Chunk> chunks_;
  Arena text_;
  int64_t row_bytes_ = 0;
  int64_t heap_bytes_ = 0;
};

// Builds one partition's block in the form that its level asks for and memory allows.
template <class T>
class BlockBuilder {
 public:
  BlockBuilder(TaskContext& task, BlockId id, StorageLevel level)
      : task_(task), level_(level), reservation_(task, id) {
    if (level == StorageLevel::kDiskOnly) {
      disk_.emplace(task);
    } else if (level == StorageLevel::kMemoryOnlySer) {
      serialized_ = std::make_shared<SerializedBlock>();
    } else {
      objects_ = std::make_shared<ObjectBlock<T>>();
    }
  }

  bool abandoned() const { return objects_ == nullptr && serialized_ == nullptr && !disk_; }

  void Add(std::span<const T> rows) {
    if (objects_ != nullptr && Fits(rows)) {
      objects_->Add(rows);
      if (!reservation_.TryCover(objects_->bytes())) GiveUpMemory();
      return;
    }
    if (objects_ != nullptr) GiveUpMemory();
    if (!abandoned()) framer_.Add(rows, [this](auto bytes, auto count) { AddFrame(bytes, count); });
  }

  void Publish() {
    framer_.Flush([this](auto bytes, auto count) { AddFrame(bytes, count); });
    if (objects_ != nullptr) reservation_.Publish(objects_, level_ == StorageLevel::kMemoryAndDisk);
    if (serialized_ != nullptr) reservation_.Publish(serialized_, false);
    if (disk_) reservation_.Publish(disk_->Finish(), false);
  }

 private:
  // Viewed text is reserved before it is copied, since a group may be larger than memory.
  bool Fits(std::span<const T> rows) {
    int64_t text = 0;
    for (const T& row : rows)
      ForEachView(row, [&](std::string_view view) { text += std::ssize(view); });
    return reservation_.TryCover(objects_->bytes() + text);
  }

  void AddFrame(std::string_view bytes, uint32_t rows) {
    if (disk_) disk_->Add(bytes, rows);
    if (serialized_ == nullptr) return;
    serialized_->Add(bytes, rows);
    if (!reservation_.TryCover(serialized_->bytes())) GiveUpMemory();
  }

  void GiveUpMemory() {
    if (level_ == StorageLevel::kMemoryAndDisk) {
      disk_.emplace(task_);
      objects_->ForEachFrame(task_, [this](auto bytes, auto count) { disk_->Add(bytes, count); });
    }
    objects_ = nullptr;
    serialized_ = nullptr;
    reservation_.Clear();
  }

  TaskContext& task_;
  const StorageLevel level_;
  CacheReservation reservation_;
  // At most one of the three is set.
  std::shared_ptr<ObjectBlock<T>> objects_;
  std::shared_ptr<SerializedBlock> serialized_;
  std::optional<DiskBlockWriter> disk_;
  Framer<T> framer_;
};

// Stands after a persisted node. The payload is the cache's id and the level.
template <class T>
class CacheKernel : public Source<T> {
 public:
  explicit CacheKernel(KernelArgs& args)
      : Source<T>(args),
        parent_(args.Parent<Source<T>>()),
        cache_(args.Next<int>()),
        level_(args.Next<StorageLevel>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    const std::shared_ptr<const CachedBlock> block = FindCachedBlock(task, {cache_, partition});
    if (block == nullptr) return Fill(task, partition, sink);
    const auto push = [&](std::span<const T> rows) {
      task.StopIfKilled();
      sink.Push(rows);
    };
    if (block->holds_objects()) {
      const auto& objects = static_cast<const ObjectBlock<T>&>(*block);
      task.metrics.cache_memory_bytes += objects.bytes();
      objects.ForEachBatch(push);
    } else {
      RowDecoder<T> decoder;
      block->ForEachFrame(task, [&](auto bytes, auto rows) { decoder.Decode(bytes, rows, push); });
    }
  }

 private:
  // The partition is cached whole even if the consumer stops early, as `Take` does.
  void Fill(TaskContext& task, int partition, Sink<T>& sink) const {
    BlockBuilder<T> builder(task, {cache_, partition}, level_);
    bool consumer_stopped = false;
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      builder.Add(rows);
      try {
        if (!consumer_stopped) sink.Push(rows);
      } catch (const StopCompute&) {
        consumer_stopped = true;
      }
      task.StopIfKilled();
      if (consumer_stopped && builder.abandoned()) throw StopCompute();
    });
    builder.Publish();
    if (consumer_stopped) throw StopCompute();
  }

  const Source<T>& parent_;
  const int cache_;
  const StorageLevel level_;
};

}  // namespace minispark::internal
