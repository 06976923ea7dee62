#include "executor/sql/formats/file_sink.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "common/columnar/keys.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "executor/sql/batch_size.h"
#include "executor/sql/batch_store.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/partition_path.h"

namespace minispark::sql {
namespace {

constexpr size_t kMostOpenFolders = 16;
constexpr int kBucketBits = 4;

class CountedOutput : public OutputFile {
 public:
  CountedOutput(std::unique_ptr<OutputFile> file, std::function<void(int64_t)> count)
      : file_(std::move(file)), count_(std::move(count)) {}

  absl::Status Write(std::string_view bytes) override {
    count_(std::ssize(bytes));
    return file_->Write(bytes);
  }
  absl::Status Close() override { return file_->Close(); }

 private:
  const std::unique_ptr<OutputFile> file_;
  const std::function<void(int64_t)> count_;
};

// The names sort as the tasks do, and each task's files.
std::string FinalName(const WriteSpec& spec, const TaskContext& task, size_t place) {
  const int digits = std::max<int>(5, std::to_string(spec.tasks).size());
  const std::string number =
      place < 1000 ? absl::StrFormat("%03d", place) : absl::StrFormat("999_%09d", place);
  const std::string attempt = spec.in_place ? absl::StrFormat("-%d", task.info.id) : "";
  return absl::StrFormat("part-%0*d-%s%s-c%s%s", digits, task.info.partition, spec.job, attempt,
                         number, ExtensionOf(spec));
}

// Writes one task's files for one folder, one after another.
class FolderWriter {
 public:
  FolderWriter(TaskContext& task, const WriteSpec& spec, std::string folder,
               std::vector<StagedFile>& files)
      : task_(task),
        spec_(spec),
        folder_(std::move(folder)),
        files_(files),
        most_rows_(spec.options.Number("maxRecordsPerFile", 0)) {}

  void Open() {
    place_ = files_.size();
    files_.push_back({"", folder_, FinalName(spec_, task_, place_)});
    files_.back().ranges.resize(
        std::min(spec_.measured_columns, std::ssize(spec_.StoredColumns())));
    auto file = std::make_unique<CountedOutput>(Create(), [this](int64_t bytes) {
      files_[place_].bytes += bytes;
      task_.metrics.output_bytes += bytes;
    });
    const int64_t sharers = spec_.partition_columns.empty() ? 1 : kMostOpenFolders / 2;
    const int64_t group_bytes =
        std::clamp<int64_t>(task_.memory.budget.task_share() / 4 / sharers, 1 << 20, 128 << 20);
    writer_ =
        spec_.format == Format::kParquet
            ? MakeParquetWriter(std::move(file), spec_.StoredSchema(), spec_.options, group_bytes)
        : spec_.format == Format::kOrc
            ? MakeOrcWriter(std::move(file), spec_.StoredSchema(), spec_.options, group_bytes)
            : MakeRecordWriter(spec_.format, std::move(file), spec_.StoredSchema(), spec_.options);
  }

  void Write(const Batch& batch) {
    const int64_t fitting = RowsThatFit(batch);
    for (int done = 0; done < batch.rows;) {
      if (writer_ == nullptr) Open();
      int64_t& rows = files_[place_].rows;
      const int count = static_cast<int>(std::min<int64_t>(
          {batch.rows - done, fitting, most_rows_ > 0 ? most_rows_ - rows : fitting}));
      const Batch part = batch.Slice(done, count);
      writer_->Write(part);
      std::vector<ColumnRange>& ranges = files_[place_].ranges;
      for (size_t column = 0; column < ranges.size(); ++column) {
        ranges[column].Add(part.columns[column]);
      }
      done += count;
      rows += count;
      if (rows == most_rows_) Close();
    }
    task_.metrics.output_rows += batch.rows;
  }

  void Close() {
    if (writer_ != nullptr) std::exchange(writer_, nullptr)->Close();
  }

 private:
  std::unique_ptr<OutputFile> Create() {
    const std::string& root = spec_.staging_folder;
    const std::string name = folder_ + files_[place_].final_name;
    FileSystem& file_system = *ValueOrThrow(FileSystem::For(root));
    if (spec_.in_place) {
      if (!IsRemote(root)) ThrowIfError(file_system.MakeFolder(root + "/" + folder_));
      // The commit that names it will survive a power failure.
      return ValueOrThrow(file_system.Create(root + "/" + name, Durability::kSynced));
    }
    const auto note = [this](std::string staged) { files_[place_].name = std::move(staged); };
    return ValueOrThrow(
        file_system.CreateStaged(root, {absl::StrFormat("task-%d-%d", task_.info.id, place_), name},
                                 note, Durability::kCached));
  }

  TaskContext& task_;
  const WriteSpec& spec_;
  const std::string folder_;
  std::vector<StagedFile>& files_;
  const int64_t most_rows_;
  std::unique_ptr<FormatWriter> writer_;
  size_t place_ = 0;
};

// Writes the rows of the first few folders as they come. It sets the others aside by their hash,
// and then does the same with each bucket, so a folder gets one file and few are open at a time.
class PartitionedWriter {
 public:
  PartitionedWriter(TaskContext& task, const WriteSpec& spec, std::vector<StagedFile>& files,
                    int depth)
      : task_(task),
        spec_(spec),
        files_(files),
        depth_(depth),
        stored_columns_(spec.StoredColumns()),
        format_(PartitionValueFormat(spec.options)) {}

