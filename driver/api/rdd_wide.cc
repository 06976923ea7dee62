#include "driver/api/rdd_wide.h"

namespace minispark::internal {

NodePtr SortedNode(const NodePtr& writer, int kernel, KeyOrder order, int partitions) {
  return Derive({.operation = writer->operation,
                 .where = writer->where,
                 .partitions = partitions,
                 .kernel = kernel,
                 .shuffles = {writer},
                 .prepare = [order, partitions](Node& node, ActionRun& action) {
                   const MapStageResult runs = action.RunMapStage(node.shuffles.front());
                   node.payload =
                       Serialize(order.descending, ChooseBounds(runs.summaries, order, partitions));
                 }});
}

}  // namespace minispark::internal
