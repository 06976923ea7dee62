// Where minispark keeps its own files.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>

#include "common/ids.h"

namespace minispark {

inline constexpr const char* kStateDirVariable = "MINISPARK_STATE_DIR";

// That variable, else "minispark" in the XDG state folder. It may not exist yet.
std::filesystem::path StateDir();

std::filesystem::path AppsDir();
// Holds an application's event log and text logs.
std::filesystem::path AppDir(AppId app);
std::filesystem::path EventLogPath(AppId app);
std::filesystem::path DriverLogPath(AppId app);
std::filesystem::path ExecutorLogPath(AppId app, int executor);
// What a driver that runs on a worker prints.
std::filesystem::path DriverOutputPath(AppId app, bool standard_error);

// The default parent of the scratch folders of workers and embedded applications.
std::filesystem::path DefaultWorkDir();
inline constexpr const char* kWorkDirPrefix = "scratch-";

// Inside one such scratch folder.
std::filesystem::path AppScratchDir(const std::filesystem::path& work_dir, AppId app);
std::filesystem::path ShippedFilesDir(const std::filesystem::path& app_scratch_dir);
std::filesystem::path ShuffleDir(const std::filesystem::path& app_scratch_dir, int stage);
std::filesystem::path MapOutputPath(const std::filesystem::path& shuffle_dir, int64_t task);
std::filesystem::path BroadcastDir(const std::filesystem::path& app_scratch_dir, int64_t blob);
std::filesystem::path BroadcastPiecePath(const std::filesystem::path& broadcast_dir,
                                         uint32_t piece);

// Holds the files of the cluster that `minispark cluster start` runs.
std::filesystem::path LocalClusterDir();
// Locked by that cluster's master, and holding its process id and URL.
std::filesystem::path LocalMasterFile();
// The master to use when none is named: MINISPARK_MASTER, else the local cluster if it runs.
std::optional<std::string> DefaultMasterUrl();
std::optional<std::string> LocalClusterUrl();

}  // namespace minispark
