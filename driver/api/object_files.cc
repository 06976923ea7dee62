#include "driver/api/object_files.h"

#include <set>

#include "common/status.h"
#include "common/storage/file_system.h"
#include "common/storage/parallel.h"
#include "driver/api/save.h"
#include "driver/runtime.h"

namespace minispark::internal {

NodeSpec ObjectFileSpec(const std::string& path, const ObjectReader& reader, const char* operation,
                        Where where) {
  TextSplit files;
  for (const FileInfo& file : ValueOrThrow(ListInputs(path))) {
    files.push_back({file.path, file.size, file.version});
  }
  std::vector<ObjectHeader> headers(files.size());
  ReadEach(path, files.size(), [&](size_t i) { headers[i] = ReadObjectFile(files[i]); });
  std::set<uint32_t> found;
  uint32_t parts = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    const ObjectHeader& header = headers[i];
    if (header.type != reader.type) {
      throw Error(absl::StrFormat("%s holds rows of type %s, not %s.", files[i].path, header.type,
                                  reader.type));
    }
    found.insert(header.part);
    parts = std::max(parts, header.parts);
  }
  if (files.empty()) throw Error(absl::StrFormat("%s holds no object file.", path));
  // A file or a glob names just what it names. A folder stands for all that was saved into it.
  if ((found.size() != parts || files.size() != parts) &&
      ValueOrThrow(FileSystem::For(path))->Inspect(path).value_or(FolderEntry()).is_folder) {
    throw Error(
        absl::StrFormat("%s holds %d files, but %d were saved.", path, files.size(), parts));
  }
  return {.operation = operation,
          .where = where,
          .partitions = static_cast<int>(files.size()),
          .kernel = reader.kernel,
          .payload = Serialize(files)};
}

std::string CheckpointPathFor(Runtime& runtime, const std::string& name) {
  const std::string dir = runtime.checkpoint_dir();
  if (dir.empty()) {
    throw Error("Checkpoints need a folder. Call SetCheckpointDir, or set spark.checkpoint.dir.");
  }
  if (name.empty() || name.starts_with('.') ||
      name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    throw Error(absl::StrFormat("'%s' cannot name a checkpoint: use a plain folder name.", name));
  }
  return dir + "/" + name;
}

void WriteCheckpoint(const NodePtr& node, const std::string& name, const ObjectReader& reader,
                     int save_kernel, Where where) {
  if (name.empty() && CheckpointPathOf(*node)) return;
  Runtime& runtime = *node->runtime;
  const std::string folder =
      name.empty() ? absl::StrFormat("%s-rdd-%d", FormatAppId(runtime.id()), node->id) : name;
  std::string path = CheckpointPathFor(runtime, folder);
  // One without a name lies in a folder that is never published. So it goes with the node or, if
  // the driver dies, with the next checkpoint in the same place.
  std::shared_ptr<StagedFolder> holder;
  if (name.empty()) {
    holder = ValueOrThrow(ValueOrThrow(FileSystem::For(path))->StageFolder(path));
    path = holder->staging_path() + "/" + folder;
  }
  ActionRun action(*node, "Checkpoint", where);
  SaveParts(action, node, save_kernel, path, Compression::kNone,
            name.empty() ? Durability::kCached : Durability::kSynced);

  NodeSpec source = ObjectFileSpec(path, reader, "Checkpoint", where);
  source.resource = std::move(holder);
  // The old ancestors go once the lock is released.
  const std::lock_guard lock(runtime.lineage_mutex());
  std::swap(node->parents, source.parents);
  std::swap(node->shuffles, source.shuffles);
  std::swap(node->resource, source.resource);
  node->operation = source.operation;
  node->where = where;
  node->kernel = source.kernel;
  node->payload = std::move(source.payload);
  node->reads = nullptr;
  node->checkpoint = path;
}

std::optional<std::string> CheckpointPathOf(const Node& node) {
  const std::lock_guard lock(node.runtime->lineage_mutex());
  return node.checkpoint.empty() ? std::nullopt : std::optional(node.checkpoint);
}

}  // namespace minispark::internal
