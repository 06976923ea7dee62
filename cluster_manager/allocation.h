// How executors are fitted onto workers.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace minispark {

// Zero leaves the choice open.
struct ExecutorRequest {
  int executors = 0;
  int cores = 0;
  int64_t memory = 0;
  // Holds back what would fit, under dynamic allocation.
  int limit = std::numeric_limits<int>::max();
  // How many the application has already.
  int held = 0;
};

struct WorkerRoom {
  int cores = 0;
  int64_t memory = 0;
  int free_cores = 0;
  int64_t free_memory = 0;
  // By the application that asks.
  bool avoided = false;
};

struct Placement {
  bool operator==(const Placement&) const = default;

  size_t worker = 0;
  int cores = 0;
  int64_t memory = 0;
};

// The further executors that fit, spread over the workers. By default an executor takes all of a
// worker's free cores, and the matching share of its memory. An avoided worker is used only if the
// application would otherwise have no executor at all.
std::vector<Placement> PlaceExecutors(const ExecutorRequest& request,
                                      const std::vector<WorkerRoom>& workers);

// Why not even idle workers could meet the request. Empty if they could.
std::string WhyUnsatisfiable(const ExecutorRequest& request, std::vector<WorkerRoom> workers);

}  // namespace minispark