  void Write(const Batch& batch) {
    const Vector keys = SortKeysOf(batch.Select(spec_.partition_columns).columns, {}, batch.rows);
    std::array<std::vector<uint32_t>, 1 << kBucketBits> deferred;
    for (int row = 0; row < batch.rows; ++row) {
      const Text& key = keys.At<Text>(row);
      const uint64_t hash = HashOf(key);
      Folder* folder = FindOrOpen(key, hash, batch, row);
      (folder != nullptr ? folder->rows
                         : deferred[(hash >> depth_ * kBucketBits) % deferred.size()])
          .push_back(row);
    }
    const Batch stored = batch.Select(stored_columns_);
    for (auto& [key, writer, rows] : folders_) {
      if (!rows.empty()) writer.Write(rows.size() == batch.rows ? stored : stored.Take(rows));
      rows.clear();
    }
    for (int bucket = 0; bucket < deferred.size(); ++bucket) {
      if (deferred[bucket].empty()) continue;
      buckets_.try_emplace(bucket, task_).first->second.Add(batch.Take(deferred[bucket]));
    }
  }

  void Finish() {
    for (Folder& folder : folders_) folder.writer.Close();
    for (auto& [bucket, store] : buckets_) {
      PartitionedWriter writer(task_, spec_, files_, depth_ + 1);
      BatchBuilder joined;
      for (size_t i = 0; i < store.size(); ++i) {
        task_.StopIfKilled();
        joined.Append(store.Get(i));
        const bool is_full = joined.rows() >= BatchRows(task_) || joined.bytes() >= kMaxBatchBytes;
        if (is_full || i + 1 == store.size()) writer.Write(joined.Finish());
      }
      store.Clear();
      writer.Finish();
    }
  }

 private:
  struct Folder {
    std::string key;
    FolderWriter writer;
    // Of the batch at hand.
    std::vector<uint32_t> rows;
  };

  // Null if too many are open.
  Folder* FindOrOpen(const Text& key, uint64_t hash, const Batch& batch, int row) {
    for (size_t i = 0; i < hashes_.size(); ++i) {
      if (hashes_[i] == hash && folders_[i].key == key.view()) return &folders_[i];
    }
    const bool has_bits_left = (depth_ + 1) * kBucketBits <= 64;
    if (folders_.size() >= kMostOpenFolders && has_bits_left) return nullptr;
    folders_.push_back({std::string(key.view()), {task_, spec_, FolderOf(batch, row), files_}});
    hashes_.push_back(hash);
    return &folders_.back();
  }

  std::string FolderOf(const Batch& batch, int row) const {
    std::string path;
    for (const int column : spec_.partition_columns) {
      PartitionFolder folder{spec_.schema[column].name};
      const Vector& values = batch.columns[column];
      if (!values.IsNull(row)) format_.Print(values, row, folder.value.emplace());
      path += FormatPartitionFolder(folder);
    }
    return path;
  }

  TaskContext& task_;
  const WriteSpec& spec_;
  std::vector<StagedFile>& files_;
  const int depth_;
  const std::vector<int> stored_columns_;
  const ValueFormat format_;
  // An open writer must not move.
  std::deque<Folder> folders_;
  std::vector<uint64_t> hashes_;
  std::map<int, BatchStore> buckets_;
};

}  // namespace

std::vector<int> WriteSpec::StoredColumns() const {
  std::vector<int> columns;
  for (int column = 0; column < schema.size(); ++column) {
    if (std::ranges::count(partition_columns, column) == 0) columns.push_back(column);
  }
  return columns;
}

Schema WriteSpec::StoredSchema() const {
  Schema stored;
  for (const int column : StoredColumns()) stored.push_back(schema[column]);
  return stored;
}

std::string ExtensionOf(const WriteSpec& spec) {
  if (spec.format == Format::kOrc) return OrcExtension(spec.options);
  return spec.format == Format::kParquet ? ParquetExtension(spec.options)
                                         : RecordExtension(spec.format, spec.options);
}

FileSink::FileSink(internal::KernelArgs& args)
    : TaskKernel(args), input_(args.Parent<BatchSource>()), spec_(args.Next<WriteSpec>()) {}

void FileSink::Run(TaskContext& task, int partition) const {
  std::vector<StagedFile> files;
  if (spec_.partition_columns.empty()) {
    FolderWriter writer(task, spec_, "", files);
    // Even a table without rows keeps its schema.
    if (partition == 0 && !spec_.in_place) writer.Open();
    Pull(input_, task, partition, [&](const Batch& batch) { writer.Write(batch); });
    writer.Close();
  } else {
    PartitionedWriter writer(task, spec_, files, 0);
    Pull(input_, task, partition, [&](const Batch& batch) { writer.Write(batch); });
    writer.Finish();
  }
  internal::Write(task.result, files);
}

}  // namespace minispark::sql
