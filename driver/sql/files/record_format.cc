// The formats whose records are text: CSV, JSON, XML and plain lines.
#include <algorithm>
#include <mutex>

#include "common/sql_settings.h"
#include "driver/runtime.h"
#include "driver/sql/files/file_format.h"
#include "executor/sql/formats/binary_files.h"
#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/schema_inference.h"

namespace minispark::sql {
namespace {

constexpr int64_t kUnitBytes = 2 << 20;
constexpr int64_t kOpenCost = 16 << 10;
constexpr int64_t kCompressedByteCost = 4;
// Up to this size, inferring a schema is not worth a job.
constexpr int64_t kMostBytesForDriver = 8 << 20;

int64_t ContentBytes(const FileInfo& file) {
  return static_cast<int64_t>(file.size) * (IsCompressed(file) ? kCompressedByteCost : 1);
}

class RecordFormat : public FileFormat {
 public:
  Schema InferSchema(const ScanSpec& files, const std::shared_ptr<internal::Runtime>& runtime,
                     internal::Where where) const override {
    int64_t bytes = 0;
    for (const ScanFile& file : files.files) bytes += ContentBytes(file.info);
    const bool reads_all = files.format != Format::kCsv || files.options.Flag("inferSchema");
    Schema schema;
    if (!reads_all || bytes <= kMostBytesForDriver) {
      for (uint64_t i = 0; i < files.files.size(); ++i) {
        InferFrom(files, {i, 0, files.files[i].info.size}, schema);
      }
      return FinishInference(files, schema);
    }
    ScanSpec scan = files;
    const int64_t max_bytes = runtime->config().Number(settings::kSqlMaxPartitionBytes);
    scan.splits = DealUnits(UnitsOf(scan, max_bytes), runtime->default_parallelism(), max_bytes);
    const auto node = std::make_shared<internal::Node>(
        runtime, internal::NodeSpec{.where = where,
                                    .partitions = static_cast<int>(scan.splits.size()),
                                    .kernel = internal::kKernelId<SchemaSource>,
                                    .payload = internal::Serialize(scan)});
    internal::ActionRun action(*node, "InferSchema", where);
    for (const SharedBytes& part : action.RunAll(node, internal::kKernelId<CollectSchema>)) {
      MergeInferred(files, internal::Deserialize<Schema>(part), schema);
    }
    return FinishInference(files, schema);
  }

  void Probe(const FileInfo& file, const Options& options) const override {
    if (options.Flag(kBinaryFormat)) return;
    const TextInput start(file, options, 0, file.size);
  }

  TableStatistics Measure(const ScanSpec& table) const override {
    TableStatistics statistics;
    if (HoldsBinaryFiles(table)) return {static_cast<double>(table.files.size())};
    if (table.files.empty()) return statistics;
    const double line_bytes = AverageLineBytes(table.files[0].info);
    for (const ScanFile& file : table.files) {
      statistics.rows += std::max(1.0, static_cast<double>(ContentBytes(file.info)) / line_bytes);
    }
    return statistics;
  }

  std::vector<ScanUnit> UnitsOf(ScanSpec& scan, int64_t max_bytes) const override {
    const int64_t unit_bytes = std::min(max_bytes, kUnitBytes);
    const std::lock_guard lock(mutex_);
    std::vector<ScanUnit> units;
    for (uint64_t index = 0; index < scan.files.size(); ++index) {
      const FileInfo& file = scan.files[index].info;
      if (file.size <= unit_bytes || IsCompressed(file) || HoldsBinaryFiles(scan)) {
        units.push_back({{index, 0, file.size}, kOpenCost + ContentBytes(file)});
        continue;
      }
      std::vector<uint64_t>& ends = unit_ends_[{file.path, unit_bytes}];
      const auto cut = [&] { ends = CutAtRecords(scan, file, unit_bytes); };
      if (ends.empty() && !ReadUnlessIgnored(file, scan.options, cut)) ends = {file.size};
      uint64_t begin = 0;
      for (const uint64_t end : ends) {
        units.push_back({{index, begin, end}, static_cast<int64_t>(end - begin)});
        begin = end;
      }
    }
    return units;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::string, int64_t>, std::vector<uint64_t>> unit_ends_;
};

}  // namespace

std::unique_ptr<FileFormat> MakeRecordFormat() { return std::make_unique<RecordFormat>(); }

}  // namespace minispark::sql
