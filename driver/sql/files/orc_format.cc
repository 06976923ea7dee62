#include <map>
#include <mutex>

#include "driver/sql/files/file_format.h"
#include "executor/sql/formats/orc/reader.h"

namespace minispark::sql {
namespace {

class OrcFormat : public FileFormat {
 public:
  Schema InferSchema(const ScanSpec& files, const std::shared_ptr<internal::Runtime>&,
                     internal::Where) const override {
    Schema schema;
    for (const ScanFile& file : files.files) {
      schema = MergeFields(std::move(schema), FooterOf(file.info).schema, file.info.path);
      if (!schema.empty() && !files.options.Flag("mergeSchema")) break;
    }
    return schema;
  }

  void Probe(const FileInfo& file, const Options&) const override { FooterOf(file); }

  TableStatistics Measure(const ScanSpec& table) const override {
    TableStatistics statistics;
    for (const ScanFile& file : table.files) {
      for (const OrcFooter::Stripe& stripe : FooterOf(file.info).stripes) {
        statistics.rows += static_cast<double>(stripe.rows);
      }
    }
    return statistics;
  }

  std::vector<ScanUnit> UnitsOf(ScanSpec& scan, int64_t) const override {
    std::vector<ScanUnit> units;
    for (uint64_t index = 0; index < scan.files.size(); ++index) {
      const auto& stripes = FooterOf(scan.files[index].info).stripes;
      for (uint64_t i = 0; i < stripes.size(); ++i) {
        units.push_back({{index, i, i + 1}, stripes[i].rows + stripes[i].bytes});
      }
    }
    return units;
  }

 private:
  const OrcFooter& FooterOf(const FileInfo& file) const {
    const std::lock_guard lock(mutex_);
    const auto known = footers_.find(file.path);
    if (known != footers_.end()) return known->second;
    return footers_.emplace(file.path, OrcFooter::Read(file)).first->second;
  }

  mutable std::mutex mutex_;
  mutable std::map<std::string, OrcFooter> footers_;
};

}  // namespace

std::unique_ptr<FileFormat> MakeOrcFormat() { return std::make_unique<OrcFormat>(); }

}  // namespace minispark::sql
