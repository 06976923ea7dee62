#include "driver/lineage.h"

#include <cmath>
#include <numeric>

#include "common/status.h"
#include "driver/runtime.h"

namespace minispark::internal {
namespace {

constexpr int kMaxPartitions = 10'000'000;

void MoveAncestorsTo(Node& node, std::vector<NodePtr>& out) {
  node.prepare = nullptr;
  if (node.partitioning.function != nullptr) out.push_back(std::move(node.partitioning.function));
  for (std::vector<NodePtr>* ancestors : {&node.parents, &node.shuffles, &node.planned_shuffles}) {
    std::ranges::move(*ancestors, std::back_inserter(out));
    ancestors->clear();
  }
}

void ReleaseCache(Node& node) {
  const Node::Persistence was = std::exchange(node.persistence, {});
  if (was.level == StorageLevel::kNone) return;
  node.runtime->Tell([was](Coordinator& coordinator) { coordinator.ReleaseCache(was.cache); });
}

}  // namespace

bool Partitioning::operator==(const Partitioning& other) const {
  if (partitions != other.partitions) return false;
  if (function == other.function) return true;
  return function != nullptr && other.function != nullptr && !depends_on_data &&
         !other.depends_on_data && function->kernel == other.function->kernel &&
         function->payload == other.function->payload;
}

Node::Node(std::shared_ptr<Runtime> owner, NodeSpec spec)
    : NodeSpec(std::move(spec)), runtime(std::move(owner)), id(runtime->NextNodeId()) {}

Node::~Node() {
  if (const int stage = map_stage; stage >= 0) {
    runtime->Tell([stage](Coordinator& coordinator) { coordinator.ReleaseStage(stage); });
  }
  ReleaseCache(*this);
  std::vector<NodePtr> ancestors;
  MoveAncestorsTo(*this, ancestors);
  while (!ancestors.empty()) {
    const NodePtr last = std::move(ancestors.back());
    ancestors.pop_back();
    if (last.use_count() == 1) MoveAncestorsTo(*last, ancestors);
  }
}

NodePtr Derive(NodeSpec spec) {
  auto runtime = (spec.parents.empty() ? spec.shuffles : spec.parents).front()->runtime;
  return std::make_shared<Node>(std::move(runtime), std::move(spec));
}

void Persist(Node& node, StorageLevel level, int kernel) {
  if (level == StorageLevel::kNone) return Unpersist(node);
  const std::lock_guard lock(node.runtime->lineage_mutex());
  if (node.persistence.level == level) return;
  if (node.persistence.level != StorageLevel::kNone) {
    throw Error(
        absl::StrFormat("The RDD is persisted as %s. Call Unpersist() before you choose %s.",
                        NameOf(node.persistence.level), NameOf(level)));
  }
  node.persistence = {level, node.runtime->NextNodeId(), kernel};
}

void Unpersist(Node& node) {
  const std::lock_guard lock(node.runtime->lineage_mutex());
  ReleaseCache(node);
}

StorageLevel StorageLevelOf(const Node& node) {
  const std::lock_guard lock(node.runtime->lineage_mutex());
  return node.persistence.level;
}

const char* NameOf(StorageLevel level) {
  constexpr std::array kNames = {"NONE", "MEMORY_ONLY", "MEMORY_AND_DISK", "DISK_ONLY",
                                 "MEMORY_ONLY_SER"};
  return kNames.at(static_cast<size_t>(level));
}

int CheckPartitions(int64_t partitions, const char* operation) {
  if (partitions >= 1 && partitions <= kMaxPartitions) return static_cast<int>(partitions);
  throw Error(absl::StrFormat("%s needs from 1 to %d partitions, not %d.", operation,
                              kMaxPartitions, partitions));
}

int DefaultPartitions(const Node& input) {
  return input.runtime->config().Number(settings::kDefaultParallelism,
                                        std::max(1, input.partitions));
}

Partitioning DefaultPartitioning(const std::vector<NodePtr>& inputs) {
  Partitioning known;
  int partitions = 1;
  for (const NodePtr& input : inputs) {
    if (input->partitioning.partitions > known.partitions) known = input->partitioning;
    partitions = std::max(partitions, DefaultPartitions(*input));
  }
  // Saving a shuffle is not worth running with a tenth of the parallelism.
  return known.known() && known.partitions * int64_t{10} > partitions ? known
                                                                      : Partitioning{partitions};
}

NodePtr KeyedWriterNode(const NodePtr& input, const Partitioning& partitioning, int kernel,
                        const std::string& payload, const char* operation, Where where) {
  NodeSpec writer{.operation = operation,
                  .where = where,
                  .partitions = input->partitions,
                  .kernel = kernel,
                  .payload = Serialize(partitioning.partitions) + payload,
                  .parents = {input}};
  if (partitioning.function != nullptr) writer.parents.push_back(partitioning.function);
  return Derive(std::move(writer));
}

std::vector<int> NextPartitionsToTake(int scanned, int partitions, int64_t found, int64_t wanted) {
  double count = std::max(1.0, 4.0 * scanned);
  if (found > 0) count = std::min(count, std::ceil(1.5 * (wanted - found) * scanned / found));
  std::vector<int> next(std::min<double>(count, partitions - scanned));
  std::iota(next.begin(), next.end(), scanned);
  return next;
}

}  // namespace minispark::internal
