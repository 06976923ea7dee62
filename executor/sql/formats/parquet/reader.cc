#include "executor/sql/formats/parquet/reader.h"

#include "common/storage/file_system.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/parquet/column_reader.h"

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

  void Scan(int64_t begin, int64_t end) {
    const std::vector<ParquetRowGroup>& groups = footer_->groups;
    const auto ends_before = [&](const ParquetRowGroup& group) {
      return group.rows_before + group.rows <= begin;
    };
    const auto starts_within = [&](const ParquetRowGroup& group) {
      return group.rows_before < end;
    };
    const auto last = std::ranges::partition_point(groups, starts_within);
    for (auto group = std::ranges::partition_point(groups, ends_before); group < last; ++group) {
      if (IsRemote(path_)) Announce({group, std::min<size_t>(2, last - group)});
      group_ = static_cast<int>(group - groups.begin());
      ScanGroup(*group, std::max<int64_t>(0, begin - group->rows_before),
                std::min(group->rows, end - group->rows_before));
    }
  }

 private:
  // Has a remote file fetch the chunks that these row groups need.
  void Announce(std::span<const ParquetRowGroup> groups) {
    std::vector<ByteRange> ranges;
    for (const ParquetRowGroup& group : groups) {
      for (const ParquetColumn* source : sources_) {
        if (source == nullptr) continue;
        for (const ParquetChunk& chunk : group.ChunksOf(*source)) {
          ranges.push_back(
              {static_cast<uint64_t>(chunk.offset), static_cast<uint64_t>(chunk.stored_bytes)});
        }
      }
    }
    file_.WillRead(ranges);
  }

  double RowBytes(const ParquetRowGroup& group) const {
    double bytes = 0;
    for (const ParquetColumn* source : sources_) {
      if (source == nullptr) continue;
      for (const ParquetChunk& chunk : group.ChunksOf(*source)) {
        // However well the items of lists are encoded, each takes an element of a vector.
        const auto items = static_cast<double>(std::max<int64_t>(0, chunk.entries - group.rows));
        bytes += std::max(static_cast<double>(chunk.uncompressed_bytes), items * sizeof(int64_t));
      }
    }
    return 1 + bytes / static_cast<double>(std::max<int64_t>(1, group.rows));
  }

  void ScanGroup(const ParquetRowGroup& group, int64_t begin, int64_t end) {
    for (std::unique_ptr<ColumnReader>& reader : readers_) reader.reset();
    const auto read = [&](int column, RowSet rows) {
      rows.first += begin;
      return Read(column, rows);
    };
    pipeline_.Run(end - begin,
                  static_cast<int64_t>(std::min<double>(RowBytes(group), kMaxBatchBytes)), read,
                  group.rows_before + begin);
  }

  const ParquetColumn* Find(const Field& wanted) const {
    const ParquetColumn* source = footer_->Find(wanted.name);
    if (source != nullptr &&
        (!source->unsupported.empty() || !CanConform(source->type, wanted.type))) {
      ThrowMismatch(path_,
                    source->unsupported.empty() ? source->type.ToString() : source->unsupported,
                    wanted, "PARQUET_COLUMN_DATA_TYPE_MISMATCH");
    }
    return source;
  }

  Vector Read(int column, const RowSet& rows) {
    const Field& field = spec_.stored[column];
    if (sources_[column] == nullptr) return Vector::Nulls(field.type, rows.count);
    try {
      std::unique_ptr<ColumnReader>& reader = readers_[column];
      if (reader == nullptr) {
        reader =
            ColumnReader::Open({file_, *footer_, rebaser_, group_}, *sources_[column], field.type);
      }
      return Conform(reader->Read(rows, /*levels=*/nullptr), field.type);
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
  std::vector<const ParquetColumn*> sources_;
  std::vector<std::unique_ptr<ColumnReader>> readers_;
  int group_ = 0;
};

}  // namespace

void ScanParquet(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline) {
  ParquetScan(spec, spec.files[piece.file].info, pipeline)
      .Scan(static_cast<int64_t>(piece.begin), static_cast<int64_t>(piece.end));
}

}  // namespace minispark::sql
