#include "executor/blocks/cached_block.h"

#include <unistd.h>

#include "common/status.h"
#include "executor/environment.h"

namespace minispark {
namespace {

constexpr int kNoStage = -1;

class DiskBlock : public CachedBlock {
 public:
  DiskBlock(std::string path, std::vector<Extent> frames)
      : path_(std::move(path)), frames_(std::move(frames)) {}
  ~DiskBlock() override { unlink(path_.c_str()); }

  void ForEachFrame(TaskContext& task, const FrameHandler& consume) const override {
    File file;
    Frame frame;
    for (const Extent extent : frames_) {
      try {
        if (!file.is_open()) file = ValueOrThrow(File::OpenForRead(path_));
        frame.Load(file, extent);
      } catch (const Error& error) {
        // Rows have gone out already, so it is the task's next attempt that computes them anew.
        // As with a shuffle file, the reader is not charged.
        damaged_ = true;
        task.FailFetch({.stage = kNoStage, .message = error.what()});
      }
      task.metrics.cache_disk_bytes += extent.length;
      consume(frame.payload(), frame.rows());
    }
  }

  int64_t disk_bytes() const override {
    return frames_.empty() ? 0 : frames_.back().offset + frames_.back().length;
  }
  bool damaged() const override { return damaged_; }

 private:
  const std::string path_;
  const std::vector<Extent> frames_;
  mutable std::atomic<bool> damaged_ = false;
};

}  // namespace

void SerializedBlock::ForEachFrame(TaskContext& task, const FrameHandler& consume) const {
  task.metrics.cache_memory_bytes += bytes();
  for (const auto& [frame, rows] : frames_) consume(frame, rows);
}

DiskBlockWriter::DiskBlockWriter(TaskContext& task)
    : path_(task.env.scratch_dir / "cache" / std::to_string(RandomId())),
      file_(FrameWriter::ForCache(task, path_)) {}

std::shared_ptr<const CachedBlock> DiskBlockWriter::Finish() {
  file_.Close();
  return std::make_shared<DiskBlock>(path_, std::move(frames_));
}

}  // namespace minispark
