// How a worker tells a job's binary what it is to be.
#pragma once

namespace minispark {

// Holds the path of a file with a serialized proto::LaunchExecutor.
inline constexpr const char* kExecutorLaunchVariable = "MINISPARK_EXECUTOR";

// Holds the id that the master has given to the application of a driver that runs on a worker.
inline constexpr const char* kAppIdVariable = "MINISPARK_APP";

}  // namespace minispark
