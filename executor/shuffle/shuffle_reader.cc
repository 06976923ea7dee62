#include "executor/shuffle/shuffle_reader.h"

#include <absl/time/clock.h>

#include <deque>
#include <map>

#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "executor/environment.h"
#include "proto/execution.pb.h"
#include "proto/files.pb.h"

namespace minispark {
namespace {

constexpr uint64_t kBatchBytes = 1 << 20;
constexpr int kBatchRanges = 1024;
constexpr uint64_t kBytesInFlight = 4 << 20;
constexpr size_t kOpenFiles = 16;

// The bytes that one worker is to send, as a queue: ranges go in, their content comes out.
class RemoteBytes {
 public:
  RemoteBytes(TaskContext& task, int stage, std::string address)
      : task_(task), stage_(stage), address_(std::move(address)) {}

  // A full batch is sent at once; the last one when it is needed.
  void Want(int64_t map_task, Extent extent) {
    while (extent.length > 0) {
      if (batches_.empty() || batches_.back().sent) {
        proto::ReadShuffleRequest& request = batches_.emplace_back().request;
        request.set_app(task_.env.app);
        request.set_stage(stage_);
      }
      Batch& batch = batches_.back();
      const uint64_t length = std::min(extent.length, kBatchBytes - batch.bytes);
      auto& range = *batch.request.add_ranges();
      range.set_task(map_task);
      range.set_offset(extent.offset);
      range.set_length(length);
      batch.bytes += length;
      extent = {extent.offset + length, extent.length - length};
      if (batch.bytes == kBatchBytes || batch.request.ranges_size() == kBatchRanges) SendAhead();
    }
  }

  // Closes the open batch, and starts as many as may be in flight.
  void SendAhead() {
    if (!batches_.empty()) batches_.back().sent = true;
    for (size_t i = 0; i < std::min(batches_.size(), kBytesInFlight / kBatchBytes); ++i) {
      if (batches_[i].call == nullptr) Start(batches_[i]).IgnoreError();
    }
  }

  absl::Status Take(char* out, size_t size) {
    while (size > 0) {
      Batch& batch = batches_.front();
      if (!batch.arrived) MS_RETURN_IF_ERROR(Await(batch));
      const size_t count = std::min(size, batch.call->remaining());
      batch.call->Take(out, count);
      out += count;
      size -= count;
      if (batch.call->remaining() == 0) batches_.pop_front();
    }
    return absl::OkStatus();
  }

 private:
  struct Batch {
    proto::ReadShuffleRequest request;
    uint64_t bytes = 0;
    bool sent = false;
    bool arrived = false;
    std::unique_ptr<rpc::PendingCall> call;
  };

  absl::Status Start(Batch& batch) {
    MS_ASSIGN_OR_RETURN(batch.call,
                        task_.env.client->Start(address_, rpc::kReadShuffle, batch.request));
    return absl::OkStatus();
  }

  absl::Status Await(Batch& batch) {
    batch.sent = true;
    if (batch.call == nullptr) MS_RETURN_IF_ERROR(Start(batch));
    const absl::Time start = absl::Now();
    const absl::Status status = batch.call->Wait([this] { return task_.killed(); });
    task_.metrics.fetch_wait_micros += absl::ToInt64Microseconds(absl::Now() - start);
    if (!status.ok()) return {status.code(), rpc::DescribeFailure(status)};
    batch.arrived = true;
    if (batch.call->remaining() == batch.bytes) return absl::OkStatus();
    return absl::DataLossError("the reply has the wrong length");
  }

  TaskContext& task_;
  const int stage_;
  const std::string address_;
  std::deque<Batch> batches_;
};

}  // namespace

class ShuffleReader::Impl {
 public:
  Impl(TaskContext& task, const ShuffleRange& range) : task_(task), stage_(range.stage) {
    proto::LocateBlocksRequest request;
    request.set_stage(range.stage);
    request.set_map_begin(range.map_begin);
    request.set_map_end(range.map_end);
    request.set_reducer_begin(range.reducer_begin);
    request.set_reducer_end(range.reducer_end);
    absl::StatusOr<proto::BlockLocations> located = task.env.driver.LocateBlocks(request);
    if (absl::IsNotFound(located.status())) {
      task.FailFetch({.stage = stage_, .message = MessageOf(located.status())});
    }
    blocks = ValueOrThrow(std::move(located));
    for (const proto::WorkerLocation& worker : blocks.workers()) {
      const bool local = task.env.read_local_shuffle && HostOf(worker.address()) == task.env.host;
      remote_.push_back(local ? nullptr
                              : std::make_unique<RemoteBytes>(task, stage_, worker.address()));
    }
  }

  void Request(std::vector<FrameRef> frames) {
    frames_ = std::move(frames);
    next_ = wanted_ = 0;
  }

