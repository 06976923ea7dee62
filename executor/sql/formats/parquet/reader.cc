#include "executor/sql/formats/parquet/reader.h"

#include "common/storage/file_system.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/parquet/slab_reader.h"

namespace minispark::sql {
namespace {

// Pages up to this much count among the buffers in flight, which have no budget.
constexpr int64_t kUnreservedBytes = 16 << 20;

// About what a chunk takes when it is decoded.
double WeightOf(const ParquetChunk& chunk) {
  return 1 + static_cast<double>(chunk.uncompressed_bytes) +
         static_cast<double>(chunk.entries) * sizeof(int64_t);
}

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
        readers_(spec.stored.size()),
        reservation_(pipeline.task().memory) {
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
  template <class Visit>
  void ForEachChunk(const ParquetRowGroup& group, Visit visit) const {
    for (const ParquetColumn* source : sources_) {
      if (source != nullptr) std::ranges::for_each(group.ChunksOf(*source), visit);
    }
  }

  // Has a remote file fetch the chunks that these row groups need.
  void Announce(std::span<const ParquetRowGroup> groups) {
    std::vector<ByteRange> ranges;
    for (const ParquetRowGroup& group : groups) {
      ForEachChunk(group, [&](const ParquetChunk& chunk) {
        ranges.push_back(
            {static_cast<uint64_t>(chunk.offset), static_cast<uint64_t>(chunk.stored_bytes)});
      });
    }
    file_.WillRead(ranges);
  }

  double RowBytes(const ParquetRowGroup& group) const {
    double bytes = 0;
    ForEachChunk(group, [&](const ParquetChunk& chunk) {
      // However well the items of lists are encoded, each takes an element of a vector.
      const auto items = static_cast<double>(std::max<int64_t>(0, chunk.entries - group.rows));
      bytes += std::max(static_cast<double>(chunk.uncompressed_bytes), items * sizeof(int64_t));
    });
    return 1 + bytes / static_cast<double>(std::max<int64_t>(1, group.rows));
  }

  // Reserves a page of every column. If that is refused, it shares out less among slabs.
  void ReserveFor(const ParquetRowGroup& group) {
    int64_t largest = 0;
    const auto page_bytes = [&](bool peeks) {
      int64_t sum = largest = 0;
      ForEachChunk(group, [&](const ParquetChunk& chunk) {
        const int64_t bytes = ReaderBytes(file_, chunk, peeks);
        sum += bytes;
        largest = std::max(largest, bytes);
      });
      return sum;
    };
    slab_share_ = 0;
    reservation_.Resize(0);
    const int64_t most = page_bytes(/*peeks=*/false);
    if (most <= kUnreservedBytes) return;
    try {
      const int64_t bytes = page_bytes(/*peeks=*/most > reservation_.limit() / 8);
      if (bytes <= kUnreservedBytes || reservation_.TryResize(bytes)) return;
      reservation_.Resize(std::max<int64_t>(0, reservation_.limit() / 2));
      // A slab is cut from a whole page.
      if (largest >= bytes / 2) return;
    } catch (const DamagedData&) {
      // Reading the column reports it by name.
      return;
    }
    double weights = 0;
    ForEachChunk(group, [&](const ParquetChunk& chunk) { weights += WeightOf(chunk); });
    slab_share_ = static_cast<double>(1 + reservation_.bytes()) / weights;
  }

  std::unique_ptr<ColumnReader> Open(const ParquetColumn& column, const Type& wanted) {
    const OpenRowGroup group{file_, *footer_, rebaser_, group_};
    if (slab_share_ == 0) return ColumnReader::Open(group, column, wanted);
    double weight = 0;
    for (const ParquetChunk& chunk : footer_->groups[group_].ChunksOf(column))
      weight += WeightOf(chunk);
    return OpenInSlabs(group, column, wanted, static_cast<int64_t>(slab_share_ * weight));
  }

  void ScanGroup(const ParquetRowGroup& group, int64_t begin, int64_t end) {
    for (std::unique_ptr<ColumnReader>& reader : readers_) reader.reset();
    ReserveFor(group);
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
      if (reader == nullptr) reader = Open(*sources_[column], field.type);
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
  Reservation reservation_;
  // How much of a chunk's weight its slab may take. Zero while pages are held.
  double slab_share_ = 0;
};

}  // namespace

void ScanParquet(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline) {
  ParquetScan(spec, spec.files[piece.file].info, pipeline)
      .Scan(static_cast<int64_t>(piece.begin), static_cast<int64_t>(piece.end));
}

}  // namespace minispark::sql
