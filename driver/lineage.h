// The lazy DAG behind the Rdd handles.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <source_location>
#include <string>
#include <vector>

#include "common/serialization/shared_bytes.h"
#include "driver/map_stage_result.h"
#include "executor/blocks/cached_block.h"
#include "executor/kernel.h"

namespace minispark::internal {

class ActionRun;
class Runtime;
struct Node;
using NodePtr = std::shared_ptr<Node>;
using Where = std::source_location;

// How the keys of an RDD of pairs are spread. Equal ones put equal keys in equal partitions.
struct Partitioning {
  bool known() const { return partitions > 0; }
  bool operator==(const Partitioning& other) const;

  int partitions = 0;
  // Null for the hash.
  NodePtr function;
  // As the bounds of ranges do. Such a partitioning equals only its own copies.
  bool depends_on_data = false;
};

// What defines one step of a computation.
struct NodeSpec {
  // For stage names. Empty for a step that only serves the next one.
  const char* operation = "";
  Where where;
  int partitions = 0;
  // What executors run, and the bytes from which it is built.
  int kernel = 0;
  std::string payload;
  // Computed in the same task.
  std::vector<NodePtr> parents;
  // The writers of the shuffles that it reads. Each is the last node of a map stage.
  std::vector<NodePtr> shuffles;
  Partitioning partitioning;
  // Which partitions of its parents a partition reads. If unset, its own number of each.
  std::function<std::vector<ParentPartition>(int partition)> reads;
  // Gives the payload, from the outcome of other jobs. Runs once, before the node's first use.
  std::function<std::string(ActionRun& action)> prepare;
  // Held for as long as the node lives.
  std::shared_ptr<void> resource;
};

struct Node : NodeSpec, std::enable_shared_from_this<Node> {
  Node(std::shared_ptr<Runtime> owner, NodeSpec spec);
  // Releases its shuffle and its cache, and its ancestors without recursion.
  ~Node();

  const std::shared_ptr<Runtime> runtime;
  const int id;
  // Of a shuffle's writer, from the first job that needs it on. Otherwise -1.
  std::atomic<int> map_stage = -1;
  std::mutex preparing;
  // Of a stage's last node: what the plan refers to, which a checkpoint may cut from the lineage.
  std::vector<NodePtr> planned_shuffles;
  std::vector<std::shared_ptr<void>> planned_resources;

  struct Persistence {
    StorageLevel level = StorageLevel::kNone;
    int cache = 0;
    int kernel = 0;
  } persistence;
  // Empty unless it was checkpointed.
  std::string checkpoint;
};

// A node of the runtime that its first parent or shuffle has.
NodePtr Derive(NodeSpec spec);

// `kernel` is a CacheKernel. Throws if the node is persisted at another level.
void Persist(Node& node, StorageLevel level, int kernel);
void Unpersist(Node& node);
StorageLevel StorageLevelOf(const Node& node);
const char* NameOf(StorageLevel level);

// The lineage as text, with its stages.
std::string DescribeLineage(Node& node);

// Throws unless an operation may have this many partitions.
int CheckPartitions(int64_t partitions, const char* operation);
// For a shuffle whose caller named no number of partitions.
int DefaultPartitions(const Node& input);
// That of the input with the most partitions among those that have one. Failing that, the hash.
Partitioning DefaultPartitioning(const std::vector<NodePtr>& inputs);

// The writer of a shuffle by key. Its kernel reads a PartitionerSpec, and then `payload`.
NodePtr KeyedWriterNode(const NodePtr& input, const Partitioning& partitioning, int kernel,
                        const std::string& payload, const char* operation, Where where);

// The partitions that `Take` scans next, having found `found` of `wanted` rows in `scanned`.
std::vector<int> NextPartitionsToTake(int scanned, int partitions, int64_t found, int64_t wanted);

// One call of an action, which may take several jobs. Accumulators count each partition of each RDD
// once within it. Its methods block, and throw Error if the job fails.
class ActionRun {
 public:
  explicit ActionRun(const Node& input, const char* operation, Where where);
  ~ActionRun();

  // Runs `kernel` on these partitions of `input`, and gives each task's result.
  std::vector<SharedBytes> Run(const NodePtr& input, int kernel, std::string payload,
                               std::vector<int> partitions);
  std::vector<SharedBytes> RunAll(const NodePtr& input, int kernel, std::string payload = {});

  // The results so far no longer count towards spark.driver.maxResultSize.
  void ForgetResults();

  // Runs a shuffle's writer alone, unless its output is there.
  MapStageResult RunMapStage(const NodePtr& writer);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace minispark::internal
