#include <algorithm>
#include <cmath>

#include "common/columnar/sql_error.h"
#include "common/storage/file_system.h"
#include "common/storage/parallel.h"
#include "driver/sql/files/file_format.h"
#include "driver/sql/files/pruning.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/parquet/page_stream.h"
#include "executor/sql/formats/parquet/rebase.h"

namespace minispark::sql {
namespace {

// The footer of a file, seen as the table's columns.
class ParquetFile {
 public:
  ParquetFile(const FileInfo& info, const ScanSpec& table)
      : footer_(ParquetFooter::Of(info)), rebaser_(*footer_, table.options) {
    for (const Field& field : table.stored) {
      const ParquetColumn* source = sources_.emplace_back(footer_->Find(field.name));
      const Type& stored = source != nullptr ? source->type : field.type;
      has_bounds_.push_back(stored == field.type ||
                            (stored.is_integral() && field.type.is_integral()));
    }
  }

  const std::vector<ParquetRowGroup>& groups() const { return footer_->groups; }
  // None if the file lacks the column.
  std::span<const ParquetChunk> ChunksOf(const ParquetRowGroup& group, int column) const {
    if (sources_[column] == nullptr) return {};
    return group.ChunksOf(*sources_[column]);
  }
  bool IsLeaf(int column) const {
    return sources_[column] != nullptr && sources_[column]->leaves == 1 &&
           !sources_[column]->type.is_nested();
  }
  const ValueBounds& BoundsOf(const ParquetRowGroup& group, int column) const {
    static const ValueBounds kUnknown;
    static const ValueBounds kAllNull{.may_have_values = false};
    if (column >= sources_.size() || !has_bounds_[column]) return kUnknown;
    if (sources_[column] == nullptr) return kAllNull;
    if (!IsLeaf(column)) return kUnknown;
    const ValueBounds& bounds = ChunksOf(group, column)[0].bounds;
    return rebaser_.Keeps(bounds, sources_[column]->type) ? bounds : kUnknown;
  }

