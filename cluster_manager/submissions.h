#pragma once

#include <filesystem>
#include <map>

#include "cluster_manager/worker_roster.h"
#include "common/ids.h"
#include "common/rpc/server.h"
#include "proto/files.pb.h"

namespace minispark {

// By port, which a master keeps over a restart and shares with no other.
std::filesystem::path SubmissionsDir(int port);

// The jobs whose drivers run on workers. The master keeps their files, starts each on a worker, and
// starts a supervised one again as a new application. Every change goes to disk first, so the next
// master carries on.
class Submissions {
 public:
  Submissions(rpc::EventLoop& loop, const WorkerRoster& workers, std::filesystem::path dir)
      : loop_(loop), workers_(workers), dir_(std::move(dir)) {}

  // Takes over those of an earlier master.
  void Load();
  void ForgetAll();

  absl::Status Put(const proto::FilePiece& piece);
  // After its files.
  absl::Status Add(proto::Submission submission);
  absl::StatusOr<proto::Submission> Get(AppId id) const;
  absl::StatusOr<rpc::Reply> Read(const proto::ReadBlobRequest& request) const;

  // Call these two after the roster has changed.
  void OnWorkerHello(const proto::WorkerHello& hello);
  // Its drivers count as lost unless it is back soon.
  void AwaitWorker(uint64_t worker);
  void OnDriverExit(uint64_t worker, const proto::HostedDriver& driver);

  // Both take the id of any attempt. The first rules out a restart, and gives the latest attempt.
  std::optional<AppId> MarkKilled(AppId id);
  void CutOff(AppId id);

 private:
  proto::Submission* FindByAttempt(AppId id);
  void StartAttempt(proto::Submission& submission);
  void EndAttempt(proto::Submission& submission, const proto::ProcessExit& exit);
  void End(proto::Submission& submission);
  void RestartLater(const proto::Submission& submission);
  absl::Status Store(const proto::Submission& submission) const;
  std::filesystem::path DirOf(AppId id) const { return dir_ / FormatAppId(id); }

  rpc::EventLoop& loop_;
  const WorkerRoster& workers_;
  const std::filesystem::path dir_;
  // With the latest that have ended.
  std::map<AppId, proto::Submission> all_;
};

}  // namespace minispark
