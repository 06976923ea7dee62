#include "executor/shuffle/output_copy.h"

#include <fcntl.h>

#include "common/logging.h"
#include "common/rpc/client.h"
#include "common/rpc/methods.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "executor/environment.h"
#include "proto/execution.pb.h"
#include "proto/files.pb.h"

namespace minispark {
namespace {

absl::Status Copy(const Environment& env, const proto::OutputCopy& copy,
                  const std::filesystem::path& path) {
  MS_RETURN_IF_ERROR(MakePrivateDirs(path.parent_path()));
  MS_ASSIGN_OR_RETURN(File file, File::Open(path, O_WRONLY | O_CREAT));
  proto::ReadShuffleRequest request;
  request.set_app(env.app);
  request.set_stage(copy.stage());
  proto::ReadShuffleRequest::Range& range = *request.add_ranges();
  range.set_task(copy.task());
  for (; range.offset() < copy.size(); range.set_offset(range.offset() + range.length())) {
    range.set_length(std::min<uint64_t>(copy.size() - range.offset(), rpc::kMaxReadBytes));
    MS_ASSIGN_OR_RETURN(const std::string piece,
                        env.client->Call(copy.source_address(), rpc::kReadShuffle, request));
    MS_RETURN_IF_ERROR(file.Write(piece));
  }
  return file.Close();
}

}  // namespace

bool CopyMapOutput(const Environment& env, const proto::OutputCopy& copy) {
  const auto path = MapOutputPath(ShuffleDir(env.scratch_dir, copy.stage()), copy.task());
  const absl::Status status = Copy(env, copy, path);
  if (status.ok()) return true;
  LogWarning("Cannot copy output of stage %d from the worker at %s: %s", copy.stage(),
             copy.source_address(), rpc::DescribeFailure(status));
  RemoveTree(path);
  return false;
}

}  // namespace minispark
