// The core's settings. docs/settings.md is generated from these and the other `*_settings.h`.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace minispark {

struct Setting {
  enum class Kind { kText, kBool, kCount, kBytes, kMebibytes, kDuration };

  std::string_view name;
  Kind kind;
  // Empty where the default depends on the job or the machine, as `help` then says.
  std::string_view fallback;
  std::string_view help;
  // The least number of items, bytes or milliseconds.
  int64_t minimum = 1;
};

namespace settings {

using enum Setting::Kind;

inline constexpr Setting kMaster{
    "spark.master", kText, "",
    "`local`, `local[N]`, `local[*]`, `minispark://HOST:PORT` or `slurm`. By default "
    "`MINISPARK_MASTER`, else the local cluster if one runs, else `local[*]`."};
inline constexpr Setting kAppName{"spark.app.name", kText, "",
                                  "The application's name. By default its binary's."};
inline constexpr Setting kFiles{
    "spark.files", kText, "",
    "Files to copy to every worker, separated by commas. Tasks find them with `FilePath(name)`."};
inline constexpr Setting kDeployMode{
    "spark.submit.deployMode", kText, "client",
    "Where `submit` runs the driver: `client` here, `cluster` on a worker."};
inline constexpr Setting kSupervise{"spark.driver.supervise", kBool, "false",
                                    "In cluster mode, start a driver again that fails or is lost."};
inline constexpr Setting kMaxRestarts{"spark.minispark.maxRestarts", kCount, "10",
                                      "How often a supervised driver is started again."};
inline constexpr Setting kWaitAppCompletion{
    "spark.standalone.submit.waitAppCompletion", kBool, "true",
    "In cluster mode, whether `submit` passes on the job's output and exit code. With `false` it "
    "prints the application's id and returns."};
inline constexpr Setting kDriverHost{
    "spark.driver.host", kText, "",
    "The address at which executors reach the driver. By default the one that leads to the "
    "master."};
inline constexpr Setting kMaxResultSize{
    "spark.driver.maxResultSize", kBytes, "1g",
    "The most that one action may bring to the driver. 0 lifts the limit.", 0};
inline constexpr Setting kMaxBroadcastSize{"spark.minispark.maxBroadcastSize", kBytes, "8g",
                                           "The most that one broadcast may hold, serialized."};
inline constexpr Setting kExecutorInstances{
    "spark.executor.instances", kCount, "",
    "How many executors to ask for. By default as many as fit."};
inline constexpr Setting kExecutorCores{
    "spark.executor.cores", kCount, "",
    "Tasks that one executor runs at a time. By default all of a worker's free cores."};
inline constexpr Setting kExecutorMemory{
    "spark.executor.memory", kMebibytes, "",
    "Memory of one executor. By default the share of its worker's memory that matches its cores; "
    "embedded, half of the machine's.",
    16 << 20};
inline constexpr Setting kMemoryOverhead{
    "spark.executor.memoryOverhead", kMebibytes, "",
    "How far past its memory an executor may go before its worker kills it. By default a tenth of "
    "that memory, and at least 384m.",
    0};
inline constexpr Setting kDynamicAllocation{
    "spark.dynamicAllocation.enabled", kBool, "false",
    "Give idle executors back to the cluster, and ask for more while tasks wait."};
inline constexpr Setting kMinExecutors{"spark.dynamicAllocation.minExecutors", kCount, "0",
                                       "Executors that are never given back.", 0};
inline constexpr Setting kMaxExecutors{"spark.dynamicAllocation.maxExecutors", kCount, "",
                                       "The most to ask for. By default as many as fit."};
inline constexpr Setting kInitialExecutors{"spark.dynamicAllocation.initialExecutors", kCount, "",
                                           "How many to start with. By default the most."};
inline constexpr Setting kBacklogTimeout{
    "spark.dynamicAllocation.schedulerBacklogTimeout", kDuration, "1s",
    "How long tasks wait before more executors are asked for.", 0};
inline constexpr Setting kIdleTimeout{"spark.dynamicAllocation.executorIdleTimeout", kDuration,
                                      "60s",
                                      "How long an executor idles before it is given back. One "
                                      "that holds persisted partitions stays.",
                                      0};
inline constexpr Setting kDefaultParallelism{
    "spark.default.parallelism", kCount, "",
    "Partitions of `Parallelize` and of shuffles that name no number. By default the number of "
    "cores for the first, and the input's partitions for the second."};
inline constexpr Setting kMaxPartitionBytes{"spark.files.maxPartitionBytes", kBytes, "256m",
                                            "The most text that one task reads."};
inline constexpr Setting kMaxFailures{
    "spark.task.maxFailures", kCount, "4",
    "Failed attempts of one partition after which the job fails."};
inline constexpr Setting kMaxStageAttempts{
    "spark.stage.maxConsecutiveAttempts", kCount, "4",
    "Times that one map output may prove unreadable before the job fails."};
inline constexpr Setting kExcludeOnFailure{
    "spark.excludeOnFailure.enabled", kBool, "true",
    "Replace an executor, and avoid a worker, on which tasks keep failing that succeed elsewhere."};
inline constexpr Setting kExcludeTimeout{"spark.excludeOnFailure.timeout", kDuration, "1h",
                                         "How long such a worker is avoided."};
inline constexpr Setting kKillTimeout{
    "spark.task.reaper.killTimeout", kDuration, "3s",
    "How long a cancelled task may run on before its executor is killed."};
inline constexpr Setting kSpeculation{
    "spark.speculation", kBool, "false",
    "Once 90% of a stage is done, also run each task that has taken three times their median on "
    "another executor. The first to finish counts."};
inline constexpr Setting kLocalityWait{
    "spark.locality.wait", kDuration, "3s",
    "How long a free slot waits before it takes a task that is better off on another executor.", 0};
inline constexpr Setting kNetworkTimeout{
    "spark.network.timeout", kDuration, "30s",
    "Silence after which a peer counts as lost, and the deadline of one fetch.", 100};
inline constexpr Setting kExecutorWait{
    "spark.minispark.executorWait", kDuration, "15s",
    "How long an application without executors waits for a worker, or for its master."};
inline constexpr Setting kReadHostLocalDisk{
    "spark.shuffle.readHostLocalDisk", kBool, "true",
    "Read shuffle files of the same host directly. `false` sends every read over gRPC."};
inline constexpr Setting kShuffleCompress{
    "spark.shuffle.compress", kBool, "",
    "Compress shuffle frames with LZ4 where that shrinks them. By default only on a cluster that "
    "spans hosts."};
inline constexpr Setting kLogFileBytes{
    "spark.executor.logs.rolling.maxSize", kBytes, "32m",
    "The size at which the log of an executor, or of the driver, goes on in a new file.", 1 << 10};
inline constexpr Setting kLogFiles{"spark.executor.logs.rolling.maxRetainedFiles", kCount, "3",
                                   "How many of a log's newest files are kept, besides its first."};
inline constexpr Setting kEventFileBytes{"spark.eventLog.rolling.maxFileSize", kBytes, "16m",
                                         "The size at which the event log goes on in a new file. "
                                         "Past five files, the oldest events are dropped.",
                                         1 << 20};
inline constexpr Setting kHistoryMaxAge{
    "spark.history.fs.cleaner.maxAge", kDuration, "30d",
    "How long this application's events and logs are kept after its end. 0 keeps them for good.",
    0};
inline constexpr Setting kShowProgress{
    "spark.ui.showConsoleProgress", kBool, "true",
    "Show a progress bar for stages that last, if standard error is a terminal."};
inline constexpr Setting kCheckpointDir{
    "spark.checkpoint.dir", kText, "",
    "The folder for checkpoints, unless the job calls `SetCheckpointDir`."};
inline constexpr Setting kSyncOutput{
    "spark.minispark.syncOutput", kBool, "false",
    "Sync saved files to disk before their folder appears, so that a power failure cannot damage "
    "them. Named checkpoints always are."};
inline constexpr Setting kLocalDir{
    "spark.local.dir", kText, "",
    "Where an embedded application keeps shuffle and spill files. By default `work` in the state "
    "folder. Workers use their own `--work-dir`."};

inline constexpr std::array kAll = {
    &kMaster,
    &kAppName,
    &kFiles,
    &kDeployMode,
    &kSupervise,
    &kMaxRestarts,
    &kWaitAppCompletion,
    &kDriverHost,
    &kMaxResultSize,
    &kMaxBroadcastSize,
    &kExecutorInstances,
    &kExecutorCores,
    &kExecutorMemory,
    &kMemoryOverhead,
    &kDynamicAllocation,
    &kMinExecutors,
    &kMaxExecutors,
    &kInitialExecutors,
    &kBacklogTimeout,
    &kIdleTimeout,
    &kDefaultParallelism,
    &kMaxPartitionBytes,
    &kMaxFailures,
    &kMaxStageAttempts,
    &kExcludeOnFailure,
    &kExcludeTimeout,
    &kKillTimeout,
    &kNetworkTimeout,
    &kExecutorWait,
    &kReadHostLocalDisk,
    &kShuffleCompress,
    &kLogFileBytes,
    &kLogFiles,
    &kEventFileBytes,
    &kHistoryMaxAge,
    &kShowProgress,
    &kLocalDir,
    &kCheckpointDir,
    &kSyncOutput,
    &kLocalityWait,
    &kSpeculation,
};

}  // namespace settings
}  // namespace minispark
