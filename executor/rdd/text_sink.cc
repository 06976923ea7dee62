#include "executor/rdd/text_sink.h"

#include "common/status.h"
#include "common/storage/compression.h"

namespace minispark::internal {

PartFile::PartFile(TaskContext& task, const StagingSpec& spec)
    : task_(task), name_(absl::StrFormat("task-%d", task.info.id)) {
  FileSystem* file_system = ValueOrThrow(FileSystem::For(spec.folder));
  file_ =
      Compressing(spec.compression,
                  ValueOrThrow(file_system->Create(spec.folder + "/" + name_, spec.durability)));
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
  task_.result.Append(name_);
}

}  // namespace minispark::internal
