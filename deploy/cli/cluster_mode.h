#pragma once

#include <string>
#include <vector>

#include "common/config.h"

namespace minispark::cli {

// `minispark submit --deploy-mode cluster`: hands the job to the master, passes on what its driver
// prints, and exits with its code. Returns on failure, or if told not to wait.
absl::Status SubmitToCluster(const Config& config, const std::vector<std::string>& command);

}  // namespace minispark::cli
