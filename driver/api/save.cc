#include "driver/api/save.h"

#include "common/status.h"
#include "common/storage/compression.h"
#include "driver/runtime.h"
#include "executor/rdd/part_name.h"
#include "executor/rdd/text_sink.h"

namespace minispark::internal {

void SaveParts(ActionRun& action, const NodePtr& input, int kernel, const std::string& path,
               Compression compression, Durability durability) {
  if (input->runtime->config().Flag(settings::kSyncOutput)) durability = Durability::kSynced;
  const std::unique_ptr<StagedFolder> folder =
      ValueOrThrow(ValueOrThrow(FileSystem::For(path))->StageFolder(path));
  const std::vector<SharedBytes> staged =
      action.RunAll(input, kernel,
                    Serialize(StagingSpec{folder->staging_path(), compression,
                                          static_cast<uint32_t>(input->partitions), durability}));
  std::vector<StagedFolder::Rename> files;
  files.reserve(staged.size());
  for (const SharedBytes& name : staged) {
    files.push_back({std::string(name), PartName(files.size(), staged.size(), compression)});
  }
  ThrowIfError(folder->Publish(files, durability));
}

}  // namespace minispark::internal
