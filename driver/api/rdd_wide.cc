#include "driver/api/rdd_wide.h"

#include <cmath>

namespace minispark::internal {
namespace {

// Chosen once, since a sort and its partitioner must agree on them.
class SortBounds {
 public:
  SortBounds(NodePtr writer, KeyOrder order, int partitions)
      : writer_(std::move(writer)), order_(order), partitions_(partitions) {}

  std::string Payload(ActionRun& action) {
    const std::lock_guard lock(mutex_);
    if (writer_ != nullptr) {
      const MapStageResult runs = action.RunMapStage(writer_);
      payload_ = Serialize(order_.descending, ChooseBounds(runs.summaries, order_, partitions_));
      writer_ = nullptr;
    }
    return payload_;
  }

 private:
  std::mutex mutex_;
  NodePtr writer_;
  const KeyOrder order_;
  const int partitions_;
  std::string payload_;
};

}  // namespace

NodePtr SortedNode(const NodePtr& writer, int kernel, KeyOrder order, int partitions,
                   std::optional<int> partitioner_kernel) {
  const auto prepare = [bounds = std::make_shared<SortBounds>(writer, order, partitions)](
                           ActionRun& action) { return bounds->Payload(action); };
  NodeSpec sorted{.operation = writer->operation,
                  .where = writer->where,
                  .partitions = partitions,
                  .kernel = kernel,
                  .shuffles = {writer},
                  .prepare = prepare};
  if (partitioner_kernel) {
    sorted.partitioning = {
        partitions,
        std::make_shared<Node>(writer->runtime,
                               NodeSpec{.kernel = *partitioner_kernel, .prepare = prepare}),
        /*depends_on_data=*/true};
  }
  return Derive(std::move(sorted));
}

NodePtr ShuffledNode(const NodePtr& writer, int kernel, int partitions, Partitioning partitioning,
                     const char* operation) {
  return Derive({.operation = operation,
                 .where = writer->where,
                 .partitions = partitions,
                 .kernel = kernel,
                 .shuffles = {writer},
                 .partitioning = std::move(partitioning)});
}

int TreeFanIn(int partitions, int depth) {
  if (depth < 1) throw Error("TreeAggregate needs a depth of at least 1.");
  return std::max(2, static_cast<int>(std::ceil(std::pow(partitions, 1.0 / depth))));
}

}  // namespace minispark::internal
