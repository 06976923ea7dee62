#pragma once

#include <absl/status/status.h>

namespace minispark::slurm {

// What srun runs on each node: a worker as large as the allocation is there. See protocol.h.
absl::Status RunNode();

}  // namespace minispark::slurm
