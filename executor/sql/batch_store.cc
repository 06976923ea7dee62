#include "executor/sql/batch_store.h"

#include "common/columnar/builder.h"
#include "common/serialization/codec.h"

namespace minispark::sql {

void BatchStore::Add(const Batch& batch) {
  constexpr int64_t kBytesPerColumn = 256;
  const int64_t bytes = batch.Bytes() + kBytesPerColumn * std::ssize(batch.columns);
  if (reservation_.TryResize(reservation_.bytes() + bytes)) {
    // A copy, since the batch may hold on to far more than its own rows.
    BatchBuilder copy;
    copy.Append(batch);
    entries_.push_back({copy.Finish()});
    return;
  }
  if (!file_) file_.emplace(FrameWriter::ForSpill(task_));
  bytes_.Clear();
  internal::Write(bytes_, batch);
  entries_.push_back({.frame = file_->Append(bytes_.view(), batch.rows)});
}

Batch BatchStore::Get(size_t index) {
  const Entry& entry = entries_[index];
  if (entry.batch) return *entry.batch;
  frame_.Load(file_->FlushedFile(), entry.frame);
  return internal::Deserialize<Batch>(frame_.payload());
}

void BatchStore::Clear() {
  entries_.clear();
  file_.reset();
  reservation_.Resize(0);
}

}  // namespace minispark::sql
