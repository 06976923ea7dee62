#include "cluster_manager/file_service.h"

#include "common/file.h"
#include "common/log_file.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "proto/files.pb.h"

namespace minispark {
namespace {

absl::StatusOr<rpc::Reply> ReadShuffle(const std::filesystem::path& work_dir,
                                       const proto::ReadShuffleRequest& request) {
  uint64_t total = 0;
  for (const auto& range : request.ranges()) {
    if (range.length() > rpc::kMaxReadBytes - total) return absl::OutOfRangeError("read too long");
    total += range.length();
  }
  const auto dir = ShuffleDir(AppScratchDir(work_dir, request.app()), request.stage());
  rpc::Reply reply = rpc::Reply::Allocate(total);
  char* out = reply.mutable_data();
  File file;
  uint64_t open_task = 0;
  for (const auto& range : request.ranges()) {
    if (std::exchange(open_task, range.task()) != range.task() || !file.is_open()) {
      MS_ASSIGN_OR_RETURN(file, File::OpenForRead(MapOutputPath(dir, range.task())));
    }
    MS_RETURN_IF_ERROR(file.Read(range.offset(), out, range.length()));
    out += range.length();
  }
  return reply;
}

absl::StatusOr<rpc::Reply> ReadFrom(const std::string& path, uint64_t offset) {
  MS_ASSIGN_OR_RETURN(const File file, File::OpenForRead(path));
  rpc::Reply reply = rpc::Reply::Allocate(rpc::kMaxReadBytes);
  MS_ASSIGN_OR_RETURN(reply.size, file.ReadSome(offset, reply.mutable_data(), reply.size));
  return reply;
}

absl::StatusOr<rpc::Reply> ReadLog(const proto::ReadLogRequest& request) {
  const std::string path = ExecutorLogPath(request.app(), request.executor());
  MS_ASSIGN_OR_RETURN(const proto::LogPiece piece, ReadLogPiece(path, request.position()));
  return rpc::Reply::Of(piece.SerializeAsString());
}

}  // namespace

void ServeFiles(rpc::Server& server, const std::filesystem::path& work_dir) {
  server.Handle<proto::ReadShuffleRequest>(rpc::kReadShuffle, [work_dir](const auto& request) {
    return ReadShuffle(work_dir, request);
  });
  server.Handle<proto::ReadPieceRequest>(rpc::kReadPiece, [work_dir](const auto& request) {
    const auto dir = BroadcastDir(AppScratchDir(work_dir, request.app()), request.blob());
    return ReadFrom(BroadcastPiecePath(dir, request.piece()), 0);
  });
  server.Handle<proto::RemoveFilesRequest>(rpc::kRemoveFiles, [work_dir](const auto& request) {
    const auto dir = AppScratchDir(work_dir, request.app());
    if (request.has_shuffle()) RemoveTree(ShuffleDir(dir, request.shuffle()));
    if (request.has_broadcast()) RemoveTree(BroadcastDir(dir, request.broadcast()));
    return rpc::Reply::Of("");
  });
  server.Handle<proto::ReadOutputRequest>(rpc::kReadOutput, [](const auto& request) {
    return ReadFrom(DriverOutputPath(request.app(), request.standard_error()), request.offset());
  });
  server.Handle<proto::ReadLogRequest>(rpc::kReadLog, ReadLog);
}

}  // namespace minispark