 private:
  std::shared_ptr<const ParquetFooter> footer_;
  Rebaser rebaser_;
  std::vector<const ParquetColumn*> sources_;
  std::vector<bool> has_bounds_;
};

// What the headers of a chunk's first pages tell.
struct DictionarySample {
  double entries = 0;
  double bytes = 0;
  // The rows from which the entries came.
  double rows = 0;
};

DictionarySample SampleDictionary(StoredFile& file, const ParquetChunk& chunk, int64_t rows) try {
  constexpr int kMostPages = 64;
  // Writers give a dictionary up at about four times this size.
  constexpr int kSmallBytes = 256 << 10;
  PageStream pages(file, chunk);
  const PageHeader first = pages.Next().header;
  if (first.kind != PageHeader::kDictionary) return {};
  DictionarySample sample{1.0 * first.values, 1.0 * first.uncompressed_bytes};
  if (first.uncompressed_bytes < kSmallBytes) sample.rows = static_cast<double>(rows);
  for (int page = 0; sample.rows < rows; ++page) {
    const PageHeader header = pages.Next().header;
    if (!header.has_codes()) break;
    sample.rows = page < kMostPages ? sample.rows + header.values : rows;
  }
  return sample;
} catch (const DamagedData&) {
  // A scan that needs the column will report it.
  return {};
}

// How many equally likely values there are, if `draws` of them gave `seen` different ones.
double ValuesBehind(double seen, double draws, double at_most) {
  double low = seen;
  double high = at_most;
  while (high > low * 1.001) {
    const double values = std::sqrt(low * high);
    (-values * std::expm1(-draws / values) < seen ? low : high) = values;
  }
  return std::min(std::round(low), at_most);
}

// How many integers lie from one to the other.
std::optional<double> SpanOf(const Value& least, const Value& most, const Type& type) {
  if (type.layout() > Layout::kInt128 || least.is_null() || most.is_null()) return std::nullopt;
  return std::max(1.0,
                  static_cast<double>(most.integer()) - static_cast<double>(least.integer()) + 1);
}

double EstimateDistinct(const DictionarySample& sample, const ValueBounds& of_sample,
                        const ColumnStatistics& column, const Type& type, double rows) {
  if (sample.rows >= rows) return sample.entries;
  const std::optional<double> span = SpanOf(column.least, column.most, type);
  const std::optional<double> sampled_span = SpanOf(of_sample.least, of_sample.most, type);
  // In a sorted column, other row groups hold other values.
  if (span && sampled_span && *sampled_span < *span * 0.6) {
    return std::min(*span, sample.entries * rows / sample.rows);
  }
  return ValuesBehind(sample.entries, sample.rows, std::min(rows, span.value_or(rows)));
}

ColumnStatistics MeasureColumn(const std::vector<ParquetFile>& files, int column, const Type& type,
                               double rows) {
  ColumnStatistics measured;
  bool is_bounded = true;
  double bytes = 0;
  for (const ParquetFile& file : files) {
    for (const ParquetRowGroup& group : file.groups()) {
      for (const ParquetChunk& chunk : file.ChunksOf(group, column)) {
        bytes += chunk.uncompressed_bytes;
      }
      const ValueBounds& bounds = file.BoundsOf(group, column);
      if (!bounds.may_have_values) continue;
      is_bounded = is_bounded && !bounds.least.is_null() && !bounds.most.is_null();
      if (!is_bounded) continue;
      if (measured.least.is_null() || CompareValues(bounds.least, measured.least, type) < 0) {
        measured.least = bounds.least;
      }
      if (measured.most.is_null() || CompareValues(bounds.most, measured.most, type) > 0) {
        measured.most = bounds.most;
      }
    }
  }
  if (!is_bounded) measured = {};
  measured.bytes_per_row = static_cast<double>(WidthOf(type.layout()));
  if (type.layout() >= Layout::kText && rows > 0) measured.bytes_per_row += bytes / rows;
  return measured;
}

void AddSamples(const ScanSpec& table, const std::vector<ParquetFile>& files,
                TableStatistics& statistics) {
  const size_t largest = std::ranges::max_element(
                             table.files, {}, [](const ScanFile& file) { return file.info.size; }) -
                         table.files.begin();
  const ParquetFile& file = files[largest];
  if (file.groups().empty()) return;
  const ParquetRowGroup& group =
      *std::ranges::max_element(file.groups(), {}, &ParquetRowGroup::rows);
  const FileInfo& info = table.files[largest].info;
  std::vector<DictionarySample> samples(table.stored.size());
  ReadEach(info.path, samples.size(), [&](size_t column) {
    if (!file.IsLeaf(static_cast<int>(column))) return;
    StoredFile stored(info);
    samples[column] =
        SampleDictionary(stored, file.ChunksOf(group, static_cast<int>(column))[0], group.rows);
  });
  for (int column = 0; column < table.stored.size(); ++column) {
    const DictionarySample& sample = samples[column];
    if (sample.entries == 0 || sample.rows == 0) continue;
    const Type& type = table.stored[column].type;
    ColumnStatistics& measured = statistics.columns[column];
    measured.distinct =
        EstimateDistinct(sample, file.BoundsOf(group, column), measured, type, statistics.rows);
    if (type.layout() != Layout::kText) continue;
    const double length = sample.bytes / sample.entries - sizeof(uint32_t);
    measured.bytes_per_row = sizeof(Text) + (length > Text::kInlineBytes ? length : 0);
  }
}

// Fills the cache of footers, many at a time. Whoever needs one that fails will report it.
void FetchRemoteFooters(const std::vector<ScanFile>& files) {
  if (files.size() < 2 || !IsRemote(files[0].info.path)) return;
  RequestInParallel(files.size(), [&](size_t i) {
    try {
      ParquetFooter::Of(files[i].info);
      return absl::OkStatus();
    } catch (const Error& error) {
      return absl::UnknownError(error.what());
    }
  }).IgnoreError();
}

class ParquetFormat : public FileFormat {
 public:
  Schema InferSchema(const ScanSpec& files, const std::shared_ptr<internal::Runtime>&,
                     internal::Where) const override {
    if (files.options.Flag("mergeSchema")) FetchRemoteFooters(files.files);
    Schema schema;
    for (const ScanFile& file : files.files) {
      const std::shared_ptr<const ParquetFooter> footer = ParquetFooter::Of(file.info);
      for (size_t i = 0; i < footer->columns.size(); ++i) {
        if (footer->columns[i].unsupported.empty()) continue;
        throw SqlError("PARQUET_TYPE_ILLEGAL",
                       "The column `" + footer->schema[i].name + "` of " + file.info.path +
                           " has the type " + footer->columns[i].unsupported +
                           ", which minispark does not support. Give a schema without it.");
      }
      Schema own = footer->declared;
      // A file of Spark's tells its strings from its binaries.
      if (files.options.Flag("binaryAsString") && !footer->has_legacy_datetimes.has_value()) {
        own = ConvertLeaves(Type::Struct(own), [](const Type& leaf) {
                return leaf.is(TypeId::kBinary) ? TypeId::kString : leaf;
              }).children();
      }
      if (!files.options.Flag("mergeSchema")) return own;
      schema = MergeFields(std::move(schema), own, file.info.path);
    }
    return schema;
  }

