#include "executor/rdd/text_sink.h"

#include "common/status.h"
#include "common/storage/compression.h"
#include "executor/rdd/part_name.h"

namespace minispark::internal {

PartFile::PartFile(TaskContext& task, const StagingSpec& spec)
    : task_(task), name_(absl::StrFormat("task-%d", task.info.id)) {
  FileSystem* file_system = ValueOrThrow(FileSystem::For(spec.folder));
  const StagedFolder::Rename names{name_,
                                   PartName(task.info.partition, spec.parts, spec.compression)};
  const auto report = [&task](const std::string& staged_name) { task.result.Append(staged_name); };
  file_ = Compressing(spec.compression, ValueOrThrow(file_system->CreateStaged(
                                            spec.folder, names, report, spec.durability)));
}

PartFile::~PartFile() = default;

void PartFile::Write(size_t size) {
  ThrowIfError(file_->Write(buffer_.view().substr(0, size)));
  task_.metrics.output_bytes += size;
  const std::string_view rest = buffer_.view().substr(size);
  if (!rest.empty()) std::memmove(buffer_.data(), rest.data(), rest.size());
  buffer_.Truncate(rest.size());
}

void PartFile::Commit() {
  Write(buffer_.size());
  ThrowIfError(file_->Close());
}

}  // namespace minispark::internal
