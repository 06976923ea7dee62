#include "driver/broadcast_tracker.h"

#include "common/rpc/methods.h"
#include "common/serialization/hash.h"
#include "common/status.h"

namespace minispark {
namespace {

constexpr absl::Duration kFetchPatience = absl::Seconds(5);

}  // namespace

absl::StatusOr<proto::PieceSource> BroadcastTracker::Locate(
    const proto::LocatePieceRequest& request, const proto::WorkerLocation& asker, absl::Time now) {
  const uint64_t offset = request.piece() * rpc::kBroadcastPieceBytes;
  MS_ASSIGN_OR_RETURN(const rpc::Reply bytes,
                      blobs_.Read(request.blob(), offset,
                                  std::min(rpc::kBroadcastPieceBytes, request.size() - offset)));
  const auto [entry, added] = pieces_.try_emplace({request.blob(), request.piece()});
  Piece& piece = entry->second;
  if (added) piece.checksum = Checksum({bytes.data, bytes.size});
  const auto own = std::ranges::find(piece.holders, asker.id(), &proto::WorkerLocation::id);

  proto::PieceSource source;
  source.set_checksum(piece.checksum);
  if (request.has_stored()) {
    if (request.stored() && own == piece.holders.end()) piece.holders.push_back(asker);
    piece.fetch_deadline = absl::InfinitePast();
  } else if (request.has_failed_worker()) {
    std::erase_if(piece.holders,
                  [&](auto& holder) { return holder.id() == request.failed_worker(); });
  } else if (!piece.holders.empty()) {
    *source.mutable_worker() = own != piece.holders.end()
                                   ? *own
                                   : piece.holders[piece.next_holder++ % piece.holders.size()];
  } else if (now < piece.fetch_deadline && piece.fetcher != request.executor()) {
    source.set_wait(true);
  } else {
    piece.fetcher = request.executor();
    piece.fetch_deadline = now + kFetchPatience;
  }
  return source;
}

void BroadcastTracker::Forget(int64_t blob) {
  pieces_.erase(pieces_.lower_bound({blob, 0}), pieces_.lower_bound({blob + 1, 0}));
}

void BroadcastTracker::OnExecutorLost(int executor) {
  for (auto& [id, piece] : pieces_) {
    if (piece.fetcher == executor) piece.fetch_deadline = absl::InfinitePast();
  }
}

void BroadcastTracker::OnWorkerLost(uint64_t worker) {
  for (auto& [id, piece] : pieces_) {
    std::erase_if(piece.holders, [&](const auto& holder) { return holder.id() == worker; });
  }
}

}  // namespace minispark
