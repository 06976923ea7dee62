#include "executor/sql/formats/arrow_stream.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "common/columnar/copies.h"
#include "common/columnar/sql_error.h"
#include "executor/rdd/action_kernels.h"
#include "executor/sql/formats/arrow_conversion.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

// PySpark makes a call for each stream that it receives, and copies each a few times.
constexpr int64_t kStreamBytes = 4 << 20;

[[noreturn]] void Fail(const std::string& message) {
  throw SqlError("INVALID_ARROW_DATA", message);
}

void Check(const arrow::Status& status) {
  if (!status.ok()) Fail(status.message());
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
  return WithChildren(type, std::move(parts));
}

// Arrow knows no units of an interval, and PySpark numbers fields that share a name.
Vector Relabelled(const Vector& vector, const Type& type) {
  if (vector.type().is(TypeId::kNull)) return Vector::Nulls(type, vector.size());
  const bool is_decimal = type.is(TypeId::kDecimal);
  if ((is_decimal ? vector.type() != type : vector.type().id() != type.id()) ||
      vector.type().children().size() != type.children().size()) {
    Fail("Data of the type " + vector.type().ToString() + " is declared as " + type.ToString() +
         ".");
  }
  const Vector flat = vector.Flatten();
  Vector out = CopyAs(flat, type);
  std::vector<Vector> children;
  for (const Field& child : type.children())
    children.push_back(Relabelled(flat.child(children.size()), child.type).Flatten());
  out.SetChildren(std::move(children));
  return out;
}

Vector Declared(const Vector& vector, const Field& field) {
  const uint8_t* nulls = vector.nulls();
  if (!field.nullable && nulls != nullptr && std::count(nulls, nulls + vector.entry_count(), 1) > 0)
    Fail("The column `" + field.name + "` has a NULL, but is not nullable.");
  return vector.type() == field.type ? vector : Relabelled(vector, field.type);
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

ArrowRows ReadArrowStream(std::string_view bytes, const std::optional<Schema>& declared,
                          int batch_rows) {
  arrow::io::BufferReader input(std::make_shared<arrow::Buffer>(bytes));
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  const auto reader = Checked(arrow::ipc::RecordBatchStreamReader::Open(&input, options));
  ArrowRows rows{declared ? *declared
                          : TypeFromArrow(*arrow::struct_(reader->schema()->fields())).children()};
  if (rows.schema.size() != reader->schema()->num_fields())
    Fail("The data has other columns than its schema.");
  while (const std::shared_ptr<arrow::RecordBatch> whole = Checked(reader->Next())) {
    Check(whole->ValidateFull());
    for (int64_t at = 0; at < whole->num_rows(); at += batch_rows) {
      const auto part = whole->Slice(at, batch_rows);
      Batch& batch = rows.batches.emplace_back(Batch{static_cast<int>(part->num_rows())});
      for (const auto& column : part->column_data())
        batch.columns.push_back(
            Declared(VectorFromArrow(*column), rows.schema[batch.columns.size()]));
    }
  }
  return rows;
}

void PullInRuns(const BatchSource& input, TaskContext& task, int partition, int64_t most_rows,
                const std::function<void(std::span<const Batch>, int64_t rows)>& consume) {
  std::vector<Batch> pending;
  int64_t rows = 0;
  int64_t bytes = 0;
  const auto flush = [&] {
    bytes = 0;
    if (rows > 0) consume(std::exchange(pending, {}), std::exchange(rows, 0));
  };
  Pull(input, task, partition, [&](const Batch& batch) {
    if (rows + batch.rows > most_rows) flush();
    pending.push_back(batch);
    rows += batch.rows;
    bytes += batch.Bytes() + batch.rows;
    if (bytes >= kStreamBytes) flush();
  });
  flush();
}

void ArrowResultKernel::Run(TaskContext& task, int partition) const {
  PullInRuns(input_, task, partition, INT32_MAX, [&](std::span<const Batch> batches, int64_t rows) {
    const size_t start = task.result.size();
    task.result.Put(Header());
    WriteArrowStream(schema_, batches, task.result);
    const Header header{rows, task.result.size() - start - sizeof header};
    std::memcpy(task.result.data() + start, &header, sizeof header);
    task.metrics.output_rows += rows;
    internal::CheckResultSize(task);
  });
}

}  // namespace minispark::sql
