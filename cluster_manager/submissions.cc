#include "cluster_manager/submissions.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "common/file.h"
#include "common/logging.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"

namespace minispark {
namespace {

namespace fs = std::filesystem;
using Attempt = proto::Submission::Attempt;

constexpr const char* kRecordName = "submission-v1";
constexpr absl::Duration kFirstRestartDelay = absl::Milliseconds(250);
constexpr absl::Duration kLongestRestartDelay = absl::Seconds(30);
// After that, files that no submission has followed are removed.
constexpr absl::Duration kUploadPatience = absl::Hours(1);
// Long enough for the submitter to learn the outcome, also from the next master.
constexpr absl::Duration kEndedLifetime = absl::Minutes(10);
constexpr int kKilledCode = 128 + SIGTERM;

AppId IdOf(const proto::Submission& submission) { return submission.launch().app().id(); }

// Null between attempts.
Attempt* RunningAttempt(proto::Submission& submission) {
  if (submission.attempts().empty() || submission.attempts().rbegin()->has_exit()) return nullptr;
  return &*submission.mutable_attempts()->rbegin();
}

proto::ProcessExit ExitOf(const std::string& reason, int code) {
  proto::ProcessExit exit;
  exit.set_reason(reason);
  exit.set_code(code);
  return exit;
}

proto::MasterToWorker EndDriverMessage(AppId app) {
  proto::MasterToWorker message;
  message.set_end_driver(app);
  return message;
}

// The binary, and then the shipped files.
std::vector<proto::ShippedFile*> FilesOf(proto::Submission& submission) {
  proto::AppDescription& app = *submission.mutable_launch()->mutable_app();
  std::vector<proto::ShippedFile*> files = {app.mutable_binary()};
  for (proto::ShippedFile& file : *app.mutable_files()) files.push_back(&file);
  return files;
}

}  // namespace

fs::path SubmissionsDir(int port) { return StateDir() / "submissions" / std::to_string(port); }

void Submissions::Load() {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(dir_, ignored)) {
    const absl::StatusOr<std::string> record = ReadFile(entry.path() / kRecordName);
    proto::Submission stored;
    if (!record.ok() || !stored.ParseFromString(*record) || DirOf(IdOf(stored)) != entry.path()) {
      RemoveTree(entry.path());
      continue;
    }
    proto::Submission& submission = all_[IdOf(stored)] = stored;
    if (submission.ended()) {
      End(submission);
    } else if (const Attempt* attempt = RunningAttempt(submission)) {
      AwaitWorker(attempt->worker().id());
    } else {
      RestartLater(submission);
    }
  }
}

void Submissions::ForgetAll() {
  all_.clear();
  RemoveTree(dir_);
}

absl::Status Submissions::Put(const proto::FilePiece& piece) {
  const AppId id = piece.submission();
  if (all_.contains(id)) return absl::AlreadyExistsError(FormatAppId(id) + " is submitted already");
  MS_RETURN_IF_ERROR(MakePrivateDirs(DirOf(id) / "files"));
  MS_ASSIGN_OR_RETURN(File file, File::Open(DirOf(id) / "files" / std::to_string(piece.file()),
                                            O_WRONLY | O_CREAT));
  MS_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  if (piece.offset() > size)
    return absl::OutOfRangeError("an earlier piece of the file is missing");
  if (piece.offset() == 0) {
    loop_.After(kUploadPatience, [this, id] {
      if (!all_.contains(id)) RemoveTree(DirOf(id));
    });
  }
  lseek(file.fd(), static_cast<off_t>(piece.offset()), SEEK_SET);
  MS_RETURN_IF_ERROR(file.Write(piece.content()));
  return file.Close();
}

absl::Status Submissions::Add(proto::Submission submission) {
  const AppId id = IdOf(submission);
  if (all_.contains(id)) return absl::OkStatus();
  if (std::ranges::all_of(workers_.all,
                          [](auto& entry) { return entry.second.hello.draining(); })) {
    RemoveTree(DirOf(id));
    return absl::FailedPreconditionError("the cluster has no workers");
  }
  for (proto::ShippedFile* file : FilesOf(submission)) file->set_blob(RandomId());
  submission.clear_attempts();
  MS_RETURN_IF_ERROR(Store(submission));
  StartAttempt(all_[id] = std::move(submission));
  return absl::OkStatus();
}

absl::StatusOr<proto::Submission> Submissions::Get(AppId id) const {
  if (const auto found = all_.find(id); found != all_.end()) return found->second;
  return absl::NotFoundError("it does not know " + FormatAppId(id) +
                             ", as after a stop of the cluster");
}

absl::StatusOr<rpc::Reply> Submissions::Read(const proto::ReadBlobRequest& request) const {
  if (request.length() > rpc::kMaxReadBytes) return absl::OutOfRangeError("read too long");
  for (const auto& [id, submission] : all_) {
    const proto::AppDescription& app = submission.launch().app();
    for (int place = 0; place <= app.files_size(); ++place) {
      if ((place == 0 ? app.binary() : app.files(place - 1)).blob() != request.blob()) continue;
      MS_ASSIGN_OR_RETURN(const File file,
                          File::OpenForRead(DirOf(id) / "files" / std::to_string(place)));
      rpc::Reply reply = rpc::Reply::Allocate(request.length());
      MS_RETURN_IF_ERROR(file.Read(request.offset(), reply.mutable_data(), reply.size));
      return reply;
    }
  }
  return absl::NotFoundError("there is no such file");
}

