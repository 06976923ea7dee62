#include "executor/environment.h"

#include "common/rpc/address.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"
#include "common/unnamed_file.h"
#include "executor/memory/page_buffer.h"
#include "executor/task_context.h"
#include "proto/cluster.pb.h"

namespace minispark {
namespace {

// The rest of an executor's memory is for user code, buffers in flight and the pool of free pages.
constexpr double kBudgetFraction = 0.7;
constexpr double kPoolFraction = 0.15;

bool IsOnNetwork(const std::string& address) {
  const absl::StatusOr<rpc::Address> parsed = rpc::Address::Parse(address);
  return parsed.ok() && !parsed->IsLoopback();
}

}  // namespace

Environment::Environment(const proto::ExecutorGrant& grant, Config app_config,
                         DriverLink& driver_link, rpc::Client* rpc_client)
    : app(grant.app()),
      executor(grant.id()),
      slots(grant.cores()),
      config(std::move(app_config)),
      host(HostOf(grant.worker().address())),
      scratch_dir(AppScratchDir(grant.worker().work_dir(), app)),
      compress_shuffle(
          config.Flag(settings::kShuffleCompress, IsOnNetwork(grant.worker().address()))),
      read_local_shuffle(rpc_client == nullptr || config.Flag(settings::kReadHostLocalDisk)),
      max_result_bytes(config.Number(settings::kMaxResultSize)),
      driver(driver_link),
      client(rpc_client),
      budget(grant.memory() * kBudgetFraction, slots) {
  PageBuffer::SetPoolLimit(grant.memory() * kPoolFraction);
}

File Environment::CreateSpillFile() const { return ValueOrThrow(CreateUnnamedFile(scratch_dir)); }

std::string ResultTooLargeMessage(int64_t limit) {
  return absl::StrFormat(
      "The result is larger than %s, which is %s. Save it to files, take less, or raise the limit.",
      settings::kMaxResultSize.name, FormatBytes(limit));
}

std::string HostOf(const std::string& address) { return address.substr(0, address.rfind(':')); }

}  // namespace minispark
