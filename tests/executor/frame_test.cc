#include "executor/shuffle/frame.h"

#include <gtest/gtest.h>

#include "common/state_dir.h"
#include "common/status.h"
#include "executor/environment.h"
#include "proto/cluster.pb.h"
#include "proto/execution.pb.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

class NoDriver : public DriverLink {
 public:
  absl::StatusOr<proto::BlockLocations> LocateBlocks(const proto::LocateBlocksRequest&) override {
    return absl::UnimplementedError("no driver");
  }
  absl::StatusOr<proto::PieceSource> LocatePiece(const proto::LocatePieceRequest&) override {
    return absl::UnimplementedError("no driver");
  }
  absl::StatusOr<std::string> ReadBlob(uint64_t, uint64_t, uint64_t) override {
    return absl::UnimplementedError("no driver");
  }
};

// The bytes of a map output that holds one frame.
std::string Stored(std::string_view payload, uint32_t rows, bool compress) {
  const TempDir dir;
  proto::ExecutorGrant grant;
  grant.set_cores(1);
  grant.set_memory(64 << 20);
  grant.mutable_worker()->set_work_dir(dir.path());
  Config config;
  ThrowIfError(config.Set(settings::kShuffleCompress, compress ? "true" : "false"));
  NoDriver driver;
  Environment env(grant, config, driver, nullptr);
  ThrowIfError(MakePrivateDirs(env.scratch_dir));
  TaskContext task(env, {});
  FrameWriter writer = FrameWriter::ForShuffle(task);
  writer.Append(payload, rows);
  writer.Close();
  return Contents(MapOutputPath(ShuffleDir(env.scratch_dir, 0), 0));
}

bool Load(std::string_view stored, Frame& frame) {
  stored.copy(frame.Prepare(stored.size()), stored.size());
  return frame.Verify();
}

class FrameTest : public testing::TestWithParam<bool> {
 protected:
  const std::string payload_ = std::string(300, 'a') + "the end";
  const std::string stored_ = Stored(payload_, 7, GetParam());
  Frame frame_;
};
INSTANTIATE_TEST_SUITE_P(Compressed, FrameTest, testing::Bool());

TEST_P(FrameTest, RoundTrips) {
  ASSERT_TRUE(Load(stored_, frame_));
  EXPECT_EQ(frame_.payload(), payload_);
  EXPECT_EQ(frame_.rows(), 7);
  EXPECT_EQ(stored_.size() < payload_.size(), GetParam());
}

TEST_P(FrameTest, NoticesEveryFlippedBitAndEveryCut) {
  for (size_t at = 0; at < stored_.size(); ++at) {
    ASSERT_FALSE(Load(stored_.substr(0, at), frame_)) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = stored_;
      damaged[at] ^= 1 << bit;
      ASSERT_FALSE(Load(damaged, frame_)) << at;
    }
  }
}

}  // namespace
}  // namespace minispark::test
