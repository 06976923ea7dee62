#include "executor/sql/formats/parquet/reader.h"

#include <parquet/metadata.h>

#include "common/storage/file_system.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/parquet/column_reader.h"
#include "executor/sql/formats/parquet/rebase.h"

namespace minispark::sql {
namespace {

class ParquetScan {
 public:
  ParquetScan(const ScanSpec& spec, const FileInfo& info, ScanPipeline& pipeline)
      : spec_(spec),
        path_(info.path),
        pipeline_(pipeline),
        footer_(ParquetFooter::Of(info)),
        rebaser_(*footer_, spec.options),
        file_(info),
        sources_(spec.stored.size()),
        readers_(spec.stored.size()) {
    for (const int column : spec.StoredColumnsUsed()) sources_[column] = Find(spec.stored[column]);
  }
  ~ParquetScan() { pipeline_.task().metrics.input_bytes += file_.bytes_read(); }

  // Has a remote file fetch the chunks that these row groups need.
  void Announce(uint64_t begin, uint64_t end) {
    if (!IsRemote(path_)) return;
    std::vector<ByteRange> ranges;
    for (uint64_t group = begin; group < end; ++group) {
      for (const std::optional<int>& source : sources_) {
        if (source) ranges.push_back(RangeOf(static_cast<int>(group), *source));
      }
    }
    file_.WillRead(ranges);
  }

  void ScanGroup(int index) {
    const ParquetRowGroup& group = footer_->groups.at(index);
    int64_t bytes = 0;
    for (size_t column = 0; column < sources_.size(); ++column) {
      readers_[column].reset();
      if (sources_[column]) bytes += group.chunks[*sources_[column]].uncompressed_bytes;
    }
    group_ = index;
    row_bytes_ = 1 + bytes / std::max<int64_t>(1, group.rows);
    pipeline_.Run(
        group.rows, row_bytes_,
        [this](int column, const RowSet& rows) { return Read(column, rows); }, group.rows_before);
  }

 private:
  // The leaves of a nested column follow each other.
  ByteRange RangeOf(int group, int source) const {
    const ParquetChunk& chunk = footer_->groups.at(group).chunks[source];
    const std::vector<int>& leaves = footer_->columns[source].leaves;
    int64_t offset = chunk.offset;
    if (offset == 0 && !leaves.empty()) {
      const auto first = footer_->metadata->RowGroup(group)->ColumnChunk(leaves[0]);
      const int64_t dictionary = first->has_dictionary_page() ? first->dictionary_page_offset() : 0;
      offset = dictionary > 0 ? dictionary : first->data_page_offset();
    }
    return {static_cast<uint64_t>(offset), static_cast<uint64_t>(chunk.stored_bytes)};
  }

  std::optional<int> Find(const Field& wanted) const {
    const std::optional<int> source = FindField(footer_->schema, wanted.name);
    if (!source) return source;
    const Type& type = footer_->schema[*source].type;
    const std::string& unsupported = footer_->columns[*source].unsupported;
    if (!unsupported.empty() || !CanConform(type, wanted.type)) {
      ThrowMismatch(path_, unsupported.empty() ? type.ToString() : unsupported, wanted,
                    "PARQUET_COLUMN_DATA_TYPE_MISMATCH");
    }
    return source;
  }

  std::unique_ptr<ColumnReader> Open(int source) {
    if (footer_->groups[group_].chunks[source].is_flat) {
      return ReadFlatColumn(file_, *footer_, group_, source);
    }
    const int64_t rows =
        std::clamp<int64_t>(kMaxBatchBytes / row_bytes_, 1, BatchRows(pipeline_.task()));
    return ReadColumnWithArrow(file_, *footer_, group_, source, static_cast<int>(rows));
  }

  Vector Read(int column, const RowSet& rows) {
    const Field& field = spec_.stored[column];
    if (!sources_[column]) return Vector::Nulls(field.type, rows.count);
    try {
      if (readers_[column] == nullptr) readers_[column] = Open(*sources_[column]);
      Vector values = rebaser_.Rebase(readers_[column]->Read(rows), *sources_[column]);
      if (values.type() == field.type) return values;
      return Conform(values, field.type);
    } catch (const DamagedData& error) {
      ThrowUnreadable(path_, "Its column `" + field.name + "` is damaged in row group " +
                                 std::to_string(group_) + ". " + error.what());
    }
  }

  const ScanSpec& spec_;
  const std::string& path_;
  ScanPipeline& pipeline_;
  const std::shared_ptr<const ParquetFooter> footer_;
  const Rebaser rebaser_;
  StoredFile file_;
  // By the table's columns: the file's column, and its reader once a row of it is needed.
  std::vector<std::optional<int>> sources_;
  std::vector<std::unique_ptr<ColumnReader>> readers_;
  int group_ = 0;
  int64_t row_bytes_ = 1;
};

}  // namespace

void ScanParquet(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline) {
  ParquetScan scan(spec, spec.files[piece.file].info, pipeline);
  for (uint64_t group = piece.begin; group < piece.end; ++group) {
    scan.Announce(group, std::min(group + 2, piece.end));
    scan.ScanGroup(static_cast<int>(group));
  }
}

}  // namespace minispark::sql
