#include "executor/sql/formats/arrow_stream.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "executor/rdd/action_kernels.h"
#include "executor/sql/formats/arrow_conversion.h"

namespace minispark::sql {
namespace {

// PySpark makes a call for each stream that it receives, and copies each a few times.
constexpr int64_t kStreamBytes = 4 << 20;
constexpr int64_t kReadRows = 16'384;

void Check(const arrow::Status& status) {
  if (!status.ok()) throw SqlError("INVALID_ARROW_DATA", status.message());
}

template <class T>
T Checked(arrow::Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

class WriterStream : public arrow::io::OutputStream {
 public:
  explicit WriterStream(ByteWriter& out) : out_(out), start_(out.size()) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return out_.size() - start_; }
  arrow::Status Write(const void* data, int64_t size) override {
    out_.Append({static_cast<const char*>(data), static_cast<size_t>(size)});
    return arrow::Status::OK();
  }

 private:
  ByteWriter& out_;
  const size_t start_;
};

Type WithDistinctNames(const Type& type) {
  if (!type.is_nested()) return type;
  Schema parts = type.children();
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    part->type = WithDistinctNames(part->type);
    const auto& all = type.children();
    if (std::ranges::count(all, part->name, &Field::name) == 1) continue;
    const auto before = std::span(all).first(part - parts.begin());
    part->name += "_" + std::to_string(std::ranges::count(before, part->name, &Field::name));
  }
  if (type.is(TypeId::kStruct)) return Type::Struct(parts);
  return type.is(TypeId::kArray) ? Type::Array(parts[0].type, parts[0].nullable)
                                 : Type::Map(parts[0].type, parts[1].type, parts[1].nullable);
}

}  // namespace

void WriteArrowStream(const Schema& schema, std::span<const Batch> batches, ByteWriter& out) {
  Schema columns = schema;
  for (Field& column : columns) column.type = WithDistinctNames(column.type);
  const std::shared_ptr<arrow::Schema> fields = SchemaToArrow(columns);
  arrow::RecordBatchVector parts;
  for (const Batch& batch : batches) parts.push_back(BatchToArrow(batch, fields));
  const auto whole = parts.size() == 1 ? parts[0]
                     : parts.empty()   ? Checked(arrow::RecordBatch::MakeEmpty(fields))
                                       : Checked(arrow::ConcatenateRecordBatches(parts));
  WriterStream stream(out);
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.use_threads = false;
  const auto writer = Checked(arrow::ipc::MakeStreamWriter(&stream, fields, options));
  Check(writer->WriteRecordBatch(*whole));
  Check(writer->Close());
}

ArrowRows ReadArrowStream(std::string_view bytes) {
  arrow::io::BufferReader input(std::make_shared<arrow::Buffer>(bytes));
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  const auto reader = Checked(arrow::ipc::RecordBatchStreamReader::Open(&input, options));
  ArrowRows rows{TypeFromArrow(*arrow::struct_(reader->schema()->fields())).children()};
  while (const std::shared_ptr<arrow::RecordBatch> whole = Checked(reader->Next())) {
    Check(whole->ValidateFull());
    for (int64_t at = 0; at < whole->num_rows(); at += kReadRows) {
      const auto part = whole->Slice(at, kReadRows);
      Batch& batch = rows.batches.emplace_back(Batch{static_cast<int>(part->num_rows())});
      for (const auto& column : part->column_data())
        batch.columns.push_back(VectorFromArrow(*column));
    }
  }
  return rows;
}

void ArrowResultKernel::Run(TaskContext& task, int partition) const {
  std::vector<Batch> pending;
  Header header;
  const auto flush = [&] {
    const size_t start = task.result.size();
    task.result.Put(header);
    WriteArrowStream(schema_, std::exchange(pending, {}), task.result);
    header.bytes = task.result.size() - start - sizeof header;
    std::memcpy(task.result.data() + start, &header, sizeof header);
    task.metrics.output_rows += std::exchange(header, {}).rows;
    internal::CheckResultSize(task);
  };
  Pull(input_, task, partition, [&](const Batch& batch) {
    pending.push_back(batch);
    header.rows += batch.rows;
    header.bytes += batch.Bytes() + batch.rows;
    if (header.bytes >= kStreamBytes) flush();
  });
  if (!pending.empty()) flush();
}

}  // namespace minispark::sql
