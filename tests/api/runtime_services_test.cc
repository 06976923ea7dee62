// What engines on top of the RDD runtime rely on: map stages that run alone, and reads of any part
// of a shuffle.

#include "executor/rdd/shuffle_kernels.h"
#include "tests/api/fixture.h"

namespace minispark::test {
namespace {

using Entry = std::pair<int64_t, int64_t>;

// Three maps of ten rows each. Row n goes to reducer 2 * (n % 2), of four.
Rdd<Entry> Shuffled() {
  return sc()
      .Range(0, 30, 1, 3)
      .KeyBy([](int64_t n) { return n; })
      .PartitionBy(CustomPartitioner(4, [](int64_t key) { return 2 * (key % 2); }));
}

// The keys in the payload's range of the shuffle.
class RangeReader : public internal::Source<int64_t> {
 public:
  explicit RangeReader(internal::KernelArgs& args)
      : Source(args), range_(args.Next<ShuffleRange>()) {
    range_.stage = args.shuffles.at(0);
  }

  void Compute(TaskContext& task, int /*partition*/, internal::Sink<int64_t>& sink) const override {
    ShuffleReader(task, range_).ForEachFrame([&](const Frame& frame) {
      for (ByteReader in(frame.payload()); !in.empty();) {
        const int64_t key = internal::Read<Entry>(in).first;
        sink.Push({&key, 1});
      }
    });
  }

 private:
  ShuffleRange range_;
};

std::vector<int64_t> KeysIn(const ShuffleRange& range) {
  return Rdd<int64_t>(internal::Derive({.partitions = 1,
                                        .kernel = internal::kKernelId<RangeReader>,
                                        .payload = internal::Serialize(range),
                                        .shuffles = Shuffled().node()->shuffles}))
      .Collect();
}

TEST(RuntimeServicesTest, AMapStageRunsAloneAndGivesItsSizes) {
  const internal::NodePtr writer = Shuffled().node()->shuffles.at(0);
  const MapStageResult result =
      internal::ActionRun(*writer, "Sizes", internal::Where::current()).RunMapStage(writer);
  const uint64_t bytes = 3 * (Frame::kHeaderBytes + 5 * sizeof(Entry));
  EXPECT_THAT(result.bytes_per_reducer, testing::ElementsAre(bytes, 0, bytes));
  EXPECT_EQ(result.summaries.size(), 3);
}

TEST(RuntimeServicesTest, AReadNamesRangesOfMapsAndReducers) {
  EXPECT_THAT(KeysIn({.reducer_begin = 1, .reducer_end = 3, .map_begin = 1, .map_end = 2}),
              testing::ElementsAre(11, 13, 15, 17, 19));
}

TEST(RuntimeServicesTest, OneTaskReadsAWholeShuffle) {
  EXPECT_THAT(KeysIn({}), testing::UnorderedElementsAreArray(Iota(30)));
}

}  // namespace
}  // namespace minispark::test
