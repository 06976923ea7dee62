// Describes a job to the cluster, for a driver or for `minispark submit`.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <functional>
#include <vector>

#include "common/config.h"
#include "common/file.h"

namespace minispark {

namespace proto {
class AppDescription;
}

// The absolute paths of spark.files.
absl::StatusOr<std::vector<std::filesystem::path>> FilesToShip(const Config& config);

// Fills in the binary, the files and the settings. `offer` gets each file, the binary first, and
// gives the number by which workers ask for it.
absl::Status DescribeJob(const std::string& binary, const Config& config,
                         const std::function<absl::StatusOr<uint64_t>(File)>& offer,
                         proto::AppDescription& description);

// The settings that `DescribeJob` filled in.
absl::StatusOr<Config> SettingsOf(const proto::AppDescription& description);

}  // namespace minispark
