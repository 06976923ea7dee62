#include "executor/blocks/broadcast_store.h"

#include <absl/time/clock.h>

#include <deque>

#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/serialization/hash.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "executor/environment.h"
#include "executor/task_context.h"
#include "proto/execution.pb.h"
#include "proto/files.pb.h"

namespace minispark {
namespace {

// Up to this size, asking who has a broadcast would cost more than sending it.
constexpr uint64_t kDirectBytes = 256 << 10;
constexpr size_t kAlwaysKept = 4;
// About what an entry takes beside its value.
constexpr uint64_t kEntryBytes = 256;

std::string FromDriver(TaskContext& task, int64_t blob, uint64_t offset, uint64_t length) {
  absl::StatusOr<std::string> bytes = task.env.driver.ReadBlob(blob, offset, length);
  if (absl::IsNotFound(bytes.status())) throw PermanentError(kDestroyedBroadcast);
  if (!bytes.ok()) ThrowIfError(WithContext("Cannot fetch a broadcast", bytes.status()));
  task.metrics.broadcast_driver_bytes += length;
  return *std::move(bytes);
}

// Collects a broadcast piece by piece. The driver gives each piece to one executor, whose worker
// then serves it to others, whose workers do so too.
class PieceFetcher {
 public:
  PieceFetcher(TaskContext& task, internal::BroadcastRef ref)
      : task_(task), ref_(ref), dir_(BroadcastDir(task.env.scratch_dir, ref.id)) {
    request_.set_blob(ref.id);
    request_.set_size(ref.size);
    request_.set_executor(task.env.executor);
  }

  std::string Fetch() {
    std::string bytes(ref_.size, '\0');
    const uint64_t count = (ref_.size + rpc::kBroadcastPieceBytes - 1) / rpc::kBroadcastPieceBytes;
    // Executors start at different pieces, so that they seldom wait for each other.
    std::deque<uint32_t> missing;
    for (uint64_t i = 0, first = RandomId() % count; i < count; ++i)
      missing.push_back((first + i) % count);
    for (size_t waits = 0; !missing.empty(); missing.pop_front()) {
      task_.StopIfKilled();
      const uint32_t piece = missing.front();
      if (const std::optional<std::string> content = TryPiece(piece)) {
        content->copy(&bytes[piece * rpc::kBroadcastPieceBytes], content->size());
        waits = 0;
      } else {
        missing.push_back(piece);
        if (++waits >= missing.size()) absl::SleepFor(absl::Milliseconds(1));
      }
    }
    return bytes;
  }

 private:
  std::optional<std::string> TryPiece(uint32_t piece) {
    request_.set_piece(piece);
    request_.clear_stored();
    request_.clear_failed_worker();
    const proto::PieceSource source = Ask();
    if (source.wait()) return std::nullopt;
    const uint64_t offset = piece * rpc::kBroadcastPieceBytes;
    absl::StatusOr<std::string> content =
        source.has_worker() ? FromWorker(source.worker(), piece)
                            : FromDriver(task_, ref_.id, offset,
                                         std::min(rpc::kBroadcastPieceBytes, ref_.size - offset));
    if (source.has_worker() && (!content.ok() || Checksum(*content) != source.checksum())) {
      request_.set_failed_worker(source.worker().id());
      Ask();
      return std::nullopt;
    }
    // If it cannot be stored, others get it elsewhere.
    request_.set_stored(MakePrivateDirs(dir_).ok() &&
                        WriteFileAtomically(BroadcastPiecePath(dir_, piece), *content).ok());
    Ask();
    return *std::move(content);
  }

  proto::PieceSource Ask() const {
    absl::StatusOr<proto::PieceSource> source = task_.env.driver.LocatePiece(request_);
    if (absl::IsNotFound(source.status())) throw PermanentError(kDestroyedBroadcast);
    return ValueOrThrow(std::move(source));
  }

  absl::StatusOr<std::string> FromWorker(const proto::WorkerLocation& worker,
                                         uint32_t piece) const {
    proto::ReadPieceRequest request;
    request.set_app(task_.env.app);
    request.set_blob(ref_.id);
    request.set_piece(piece);
    return task_.env.client->Call(worker.address(), rpc::kReadPiece, request,
                                  [this] { return task_.killed(); });
  }

  TaskContext& task_;
  const internal::BroadcastRef ref_;
  const std::filesystem::path dir_;
  proto::LocatePieceRequest request_;
};

}  // namespace

std::shared_ptr<const internal::SharedValue> BroadcastStore::Get(
    TaskContext& task, internal::BroadcastRef ref, internal::SharedValueDecoder decode) {
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    if (!entries_.contains(ref.id)) {
      Trim(task.env.budget.total() / 4);
      Entry& added = *(entries_[ref.id] = std::make_shared<Entry>());
      bytes_ += added.size = ref.size + kEntryBytes;
      added.place = by_use_.insert(by_use_.end(), ref.id);
    }
    entry = entries_[ref.id];
    by_use_.splice(by_use_.end(), by_use_, entry->place);
  }
  const std::lock_guard lock(entry->loading);
  if (entry->value == nullptr) {
    const bool direct = ref.size <= kDirectBytes || task.env.client == nullptr;
    entry->value =
        decode(direct ? FromDriver(task, ref.id, 0, ref.size) : PieceFetcher(task, ref).Fetch());
    ++task.metrics.broadcast_fetches;
  }
  return entry->value;
}

// The last few stay whatever their size: a large table is often used with small ones that change.
void BroadcastStore::Trim(uint64_t limit) {
  auto next = by_use_.begin();
  for (size_t left = by_use_.size(); left > kAlwaysKept && bytes_ > limit; --left) {
    const int64_t id = *next++;
    const std::shared_ptr<Entry>& entry = entries_.at(id);
    if (entry.use_count() == 1 && entry->value.use_count() <= 1) Remove(id);
  }
}

std::shared_ptr<BroadcastStore::Entry> BroadcastStore::Remove(int64_t id) {
  std::shared_ptr<Entry> entry = std::move(entries_.extract(id).mapped());
  by_use_.erase(entry->place);
  bytes_ -= entry->size;
  return entry;
}

std::shared_ptr<void> BroadcastStore::Drop(int64_t id) {
  const std::lock_guard lock(mutex_);
  return entries_.contains(id) ? Remove(id) : nullptr;
}

const internal::SharedValue& internal::PinBroadcast(TaskContext& task, BroadcastRef ref,
                                                    SharedValueDecoder decode) {
  const std::shared_ptr<const SharedValue> value = task.env.broadcasts.Get(task, ref, decode);
  task.Pin(value, ref.id);
  return *value;
}

}  // namespace minispark
