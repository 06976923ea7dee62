#include "driver/planner.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <cstring>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "driver/input_hosts.h"

namespace minispark {
namespace {

// An operation that Python asked for has no place in C++, and names its own.
std::string At(const std::string& operation, const internal::Where& where) {
  return where.line() == 0 ? operation : operation + " at " + FormatWhere(where);
}

using internal::Node;
using internal::NodePtr;

// A loop rather than recursion: a lineage may be very deep.
std::vector<Node*> PostOrder(Node& root, bool cross_shuffles) {
  struct Visit {
    Node* node;
    size_t next_edge = 0;
  };
  std::vector<Node*> order;
  std::unordered_set<const Node*> seen;
  for (std::vector<Visit> path = {{&root}}; !path.empty();) {
    Node& node = *path.back().node;
    const size_t edge = path.back().next_edge++;
    if (edge == node.parents.size() + (cross_shuffles ? node.shuffles.size() : 0)) {
      order.push_back(&node);
      path.pop_back();
      continue;
    }
    Node* ancestor = edge < node.parents.size() ? node.parents[edge].get()
                                                : node.shuffles[edge - node.parents.size()].get();
    if (ancestor->map_stage < 0 && seen.insert(ancestor).second) path.push_back({ancestor});
  }
  return order;
}

std::string NameOf(const std::vector<Node*>& nodes) {
  constexpr size_t kShownAtEachEnd = 4;
  std::vector<const char*> operations;
  for (const Node* node : nodes) {
    if (*node->operation != '\0') operations.push_back(node->operation);
  }
  if (operations.size() > 2 * kShownAtEachEnd + 1) {
    *operations.erase(operations.begin() + kShownAtEachEnd,
                      operations.end() - kShownAtEachEnd - 1) = "...";
  }
  return At(absl::StrJoin(operations, " > "), nodes.back()->where);
}

// For each task, the nearest persisted partitions that it reads.
std::vector<std::vector<scheduling::CacheKey>> CacheKeysOf(const std::vector<Node*>& nodes,
                                                           const std::vector<int>& partitions) {
  constexpr size_t kMaxKeys = 8;
  // For each node that has persisted ones among its ancestors, the nearest node that is persisted,
  // or at which paths part. That makes a long chain of narrow steps cost nothing for each task.
  std::unordered_map<const Node*, const Node*> next_stop;
  for (const Node* node : nodes) {
    const bool persisted = node->persistence.level != StorageLevel::kNone;
    const auto leads_on = [&](const NodePtr& parent) { return next_stop.contains(parent.get()); };
    if (!persisted && std::ranges::none_of(node->parents, leads_on)) continue;
    const bool passes_through = !persisted && !node->reads && node->parents.size() == 1;
    next_stop[node] = passes_through ? next_stop.at(node->parents[0].get()) : node;
  }
  if (!next_stop.contains(nodes.back())) return {};

  std::vector<std::vector<scheduling::CacheKey>> all;
  for (const int task_partition : partitions) {
    std::vector<scheduling::CacheKey>& keys = all.emplace_back();
    std::vector<std::pair<const Node*, int>> queue = {{next_stop.at(nodes.back()), task_partition}};
    std::set<std::pair<const Node*, int>> seen;
    for (size_t i = 0; i < queue.size() && keys.size() < kMaxKeys; ++i) {
      const auto [node, partition] = queue[i];
      if (node->persistence.level != StorageLevel::kNone)
        keys.push_back({node->persistence.cache, partition});
      std::vector<internal::ParentPartition> reads;
      reads.reserve(node->parents.size());
      for (int parent = 0; parent < node->parents.size(); ++parent)
        reads.push_back({parent, partition});
      for (const auto read : node->reads ? node->reads(partition) : reads) {
        const auto stop = next_stop.find(node->parents[read.parent].get());
        if (stop != next_stop.end() && seen.emplace(stop->second, read.partition).second) {
          queue.emplace_back(stop->second, read.partition);
        }
      }
    }
  }
  return all;
}

}  // namespace

std::vector<Node*> UnplannedLineage(Node& root) { return PostOrder(root, true); }

std::string FormatWhere(const internal::Where& where) {
  if (where.line() == 0) return "Python";
  const char* slash = std::strrchr(where.file_name(), '/');
  return absl::StrCat(slash != nullptr ? slash + 1 : where.file_name(), ":", where.line());
}

PlannedJob Planner::PlanResultJob(Node& last, std::vector<int> partitions) {
  PlannedJob job = PlanParents(last);
  job.final_stage = job.new_stages.emplace_back(PlanStage(last, std::move(partitions))).spec.id;
  return job;
}

PlannedJob Planner::PlanMapJob(Node& writer) {
  PlannedJob job = PlanParents(writer);
  PlanMapStage(writer, job);
  job.final_stage = writer.map_stage;
  return job;
}

PlannedJob Planner::PlanParents(Node& last) {
  PlannedJob job{.id = next_job_++, .name = At(last.operation, last.where)};
  for (const Node* node : UnplannedLineage(last)) {
    for (const NodePtr& writer : node->shuffles) PlanMapStage(*writer, job);
  }
  return job;
}

void Planner::PlanMapStage(Node& writer, PlannedJob& job) {
  if (writer.map_stage >= 0) return;
  std::vector<int> all(writer.partitions);
  std::iota(all.begin(), all.end(), 0);
  PlannedStage& stage = job.new_stages.emplace_back(PlanStage(writer, std::move(all)));
  stage.spec.is_map = true;
  writer.map_stage = stage.spec.id;
}

PlannedStage Planner::PlanStage(Node& last, std::vector<int> partitions) {
  const std::vector<Node*> nodes = PostOrder(last, false);
  PlannedStage stage{.spec = {.id = next_stage_++, .partitions = std::move(partitions)},
                     .name = NameOf(nodes)};
  stage.plan.set_stage(stage.spec.id);
  stage.spec.cache_keys = CacheKeysOf(nodes, stage.spec.partitions);
  stage.spec.hosts = InputHostsOf(last, stage.spec.partitions);
  std::unordered_map<const Node*, int> places;
  for (const Node* node : nodes) {
    places[node] = stage.plan.nodes_size();
    proto::PlanNode& planned = *stage.plan.add_nodes();
    planned.set_id(node->id);
    planned.set_kernel(node->kernel);
    planned.set_payload(node->payload);
    for (const NodePtr& parent : node->parents) planned.add_parents(places.at(parent.get()));
    for (const NodePtr& writer : node->shuffles) {
      planned.add_shuffles(writer->map_stage);
      stage.spec.parents.push_back(writer->map_stage);
      last.planned_shuffles.push_back(writer);
    }
    if (node->resource.use_count() > 0) last.planned_resources.push_back(node->resource);
    if (const Node::Persistence& persistence = node->persistence;
        persistence.level != StorageLevel::kNone) {
      proto::PlanNode& cache = *stage.plan.add_nodes();
      cache.set_kernel(persistence.kernel);
      cache.set_payload(internal::Serialize(persistence.cache, persistence.level));
      cache.add_parents(places[node]++);
      stage.spec.caches.push_back(persistence.cache);
    }
  }
  std::vector<int>& parents = stage.spec.parents;
  std::ranges::sort(parents);
  parents.erase(std::ranges::unique(parents).begin(), parents.end());
  stage.outline = OutlineOf(stage, nodes);
  return stage;
}

}  // namespace minispark
