#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>

#include "common/columnar/builder.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/formats/arrow_files.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/parquet/column_reader.h"
#include "executor/sql/formats/scan_pipeline.h"

namespace minispark::sql {
namespace {

constexpr int64_t kReadBytes = 1 << 20;

class ArrowColumn : public ColumnReader {
 public:
  ArrowColumn(StoredFile& file, const ParquetFooter& footer, int group, int column, int batch_rows)
      : type_(footer.schema[column].type) {
    parquet::ReaderProperties of_pages;
    of_pages.set_page_checksum_verification(true);
    of_pages.enable_buffered_stream();
    of_pages.set_buffer_size(kReadBytes);
    parquet::ArrowReaderProperties of_arrays(/*use_threads=*/false);
    of_arrays.set_pre_buffer(false);
    of_arrays.set_batch_size(batch_rows);
    of_arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    const arrow::Status opened =
        builder.Open(std::make_shared<ArrowInput>(file), of_pages, footer.metadata);
    if (!opened.ok()) throw DamagedData(opened.message());
    reader_ = Checked(builder.properties(of_arrays)->Build());
    batches_ = Checked(reader_->GetRecordBatchReader({group}, footer.columns[column].leaves));
  }

  Vector Read(const RowSet& rows) override {
    VectorBuilder joined(type_);
    for (int done = 0; done < rows.count;) {
      if (rows[done] >= end_) LoadBatchOf(rows[done]);
      Vector part = TakeRows(batch_, rows.From(done).Within(end_ - batch_.size(), end_));
      if (part.size() == rows.count) return part;
      joined.Append(part);
      done += part.size();
    }
    return joined.Finish();
  }

 private:
  void LoadBatchOf(int64_t row) try {
    std::shared_ptr<arrow::RecordBatch> batch;
    while (row >= end_) {
      batch = Checked(batches_->Next());
      if (batch == nullptr) throw DamagedData("It has fewer rows than its row group.");
      end_ += batch->num_rows();
    }
    const Vector values = VectorFromArrow(*batch->column_data(0));
    if (!CanConform(values.type(), type_)) {
      throw DamagedData("Its Arrow type " + values.type().ToString() + " is not supported.");
    }
    batch_ = Conform(values, type_);
  } catch (const parquet::ParquetException& error) {
    throw DamagedData(error.what());
  }

  const Type type_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  Vector batch_;
  int64_t end_ = 0;
};

}  // namespace

std::unique_ptr<ColumnReader> ReadColumnWithArrow(StoredFile& file, const ParquetFooter& footer,
                                                  int group, int column, int batch_rows) {
  return std::make_unique<ArrowColumn>(file, footer, group, column, batch_rows);
}

}  // namespace minispark::sql
