#include <absl/strings/str_format.h>

#include <unordered_set>

#include "common/units.h"
#include "driver/planner.h"
#include "driver/runtime.h"

namespace minispark::internal {
namespace {

std::string LineOf(const Node& node) {
  std::string line = absl::StrFormat("%s [%d] at %s, %s", node.operation, node.id,
                                     FormatWhere(node.where), Plural(node.partitions, "partition"));
  if (node.persistence.level != StorageLevel::kNone) {
    absl::StrAppendFormat(&line, ", persisted as %s", NameOf(node.persistence.level));
  }
  if (!node.checkpoint.empty()) absl::StrAppendFormat(&line, ", read from %s", node.checkpoint);
  return line;
}

}  // namespace

// Each node comes before its inputs. A map stage starts at a line with "+-" and is indented, as are
// the inputs of a node that has several.
std::string DescribeLineage(Node& node) {
  constexpr int kMaxDepth = 40;
  struct Pending {
    const Node* node;
    int depth;
    const char* mark;
  };
  const std::lock_guard lock(node.runtime->lineage_mutex());
  std::string text;
  std::unordered_set<const Node*> shown;
  for (std::vector<Pending> stack = {{&node, 0, ""}}; !stack.empty();) {
    const auto [current, depth, mark] = stack.back();
    stack.pop_back();
    const bool repeated = !shown.insert(current).second;
    if (*current->operation != '\0') {
      const int indent = 3 * std::min(depth, kMaxDepth) - (*mark != '\0' ? 3 : 0);
      absl::StrAppendFormat(&text, "%*s%s%s%s\n", indent, "", mark, LineOf(*current),
                            repeated ? ", as above" : "");
    }
    if (repeated) continue;
    const size_t first_input = stack.size();
    const auto is_input = [](const NodePtr& parent) { return parent->partitions > 0; };
    const bool several = std::ranges::count_if(current->parents, is_input) > 1;
    for (const NodePtr& parent : current->parents) {
      if (!is_input(parent)) continue;
      const bool branch = several && *parent->operation != '\0';
      stack.push_back({parent.get(), depth + branch, branch ? "|- " : ""});
    }
    for (const NodePtr& writer : current->shuffles)
      stack.push_back({writer.get(), depth + 1, "+- shuffle: "});
    std::reverse(stack.begin() + first_input, stack.end());
  }
  return text;
}

}  // namespace minispark::internal

namespace minispark {

proto::StageOutline OutlineOf(const PlannedStage& stage,
                              const std::vector<internal::Node*>& nodes) {
  // A loop's lineage grows with each round, and the log must not grow with its square.
  constexpr size_t kMaxOperations = 64;
  proto::StageOutline outline;
  outline.set_stage(stage.spec.id);
  outline.set_name(stage.name);
  outline.set_tasks(stage.spec.partitions.size());
  outline.mutable_parents()->Add(stage.spec.parents.begin(), stage.spec.parents.end());
  for (const internal::Node* node : std::span(nodes).last(std::min(nodes.size(), kMaxOperations))) {
    proto::Operation& operation = *outline.add_operations();
    operation.set_rdd(node->id);
    operation.set_name(node->operation);
    operation.set_where(FormatWhere(node->where));
    operation.set_partitions(node->partitions);
    for (const internal::NodePtr& parent : node->parents) operation.add_parents(parent->id);
    for (const internal::NodePtr& writer : node->shuffles)
      operation.add_shuffles(writer->map_stage);
    if (node->persistence.level != StorageLevel::kNone) {
      operation.set_storage_level(internal::NameOf(node->persistence.level));
      operation.set_cache(node->persistence.cache);
    }
  }
  return outline;
}

}  // namespace minispark
