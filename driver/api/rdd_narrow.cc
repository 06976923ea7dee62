#include "driver/api/rdd_narrow.h"

#include <absl/strings/str_format.h>

namespace minispark::internal {
namespace {

NodePtr ConcatNode(std::vector<NodePtr> parents, const ConcatShape& shape, int kernel,
                   const char* operation, Where where) {
  const Partitioning partitioning = shape.aligned ? parents.front()->partitioning : Partitioning();
  return Derive({.operation = operation,
                 .where = where,
                 .partitions = shape.partitions,
                 .kernel = kernel,
                 .payload = Serialize(shape),
                 .parents = std::move(parents),
                 .partitioning = partitioning,
                 .reads = [shape](int partition) { return shape.Reads(partition); }});
}

}  // namespace

NodePtr UnionNode(std::vector<NodePtr> inputs, int kernel, Where where) {
  if (inputs.empty()) throw Error("Union needs at least one RDD.");
  const Partitioning& first = inputs.front()->partitioning;
  ConcatShape shape{.aligned = first.known()};
  int64_t total = 0;
  for (const NodePtr& input : inputs) {
    total += shape.parent_partitions.emplace_back(input->partitions);
    shape.aligned &= input->partitioning == first;
  }
  shape.partitions = shape.aligned ? first.partitions : CheckPartitions(total, "Union");
  return ConcatNode(std::move(inputs), shape, kernel, "Union", where);
}

NodePtr CoalesceNode(const NodePtr& input, int partitions, int kernel, Where where) {
  const int count = std::min(CheckPartitions(partitions, "Coalesce"), input->partitions);
  return ConcatNode({input}, {{input->partitions}, count}, kernel, "Coalesce", where);
}

NodePtr ZipNode(const NodePtr& left, const NodePtr& right, int kernel, Where where) {
  if (left->partitions != right->partitions) {
    throw Error(absl::StrFormat("Zip needs equally many partitions on both sides, not %d and %d.",
                                left->partitions, right->partitions));
  }
  return Derive({.operation = "Zip",
                 .where = where,
                 .partitions = left->partitions,
                 .kernel = kernel,
                 .parents = {left, right}});
}

NodePtr CartesianNode(const NodePtr& left, const NodePtr& right, int kernel, Where where) {
  const int width = right->partitions;
  return Derive({.operation = "Cartesian",
                 .where = where,
                 .partitions = CheckPartitions(int64_t{left->partitions} * width, "Cartesian"),
                 .kernel = kernel,
                 .payload = Serialize(width),
                 .parents = {left, right},
                 .reads = [width](int partition) {
                   return std::vector<ParentPartition>{{0, partition / width},
                                                       {1, partition % width}};
                 }});
}

NodePtr IndexNode(const NodePtr& input, int kernel, int count_kernel, Where where) {
  return Derive({.operation = "ZipWithIndex",
                 .where = where,
                 .partitions = input->partitions,
                 .kernel = kernel,
                 .parents = {input},
                 .prepare = [input, count_kernel](ActionRun& action) {
                   return Serialize(input->partitions == 1
                                        ? std::vector<int64_t>{0}
                                        : CountRows(action, input, count_kernel));
                 }});
}

}  // namespace minispark::internal
