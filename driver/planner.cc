#include "driver/planner.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <filesystem>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace minispark {
namespace {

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
  return absl::StrFormat("%s at %s", absl::StrJoin(operations, " > "),
                         FormatWhere(nodes.back()->where));
}

}  // namespace

std::vector<Node*> UnplannedLineage(Node& root) { return PostOrder(root, true); }

std::string FormatWhere(const internal::Where& where) {
  return absl::StrFormat("%s:%d", std::filesystem::path(where.file_name()).filename().string(),
                         where.line());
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
  PlannedJob job{.id = next_job_++,
                 .name = absl::StrFormat("%s at %s", last.operation, FormatWhere(last.where))};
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
    }
  }
  std::vector<int>& parents = stage.spec.parents;
  std::ranges::sort(parents);
  parents.erase(std::ranges::unique(parents).begin(), parents.end());
  return stage;
}

}  // namespace minispark
