#pragma once

#include <functional>
#include <span>

#include "deploy/ui/app_cache.h"
#include "deploy/ui/query.h"

namespace minispark::ui {

// The routes under /api, and /metrics. docs/monitoring.md lists them. Thread-safe. Its methods
// throw HttpError.
class Api {
 public:
  using ClusterSource = std::function<absl::StatusOr<inspect::Record>()>;

  explicit Api(ClusterSource cluster) : cluster_(std::move(cluster)) {}

  // `path` is what follows /api/, split at its slashes.
  HttpResponse Get(std::span<const std::string> path, const Query& query);
  HttpResponse Metrics();

 private:
  const ClusterSource cluster_;
  AppCache apps_;
};

}  // namespace minispark::ui
