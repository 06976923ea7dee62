// `minispark cluster status`.

#include "common/status.h"

#include "common/rpc/daemon_call.h"
#include "common/state_dir.h"
#include "deploy/cli/commands.h"
#include "deploy/cli/table.h"
#include "proto/cluster.pb.h"

namespace minispark::cli {
namespace {

constexpr auto kBytes = Field::Unit::kBytes;

Record Describe(const proto::WorkerHello& hello) {
  int64_t free_cores = hello.cores();
  int64_t free_memory = hello.memory();
  std::vector<Record> executors;
  for (const auto& executor : hello.executors()) {
    const proto::ExecutorGrant& grant = executor.grant();
    free_cores -= grant.cores();
    free_memory -= grant.memory();
    executors.push_back({{"app", nullptr, FormatAppId(grant.app())},
                         {"id", nullptr, grant.id()},
                         {"pid", nullptr, executor.pid()},
                         {"cores", nullptr, grant.cores()},
                         {"memory", nullptr, grant.memory()}});
  }
  return {{"id", nullptr, absl::StrFormat("%016x", hello.location().id())},
          {"address", "WORKER", hello.location().address()},
          {"state", "STATE", hello.draining() ? "draining" : "alive"},
          {"pid", "PID", hello.pid()},
          {"cores", "CORES", hello.cores()},
          {"free_cores", "FREE", free_cores},
          {"memory", "MEMORY", hello.memory(), kBytes},
          {"free_memory", "FREE", free_memory, kBytes},
          {"executors", "EXECUTORS", executors}};
}

}  // namespace

absl::StatusOr<Record> DescribeCluster(const std::string& master) {
  const std::optional<std::string> url = master.empty() ? DefaultMasterUrl() : master;
  if (!url) {
    return absl::NotFoundError(
        "No cluster is running, or its master has died. Use 'minispark cluster start'.");
  }
  MS_ASSIGN_OR_RETURN(const proto::ClusterStatus status, rpc::StatusOfCluster(*url));

  std::vector<Record> workers;
  for (const auto& worker : status.workers()) workers.push_back(Describe(worker));
  std::vector<Record> apps;
  for (const auto& app : status.apps()) {
    apps.push_back({{"id", "APP", FormatAppId(app.id())},
                    {"state", "STATE", app.executors() > 0 ? "running" : "queued"},
                    {"executors", "EXECUTORS", app.executors()},
                    {"name", "NAME", app.name()}});
  }
  return Record{{"master", nullptr, *url},
                {"master_pid", nullptr, status.master_pid()},
                {"workers", nullptr, workers},
                {"apps", nullptr, apps}};
}

absl::Status ShowStatus(const std::string& master, bool json) {
  MS_ASSIGN_OR_RETURN(const Record status, DescribeCluster(master));
  if (json) {
    PrintJson(status);
    return absl::OkStatus();
  }
  absl::PrintF("Master %s, process %d\n\n", ValueOf<std::string>(status, "master"),
               ValueOf<int64_t>(status, "master_pid"));
  PrintTable(ValueOf<std::vector<Record>>(status, "workers"), "No workers.");
  absl::PrintF("\n");
  PrintTable(ValueOf<std::vector<Record>>(status, "apps"), "No application is running.");
  return absl::OkStatus();
}

}  // namespace minispark::cli