  void Probe(const FileInfo& file, const Options&) const override { ParquetFooter::Of(file); }

  TableStatistics Measure(const ScanSpec& table) const override {
    FetchRemoteFooters(table.files);
    TableStatistics statistics;
    std::vector<ParquetFile> files;
    for (const ScanFile& file : table.files) {
      for (const ParquetRowGroup& group : files.emplace_back(file.info, table).groups()) {
        statistics.rows += static_cast<double>(group.rows);
      }
    }
    for (int column = 0; column < table.stored.size(); ++column) {
      statistics.columns.push_back(
          MeasureColumn(files, column, table.stored[column].type, statistics.rows));
    }
    if (!files.empty()) AddSamples(table, files, statistics);
    return statistics;
  }

  std::vector<ScanUnit> UnitsOf(ScanSpec& scan, int64_t) const override {
    FetchRemoteFooters(scan.files);
    const std::vector<int> used = scan.StoredColumnsUsed();
    std::vector<bool> has_nulls(scan.stored.size());
    std::vector<ScanUnit> units;
    for (uint64_t index = 0; index < scan.files.size(); ++index) {
      const ParquetFile file(scan.files[index].info, scan);
      // Tasks that shared a row group of a remote file would each fetch all of it.
      const bool is_divisible = !IsRemote(scan.files[index].info.path);
      for (const ParquetRowGroup& group : file.groups()) {
        const auto bounds_of = [&](int column) -> auto& { return file.BoundsOf(group, column); };
        if (group.rows == 0 || !MayHaveMatches(scan, bounds_of)) continue;
        const uint64_t first = group.rows_before;
        ScanUnit& unit = units.emplace_back(
            ScanUnit{{index, first, first + group.rows}, group.rows, is_divisible});
        for (const int column : used) {
          for (const ParquetChunk& chunk : file.ChunksOf(group, column)) {
            unit.cost += chunk.stored_bytes;
          }
          if (bounds_of(column).may_have_nulls) has_nulls[column] = true;
        }
      }
    }
    std::erase_if(scan.filters, [&](const ExprPtr& filter) {
      if (!filter->IsCall("isnotnull") || filter->args[0]->kind != Expr::Kind::kColumn)
        return false;
      return filter->args[0]->id < has_nulls.size() && !has_nulls[filter->args[0]->id];
    });
    return units;
  }
};

}  // namespace

std::unique_ptr<FileFormat> MakeParquetFormat() { return std::make_unique<ParquetFormat>(); }

}  // namespace minispark::sql