  bool Next(Frame& frame) {
    if (next_ == frames_.size()) return false;
    task_.StopIfKilled();
    LookAhead();
    const FrameRef& ref = frames_[next_++];
    const uint64_t length = ref.extent.length;
    bytes_ahead_ -= length;
    RemoteBytes* remote = remote_[ref.worker].get();
    absl::Status status = remote != nullptr ? remote->Take(frame.Prepare(length), length)
                                            : ReadLocal(ref, frame.Prepare(length));
    if (status.ok() && !frame.Verify()) status = absl::DataLossError("a checksum does not match");
    if (!status.ok()) {
      task_.FailFetch(
          {stage_, ref.map_task,
           absl::StrFormat("Executor %d%s cannot read the output of stage %d from %s: %s",
                           task_.info.executor,
                           task_.env.host.empty() ? "" : " on " + task_.env.host, stage_,
                           NameOf(ref.worker), status.message())});
    }
    (remote != nullptr ? task_.metrics.shuffle_remote_bytes : task_.metrics.shuffle_local_bytes) +=
        length;
    return true;
  }

  proto::BlockLocations blocks;

 private:
  std::string NameOf(uint32_t worker) const {
    const std::string& address = blocks.workers(worker).address();
    return address.empty() ? "its own disk" : "the worker at " + address;
  }

  // Refills in large steps, so that each worker's batches are large too.
  void LookAhead() {
    if (wanted_ == frames_.size() || (wanted_ > next_ && bytes_ahead_ > kBytesInFlight / 2)) return;
    for (; wanted_ < frames_.size() && bytes_ahead_ < kBytesInFlight; ++wanted_) {
      const FrameRef& ref = frames_[wanted_];
      bytes_ahead_ += ref.extent.length;
      if (remote_[ref.worker] != nullptr) remote_[ref.worker]->Want(ref.map_task, ref.extent);
    }
    for (const auto& remote : remote_) {
      if (remote != nullptr) remote->SendAhead();
    }
  }

  absl::Status ReadLocal(const FrameRef& ref, char* out) {
    if (!files_.contains(ref.map_task)) {
      if (files_.size() == kOpenFiles) files_.erase(std::prev(files_.end()));
      const auto app_dir = AppScratchDir(blocks.workers(ref.worker).work_dir(), task_.env.app);
      MS_ASSIGN_OR_RETURN(files_[ref.map_task], File::OpenForRead(MapOutputPath(
                                                    ShuffleDir(app_dir, stage_), ref.map_task)));
    }
    return files_[ref.map_task].Read(ref.extent.offset, out, ref.extent.length);
  }

  TaskContext& task_;
  const int stage_;
  // For each worker. Null if its files are read directly.
  std::vector<std::unique_ptr<RemoteBytes>> remote_;
  std::map<int64_t, File> files_;
  std::vector<FrameRef> frames_;
  size_t next_ = 0;
  size_t wanted_ = 0;
  uint64_t bytes_ahead_ = 0;
};

ShuffleReader::ShuffleReader(TaskContext& task, const ShuffleRange& range)
    : impl_(std::make_unique<Impl>(task, range)) {}

ShuffleReader::~ShuffleReader() = default;

std::vector<FrameRef> ShuffleReader::ListFrames() {
  const proto::BlockLocations& blocks = impl_->blocks;
  const auto head_of = [&](int block) {
    return FrameRef{blocks.worker_indexes(block),
                    blocks.tasks(block),
                    {blocks.offsets(block), blocks.lengths(block)}};
  };
  const auto is_list = [&](int block) { return blocks.bytes(block) != blocks.lengths(block); };

  std::vector<FrameRef> lists;
  for (int block = 0; block < blocks.tasks_size(); ++block) {
    if (is_list(block)) lists.push_back(head_of(block));
  }
  Request(std::move(lists));
  std::vector<FrameRef> frames;
  Frame list;
  for (int block = 0; block < blocks.tasks_size(); ++block) {
    FrameRef ref = head_of(block);
    if (!is_list(block)) {
      frames.push_back(ref);
      continue;
    }
    Next(list);
    for (ByteReader in(list.payload()); !in.empty();) {
      ref.extent = in.Get<Extent>();
      frames.push_back(ref);
    }
  }
  return frames;
}

void ShuffleReader::Request(std::vector<FrameRef> frames) { impl_->Request(std::move(frames)); }

bool ShuffleReader::Next(Frame& frame) { return impl_->Next(frame); }

void ShuffleReader::ForEachFrame(const std::function<void(const Frame&)>& consume) {
  Request(ListFrames());
  for (Frame frame; Next(frame);) {
    TaskContext::Current()->metrics.shuffle_read_rows += frame.rows();
    consume(frame);
  }
}

}  // namespace minispark
