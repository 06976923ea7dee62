#include "driver/sql/delta/logged_parquet.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/delta/file_facts.h"
#include "driver/sql/files/pruning.h"

namespace minispark::sql::delta {
namespace {

class LoggedParquet : public FileFormat {
 public:
  LoggedParquet(std::string root, std::unordered_map<std::string, FilePtr> by_path)
      : root_(std::move(root)), by_path_(std::move(by_path)) {}

  Schema InferSchema(const ScanSpec& files, const std::shared_ptr<internal::Runtime>&,
                     internal::Where) const override {
    return files.stored;
  }

  void Probe(const FileInfo& file, const Options& options) const override {
    parquet_->Probe(file, options);
  }

  int64_t ModifiedAt(const FileInfo& file) const override {
    return by_path_.at(file.path)->time * 1000;
  }

  TableStatistics Measure(const ScanSpec& table) const override {
    constexpr size_t kSampledFiles = 32;
    ScanSpec sample{.options = table.options, .stored = table.stored};
    const size_t count = std::min(kSampledFiles, table.files.size());
    for (size_t i = 0; i < count; ++i) {
      sample.files.push_back(table.files[i == 0 ? 0 : i * (table.files.size() - 1) / (count - 1)]);
    }
    TableStatistics measured = MeasureSample(sample);
    const double factor = BytesIn(table) / BytesIn(sample);
    for (ColumnStatistics& column : measured.columns) {
      // Where values seldom repeat, other files hold others.
      if (column.distinct > measured.rows / 10) *column.distinct *= factor;
    }
    measured.rows *= factor;
    return measured;
  }

  std::vector<ScanUnit> UnitsOf(ScanSpec& scan, int64_t max_bytes) const override {
    FactReader facts(scan.options);
    std::erase_if(scan.files, [&](const ScanFile& file) {
      if (scan.filters.empty() && scan.key_filters.empty()) return false;
      facts.Load(*by_path_.at(file.info.path));
      std::map<int, ValueBounds> known;
      return !MayHaveMatches(scan, [&](int column) -> const ValueBounds& {
        const auto [bounds, is_new] = known.try_emplace(column);
        if (is_new && column < scan.stored.size()) {
          bounds->second = facts.BoundsOf(scan.stored[column]);
        }
        return bounds->second;
      });
    });
    try {
      return parquet_->UnitsOf(scan, max_bytes);
    } catch (const Error&) {
      FileList files;
      files.reserve(scan.files.size());
      for (const ScanFile& file : scan.files) files.push_back(by_path_.at(file.info.path));
      CheckFilesExist(root_, files);
      throw;
    }
  }

 private:
  // A query may well skip a file whose footer cannot be read, so the log then has to do.
  TableStatistics MeasureSample(const ScanSpec& sample) const try {
    return parquet_->Measure(sample);
  } catch (const Error&) {
    TableStatistics logged;
    FactReader facts(sample.options);
    for (const ScanFile& file : sample.files) {
      facts.Load(*by_path_.at(file.info.path));
      logged.rows += static_cast<double>(facts.Rows().value_or(file.info.size));
    }
    return logged;
  }

  static double BytesIn(const ScanSpec& table) {
    double bytes = 1;
    for (const ScanFile& file : table.files) bytes += static_cast<double>(file.info.size);
    return bytes;
  }

  const std::string root_;
  const std::unordered_map<std::string, FilePtr> by_path_;
  const std::unique_ptr<FileFormat> parquet_ = MakeParquetFormat();
};

}  // namespace

std::unique_ptr<FileFormat> MakeLoggedParquet(std::string root,
                                              std::unordered_map<std::string, FilePtr> by_path) {
  return std::make_unique<LoggedParquet>(std::move(root), std::move(by_path));
}

}  // namespace minispark::sql::delta
