#include "driver/broadcast_tracker.h"

#include <gtest/gtest.h>

#include "common/rpc/methods.h"
#include "common/serialization/hash.h"
#include "common/status.h"

namespace minispark {
namespace {

// A broadcast of one whole piece and a short one. Each executor is on the worker of its own number.
class BroadcastTrackerTest : public testing::Test {
 protected:
  static constexpr std::string_view kTail = "tail";

  BroadcastTrackerTest() {
    ByteWriter bytes;
    bytes.Append(std::string(rpc::kBroadcastPieceBytes, 'x'));
    bytes.Append(kTail);
    blob_ = blobs_.Add(std::move(bytes));
  }

  proto::LocatePieceRequest Request(int executor, uint32_t piece = 1) const {
    proto::LocatePieceRequest request;
    request.set_blob(blob_);
    request.set_size(rpc::kBroadcastPieceBytes + kTail.size());
    request.set_piece(piece);
    request.set_executor(executor);
    return request;
  }

  absl::StatusOr<proto::PieceSource> Send(const proto::LocatePieceRequest& request) {
    proto::WorkerLocation worker;
    worker.set_id(request.executor());
    return tracker_.Locate(request, worker, now_);
  }

  std::string Ask(int executor, uint32_t piece = 1) {
    const proto::PieceSource source = ValueOrThrow(Send(Request(executor, piece)));
    if (source.has_worker()) return "worker " + std::to_string(source.worker().id());
    return source.wait() ? "wait" : "driver";
  }

  void Report(int executor, bool stored) {
    proto::LocatePieceRequest request = Request(executor);
    request.set_stored(stored);
    ThrowIfError(Send(request).status());
  }

  BlobStore blobs_;
  BroadcastTracker tracker_{blobs_};
  int64_t blob_ = 0;
  absl::Time now_ = absl::UnixEpoch();
};

TEST_F(BroadcastTrackerTest, TheDriverGivesEachPieceToOneExecutor) {
  EXPECT_EQ(Ask(1), "driver");
  EXPECT_EQ(Ask(2), "wait");
  EXPECT_EQ(Ask(2, /*piece=*/0), "driver");
  Report(1, /*stored=*/true);
  EXPECT_EQ(Ask(2), "worker 1");
  EXPECT_EQ(ValueOrThrow(Send(Request(2))).checksum(), Checksum(kTail));
}

TEST_F(BroadcastTrackerTest, HoldersTakeTurnsButAnExecutorsOwnWorkerComesFirst) {
  Report(1, /*stored=*/true);
  Report(2, /*stored=*/true);
  EXPECT_EQ(Ask(3), "worker 1");
  EXPECT_EQ(Ask(4), "worker 2");
  EXPECT_EQ(Ask(2), "worker 2");
}

TEST_F(BroadcastTrackerTest, NobodyWaitsForAFetcherThatIsLostOrSlowOrCannotStore) {
  Ask(1);
  tracker_.OnExecutorLost(1);
  EXPECT_EQ(Ask(2), "driver");
  now_ += absl::Minutes(1);
  EXPECT_EQ(Ask(3), "driver");
  Report(3, /*stored=*/false);
  EXPECT_EQ(Ask(4), "driver");
}

TEST_F(BroadcastTrackerTest, HoldersThatAreLostOrFailAreNotNamedAgain) {
  Report(1, /*stored=*/true);
  Report(2, /*stored=*/true);
  tracker_.OnWorkerLost(1);
  EXPECT_EQ(Ask(3), "worker 2");
  proto::LocatePieceRequest failure = Request(3);
  failure.set_failed_worker(2);
  ThrowIfError(Send(failure).status());
  EXPECT_EQ(Ask(3), "driver");
}

TEST_F(BroadcastTrackerTest, AnUnpersistedBroadcastIsSentAgainButADestroyedOneIsNot) {
  Report(1, /*stored=*/true);
  tracker_.Forget(blob_);
  EXPECT_EQ(Ask(2), "driver");
  blobs_.Remove(blob_);
  EXPECT_TRUE(absl::IsNotFound(Send(Request(2)).status()));
}

}  // namespace
}  // namespace minispark