void Submissions::OnWorkerHello(const proto::WorkerHello& hello) {
  const uint64_t worker = hello.location().id();
  for (auto& [id, submission] : all_) {
    const Attempt* attempt = RunningAttempt(submission);
    if (attempt != nullptr && attempt->worker().id() == worker &&
        std::ranges::count(hello.drivers(), attempt->app(), &proto::HostedDriver::app) == 0) {
      // The launch never arrived.
      submission.mutable_attempts()->RemoveLast();
      StartAttempt(submission);
    }
  }
  for (const proto::HostedDriver& driver : hello.drivers()) OnDriverExit(worker, driver);
}

void Submissions::AwaitWorker(uint64_t worker) {
  loop_.After(kWorkerReturnPatience, [this, worker] {
    if (workers_.all.contains(worker)) return;
    for (auto& [id, submission] : all_) {
      const Attempt* attempt = RunningAttempt(submission);
      if (attempt == nullptr || attempt->worker().id() != worker) continue;
      EndAttempt(submission,
                 ExitOf("was lost with its worker at " + attempt->worker().address(), 1));
    }
  });
}

// Also ends a driver that still runs though it was given up for lost.
void Submissions::OnDriverExit(uint64_t worker, const proto::HostedDriver& driver) {
  proto::Submission* submission = FindByAttempt(driver.app());
  const Attempt* attempt = submission == nullptr ? nullptr : RunningAttempt(*submission);
  if (attempt == nullptr || attempt->app() != driver.app()) {
    workers_.Send(worker, EndDriverMessage(driver.app()));
  } else if (driver.has_exit()) {
    EndAttempt(*submission, driver.exit());
  }
}

std::optional<AppId> Submissions::MarkKilled(AppId id) {
  proto::Submission* submission = FindByAttempt(id);
  if (submission == nullptr || submission->ended()) return std::nullopt;
  submission->set_killed(true);
  Store(*submission).IgnoreError();
  return submission->attempts().empty() ? id : submission->attempts().rbegin()->app();
}

void Submissions::CutOff(AppId id) {
  proto::Submission* submission = FindByAttempt(id);
  if (submission == nullptr || submission->ended()) return;
  if (RunningAttempt(*submission) == nullptr) return End(*submission);
  EndAttempt(*submission, ExitOf("was killed", kKilledCode));
}

proto::Submission* Submissions::FindByAttempt(AppId id) {
  for (auto& [first, submission] : all_) {
    if (first == id || std::ranges::count(submission.attempts(), id, &Attempt::app) > 0) {
      return &submission;
    }
  }
  return nullptr;
}

// A driver mostly waits, so it is granted no core. It goes to the worker that has the fewest.
void Submissions::StartAttempt(proto::Submission& submission) {
  if (submission.killed()) return End(submission);
  std::map<uint64_t, int> drivers_on;
  for (auto& [id, other] : all_) {
    if (const Attempt* attempt = RunningAttempt(other)) ++drivers_on[attempt->worker().id()];
  }
  const proto::WorkerLocation* best = nullptr;
  for (const auto& [id, worker] : workers_.all) {
    if (worker.hello.draining()) continue;
    if (best == nullptr || drivers_on[id] < drivers_on[best->id()]) best = &worker.hello.location();
  }
  if (best == nullptr) return RestartLater(submission);

  const AppId app = submission.attempts().empty() ? IdOf(submission) : NewAppId();
  Attempt& attempt = *submission.add_attempts();
  attempt.set_app(app);
  *attempt.mutable_worker() = *best;
  if (const absl::Status stored = Store(submission); !stored.ok()) {
    return EndAttempt(submission, ExitOf("could not be started: " + MessageOf(stored), 1));
  }
  LogInfo("The driver of %s goes to worker %s", FormatAppId(app), best->address());
  proto::MasterToWorker message;
  *message.mutable_launch_driver() = submission.launch();
  message.mutable_launch_driver()->mutable_app()->set_id(app);
  workers_.Send(best->id(), message);
}

void Submissions::EndAttempt(proto::Submission& submission, const proto::ProcessExit& exit) {
  Attempt& attempt = *RunningAttempt(submission);
  *attempt.mutable_exit() = exit;
  LogInfo("The driver of %s %s", FormatAppId(attempt.app()), exit.reason());
  if (exit.code() == 0 || submission.killed() ||
      submission.attempts_size() > submission.max_restarts()) {
    End(submission);
  } else {
    Store(submission).IgnoreError();
    RestartLater(submission);
  }
  workers_.Send(attempt.worker().id(), EndDriverMessage(attempt.app()));
}

void Submissions::End(proto::Submission& submission) {
  const AppId id = IdOf(submission);
  submission.set_ended(true);
  Store(submission).IgnoreError();
  RemoveTree(DirOf(id) / "files");
  loop_.After(kEndedLifetime, [this, id] {
    all_.erase(id);
    RemoveTree(DirOf(id));
  });
}

void Submissions::RestartLater(const proto::Submission& submission) {
  const int doublings = std::clamp(submission.attempts_size() - 1, 0, 10);
  loop_.After(std::min(kFirstRestartDelay * (1 << doublings), kLongestRestartDelay),
              [this, id = IdOf(submission)] {
                if (all_.contains(id) && !all_[id].ended()) StartAttempt(all_[id]);
              });
}

absl::Status Submissions::Store(const proto::Submission& submission) const {
  return WriteFileAtomically(DirOf(IdOf(submission)) / kRecordName, submission.SerializeAsString());
}

}  // namespace minispark
