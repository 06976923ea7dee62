#include "cluster_manager/allocation.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <optional>

#include "common/units.h"

namespace minispark {
namespace {

constexpr int64_t kLeastMemory = 16 * kMiB;

std::optional<Placement> Fit(const ExecutorRequest& request, const std::vector<WorkerRoom>& workers,
                             size_t index) {
  const WorkerRoom& worker = workers[index];
  Placement placement{index, request.cores, request.memory};
  if (placement.cores == 0) {
    const int count = static_cast<int>(workers.size());
    const int per_worker = request.executors == 0 ? 1 : (request.executors - 1) / count + 1;
    placement.cores = std::clamp(worker.cores / per_worker, 1, std::max(1, worker.free_cores));
  }
  if (placement.memory == 0) {
    placement.memory = std::min(worker.free_memory, worker.memory / worker.cores * placement.cores);
    placement.memory = std::max(placement.memory, kLeastMemory);
  }
  if (placement.cores > worker.free_cores || placement.memory > worker.free_memory) {
    return std::nullopt;
  }
  return placement;
}

std::vector<Placement> Spread(const ExecutorRequest& request, std::vector<WorkerRoom> workers,
                              bool use_avoided) {
  int wanted = request.executors == 0 ? request.limit : std::min(request.executors, request.limit);
  wanted -= request.held;
  std::vector<Placement> placements;
  for (size_t before = -1; placements.size() != before;) {
    before = placements.size();
    for (size_t index = 0; index < workers.size() && wanted > 0; ++index) {
      const std::optional<Placement> placement = Fit(request, workers, index);
      if (!placement || (workers[index].avoided && !use_avoided)) continue;
      workers[index].free_cores -= placement->cores;
      workers[index].free_memory -= placement->memory;
      placements.push_back(*placement);
      --wanted;
    }
  }
  return placements;
}

}  // namespace

std::vector<Placement> PlaceExecutors(const ExecutorRequest& request,
                                      const std::vector<WorkerRoom>& workers) {
  std::vector<Placement> placements = Spread(request, workers, /*use_avoided=*/false);
  if (!placements.empty() || request.held > 0) return placements;
  return Spread(request, workers, /*use_avoided=*/true);
}

std::string WhyUnsatisfiable(const ExecutorRequest& request, std::vector<WorkerRoom> workers) {
  if (workers.empty()) return "The cluster has no workers.";
  int total_cores = 0;
  WorkerRoom largest;
  for (WorkerRoom& worker : workers) {
    worker = {worker.cores, worker.memory, worker.cores, worker.memory};
    total_cores += worker.cores;
    largest.cores = std::max(largest.cores, worker.cores);
    largest.memory = std::max(largest.memory, worker.memory);
  }
  if (std::ssize(PlaceExecutors({request.executors, request.cores, request.memory}, workers)) >=
      std::max(1, request.executors))
    return "";
  return absl::StrFormat(
      "The cluster cannot hold %s of %s%s: it has %s with %s in all, and at most %s and %s on one. "
      "Lower --num-executors, --executor-cores or --executor-memory, or add workers.",
      request.executors == 0 ? "an executor" : Plural(request.executors, "executor"),
      Plural(std::max(1, request.cores), "core"),
      request.memory == 0 ? "" : " and " + FormatBytes(request.memory),
      Plural(std::ssize(workers), "worker"), Plural(total_cores, "core"),
      Plural(largest.cores, "core"), FormatBytes(largest.memory));
}

}  // namespace minispark
