#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "common/config.h"

namespace minispark::slurm {

// Starts a master here and a worker on each node of the Slurm allocation, and forks. The child gets
// the master's URL, and is to become the driver. The parent passes signals on to it, ends the
// cluster after it, and exits as it did; the parent returns only if there is no cluster to be had.
// Call it before any thread starts.
absl::StatusOr<std::string> ForkDriverWithCluster(const Config& config);

}  // namespace minispark::slurm
