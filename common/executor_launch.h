// How a worker tells a job's binary to be an executor.
#pragma once

namespace minispark {

// Holds the path of a file with a serialized proto::LaunchExecutor.
inline constexpr const char* kExecutorLaunchVariable = "MINISPARK_EXECUTOR";

}  // namespace minispark
