#include "executor/executor_main.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "common/executor_launch.h"
#include "common/host.h"
#include "common/log_file.h"
#include "common/logging.h"
#include "common/rpc/blob_reader.h"
#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/shipping.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/storage/plugin_loader.h"
#include "common/units.h"
#include "executor/crash_report.h"
#include "executor/executor.h"
#include "executor/print_capture.h"
#include "executor/shipped_files.h"

namespace minispark {
namespace {

class RemoteDriver : public DriverLink {
 public:
  RemoteDriver(rpc::Client& client, std::string address)
      : client_(client), address_(std::move(address)) {}

  absl::StatusOr<proto::BlockLocations> LocateBlocks(
      const proto::LocateBlocksRequest& request) override {
    return client_.CallFor<proto::BlockLocations>(address_, rpc::kLocateBlocks, request);
  }

  absl::StatusOr<proto::PieceSource> LocatePiece(
      const proto::LocatePieceRequest& request) override {
    return client_.CallFor<proto::PieceSource>(address_, rpc::kLocatePiece, request);
  }

  absl::StatusOr<std::string> ReadBlob(uint64_t blob, uint64_t offset, uint64_t length) override {
    std::string bytes;
    bytes.reserve(length);
    MS_RETURN_IF_ERROR(rpc::ReadBlob(client_, address_, blob, offset, length, [&](auto piece) {
      bytes += piece;
      return absl::OkStatus();
    }));
    return bytes;
  }

 private:
  rpc::Client& client_;
  const std::string address_;
};

// Ends this process and whatever its tasks started: the worker made it a group's leader.
void KillGroup(int /*signal*/) { kill(0, SIGKILL); }

// The driver's stream is the backstop, should the worker have died before this call.
void DieWithWorker() {
  std::signal(SIGHUP, KillGroup);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
}

// For what is written straight to standard output or error.
void WatchLogSize(rpc::EventLoop& loop) {
  RotateLogIfFull();
  loop.After(absl::Milliseconds(200), [&loop] { WatchLogSize(loop); });
}

[[noreturn]] void Serve(const std::string& launch_path) {
  proto::LaunchExecutor launch;
  if (!launch.ParseFromString(ValueOrThrow(ReadFile(launch_path)))) {
    throw Error(launch_path + " is damaged.");
  }
  const proto::ExecutorGrant& grant = launch.grant();
  const Config config = ValueOrThrow(SettingsOf(launch.app()));
  ConfigureStorage(config);
  // The worker has pointed standard output and error at the same file.
  StartLogging(ValueOrThrow(LogFile::Open(ExecutorLogPath(grant.app(), grant.id()), config,
                                          /*takes_output=*/true)),
               /*keep_console=*/false);
  PrintCapture::Install(PrintCapture::Process::kExecutor);
  rpc::Client client(ValueOrThrow(rpc::Credentials::Load()),
                     config.Duration(settings::kNetworkTimeout));
  RemoteDriver driver(client, launch.app().driver_address());
  Environment env(grant, config, driver, &client);
  std::vector<std::filesystem::path> files;
  for (const auto& file : launch.app().files()) {
    files.push_back(ShippedFilesDir(env.scratch_dir) / file.name());
  }
  SetShippedFiles(std::move(files));
  LogInfo("Executor %d is process %d, with %s and %s", grant.id(), getpid(),
          Plural(grant.cores(), "core"), FormatBytes(grant.memory()));

  rpc::EventLoop loop;
  const std::shared_ptr<rpc::Stream> stream = ValueOrThrow(
      client.OpenStream(loop, ValueOrThrow(rpc::Address::Parse(launch.app().driver_address())),
                        rpc::kConnectExecutor));
  Executor executor(env, loop, [&](proto::ExecutorReport& report, std::string_view results) {
    stream->Send(report, results);
  });
  loop.Post([&] {
    WatchLogSize(loop);
    stream->Start<proto::ExecutorCommand>(
        [&](proto::ExecutorCommand& command, std::string_view) { executor.Handle(command); },
        [](const absl::Status& why) {
          LogInfo("Leaving, because the driver is gone: %s", rpc::DescribeFailure(why));
          KillGroup(0);
        });
    proto::ExecutorReport report;
    report.mutable_hello()->set_app(grant.app());
    report.mutable_hello()->set_id(grant.id());
    report.mutable_hello()->set_kernels(internal::KernelCount());
    stream->Send(report);
  });
  while (true) pause();
}

}  // namespace

void BecomeExecutorIfAsked() {
  const std::optional<std::string> launch_path = GetEnv(kExecutorLaunchVariable);
  if (!launch_path) return;
  unsetenv(kExecutorLaunchVariable);
  DieWithWorker();
  ReportCrashes(/*on_terminal=*/false);
  std::fflush(stdout);
  try {
    Serve(*launch_path);
  } catch (const std::exception& error) {
    Log(LogLevel::kError, error.what());
  }
  _exit(1);
}

}  // namespace minispark
