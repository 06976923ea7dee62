#include "deploy/inspect/operations.h"

#include <map>

namespace minispark::inspect {

std::vector<proto::Operation> NamedOperations(const proto::StageOutline& stage) {
  std::vector<proto::Operation> named;
  std::map<int, proto::Operation> unnamed;
  for (proto::Operation operation : stage.operations()) {
    std::set<int> parents;
    std::set<int> shuffles(operation.shuffles().begin(), operation.shuffles().end());
    for (const int parent : operation.parents()) {
      const auto helper = unnamed.find(parent);
      if (helper == unnamed.end()) {
        parents.insert(parent);
        continue;
      }
      parents.insert(helper->second.parents().begin(), helper->second.parents().end());
      shuffles.insert(helper->second.shuffles().begin(), helper->second.shuffles().end());
    }
    operation.mutable_parents()->Assign(parents.begin(), parents.end());
    operation.mutable_shuffles()->Assign(shuffles.begin(), shuffles.end());
    if (operation.name().empty()) {
      unnamed[operation.rdd()] = operation;
    } else {
      named.push_back(std::move(operation));
    }
  }
  return named;
}

std::set<int> ComputedRdds(const proto::StageOutline& stage,
                           const std::function<bool(const proto::Operation&)>& stored) {
  const auto& operations = stage.operations();
  if (operations.empty()) return {};
  std::set<int> needed = {operations.rbegin()->rdd()};
  std::set<int> computed;
  for (int i = operations.size() - 1; i >= 0; --i) {
    const proto::Operation& operation = operations[i];
    if (!needed.contains(operation.rdd()) || stored(operation)) continue;
    computed.insert(operation.rdd());
    needed.insert(operation.parents().begin(), operation.parents().end());
  }
  return computed;
}

}  // namespace minispark::inspect
