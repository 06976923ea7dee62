#include "deploy/cli/cluster_mode.h"

#include <absl/time/clock.h>
#include <unistd.h>

#include <csignal>

#include "common/rpc/client.h"
#include "common/rpc/daemon_call.h"
#include "common/rpc/methods.h"
#include "common/shipping.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "proto/cluster.pb.h"
#include "proto/files.pb.h"

namespace minispark::cli {
namespace {

constexpr size_t kPieceBytes = 1 << 20;
constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

absl::Status Upload(const std::string& master, const File& file, proto::FilePiece piece) {
  for (size_t count = kPieceBytes; count == kPieceBytes; piece.set_offset(piece.offset() + count)) {
    std::string& content = *piece.mutable_content();
    content.resize(kPieceBytes);
    MS_ASSIGN_OR_RETURN(count, file.ReadSome(piece.offset(), content.data(), content.size()));
    content.resize(count);
    MS_RETURN_IF_ERROR(rpc::CallMaster(master, rpc::kPutFile, piece).status());
  }
  return absl::OkStatus();
}

absl::StatusOr<AppId> HandOver(const std::string& master, const Config& config,
                               const std::vector<std::string>& command) {
  if (access(command.front().c_str(), X_OK) != 0) return ErrnoError("run the job", command.front());
  proto::Submission submission;
  if (config.Flag(settings::kSupervise)) {
    submission.set_max_restarts(config.Number(settings::kMaxRestarts));
  }
  std::error_code ignored;
  submission.mutable_launch()->set_working_dir(std::filesystem::current_path(ignored));
  proto::AppDescription& app = *submission.mutable_launch()->mutable_app();
  app.set_id(NewAppId());
  app.mutable_argv()->Add(command.begin(), command.end());
  proto::FilePiece first;
  first.set_submission(app.id());
  const auto upload = [&](File file) -> absl::StatusOr<uint64_t> {
    MS_RETURN_IF_ERROR(Upload(master, file, first));
    first.set_file(first.file() + 1);
    return 0;
  };
  MS_RETURN_IF_ERROR(DescribeJob(command.front(), config, upload, app));
  MS_RETURN_IF_ERROR(rpc::CallMaster(master, rpc::kSubmit, submission).status());
  return app.id();
}

// Passes on the output of a submission's attempts, one after another.
class Follower {
 public:
  // `patience` is for when the master is away and no driver is known to run.
  Follower(rpc::Credentials credentials, std::string master, AppId id, absl::Duration patience)
      : client_(std::move(credentials), absl::Seconds(5)),
        master_(std::move(master)),
        patience_(patience) {
    ref_.set_id(id);
  }

  // Gives the last attempt's exit code.
  absl::StatusOr<int> Follow() {
    for (;; absl::SleepFor(kPollInterval)) {
      MS_RETURN_IF_ERROR(Poll());
      while (attempt_ < known_.attempts_size() && PassOn(known_.attempts(attempt_))) ++attempt_;
      if (!known_.ended()) continue;
      if (known_.killed()) return 128 + SIGTERM;
      return known_.attempts().rbegin()->exit().code();
    }
  }

 private:
  // While the master is away, the driver's worker tells how the job goes on.
  absl::Status Poll() {
    for (absl::Time deadline = absl::Now() + patience_;; absl::SleepFor(kPollInterval)) {
      const auto submission =
          client_.CallFor<proto::Submission>(master_, rpc::kGetSubmission, ref_);
      if (submission.ok()) {
        known_ = *submission;
        return absl::OkStatus();
      }
      const std::optional<proto::HostedDriver> driver = AskWorker();
      if (driver && !driver->has_exit()) {
        deadline = absl::Now() + patience_;
        CopyOutput().IgnoreError();
      } else if (driver &&
                 (driver->exit().code() == 0 || known_.attempts_size() > known_.max_restarts())) {
        *known_.mutable_attempts()->rbegin()->mutable_exit() = driver->exit();
        known_.set_ended(true);
        return absl::OkStatus();
      } else if (absl::IsNotFound(submission.status()) || absl::Now() > deadline) {
        return absl::UnavailableError(absl::StrFormat("Lost the master at %s: %s.", master_,
                                                      rpc::DescribeFailure(submission.status())));
      }
    }
  }

  std::optional<proto::HostedDriver> AskWorker() {
    proto::AppRef app;
    app.set_id(app_);
    const auto driver = client_.CallFor<proto::HostedDriver>(worker_, rpc::kGetDriver, app);
    return driver.ok() ? std::optional(*driver) : std::nullopt;
  }

  // True if the attempt has ended.
  bool PassOn(const proto::Submission::Attempt& attempt) {
    if (app_ != attempt.app() || worker_ != attempt.worker().address()) {
      app_ = attempt.app();
      offsets_ = {};
      worker_ = attempt.worker().address();
      absl::FPrintF(stderr, "minispark: the driver of %s runs on the worker at %s.\n",
                    FormatAppId(app_), worker_);
    }
    const absl::Status copied = CopyOutput();
    if (!attempt.has_exit()) return false;
    if (!copied.ok() && !absl::IsNotFound(copied)) {
      absl::FPrintF(stderr, "minispark: some of its output may be missing: %s.\n",
                    rpc::DescribeFailure(copied));
    }
    if (attempt.exit().code() != 0) {
      absl::FPrintF(stderr, "minispark: the driver of %s %s.\n", FormatAppId(app_),
                    attempt.exit().reason());
    }
    return true;
  }

  absl::Status CopyOutput() {
    proto::ReadOutputRequest request;
    request.set_app(app_);
    for (const bool errors : {false, true}) {
      request.set_standard_error(errors);
      for (size_t count = 1; count > 0; offsets_[errors] += count) {
        request.set_offset(offsets_[errors]);
        MS_ASSIGN_OR_RETURN(const std::string text,
                            client_.Call(worker_, rpc::kReadOutput, request));
        count = text.size();
        std::fwrite(text.data(), 1, count, errors ? stderr : stdout);
      }
      std::fflush(stdout);
    }
    return absl::OkStatus();
  }

  rpc::Client client_;
  const std::string master_;
  const absl::Duration patience_;
  proto::AppRef ref_;
  proto::Submission known_;
  int attempt_ = 0;
  AppId app_ = 0;
  std::string worker_;
  // In its standard output and error.
  std::array<uint64_t, 2> offsets_ = {};
};

}  // namespace

absl::Status SubmitToCluster(const Config& config, const std::vector<std::string>& command) {
  std::string master = config.Text(settings::kMaster);
  if (master.empty()) master = DefaultMasterUrl().value_or("");
  if (master.find("://") == std::string::npos) {
    return absl::FailedPreconditionError(
        "--deploy-mode cluster needs a cluster. Start one, or name its master with --master.");
  }
  MS_ASSIGN_OR_RETURN(const AppId id, HandOver(master, config, command));
  if (!config.Flag(settings::kWaitAppCompletion)) {
    absl::PrintF("%s\n", FormatAppId(id));
    return absl::OkStatus();
  }
  MS_ASSIGN_OR_RETURN(rpc::Credentials credentials, rpc::Credentials::Load());
  MS_ASSIGN_OR_RETURN(const rpc::Address address, rpc::Address::FromMasterUrl(master));
  MS_ASSIGN_OR_RETURN(const int code, Follower(std::move(credentials), address.ToString(), id,
                                               config.Duration(settings::kExecutorWait))
                                          .Follow());
  MS_RETURN_IF_ERROR(FlushStandardOutput());
  _exit(code);
}

}  // namespace minispark::cli
