#include "executor/sql/operators/sorter.h"

namespace minispark::sql {
namespace {

void WriteCell(const Vector& vector, int row, ByteWriter& out) {
  const bool is_null = vector.IsNull(row);
  out.Put(is_null);
  if (is_null) return;
  const Type& type = vector.type();
  if (type.layout() == Layout::kText) return out.PutText(vector.At<Text>(row).view());
  if (!type.is_nested()) {
    const size_t width = WidthOf(type.layout());
    return out.Append({vector.data<char>() + vector.EntryOf(row) * width, width});
  }
  const Range range = type.is(TypeId::kStruct)
                          ? Range{static_cast<uint32_t>(vector.EntryOf(row)), 1}
                          : vector.At<Range>(row);
  out.PutVarint(range.size);
  for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
    for (size_t i = 0; i < type.children().size(); ++i) WriteCell(vector.child(i), item, out);
  }
}

void ReadCell(ByteReader& in, VectorBuilder& builder) {
  if (in.Get<bool>()) return builder.AppendNull();
  const Type& type = builder.type();
  if (type.layout() == Layout::kText) return builder.AppendText(in.GetText());
  if (!type.is_nested())
    return VisitLayout(type.layout(), [&]<class T>(T) { builder.AppendElement(in.Get<T>()); });
  for (size_t left = in.GetVarint(); left > 0; --left) {
    for (size_t i = 0; i < type.children().size(); ++i) ReadCell(in, builder.child(i));
  }
  builder.EndNested();
}

std::vector<Type> WithKeyIf(bool wanted, std::vector<Type> types) {
  if (wanted) types.emplace_back(TypeId::kBinary);
  return types;
}

}  // namespace

void AddRecords(const Batch& batch, const Vector& keys, SortedRunWriter& sorter) {
  ByteWriter bytes;
  for (int row = 0; row < batch.rows; ++row) {
    bytes.Clear();
    for (const Vector& column : batch.columns) WriteCell(column, row, bytes);
    sorter.Add(keys.data<Text>()[row].view(), bytes.view());
  }
}

RecordDecoder::RecordDecoder(const TaskContext& task, std::vector<Type> types, bool keeps_keys,
                             Emit emit)
    : batch_rows_(BatchRows(task)),
      keeps_keys_(keeps_keys),
      emit_(std::move(emit)),
      builder_(WithKeyIf(keeps_keys, std::move(types))) {}

SortedBatchHandler RecordDecoder::handler() {
  return [this](std::span<const SortRecord> records, std::span<const uint64_t> order) {
    const size_t columns = builder_.column_count() - keeps_keys_;
    ForEachInOrder(records, order, [&](const SortRecord& record) {
      ByteReader in(record.row());
      for (size_t i = 0; i < columns; ++i) ReadCell(in, builder_.column(i));
      if (keeps_keys_) builder_.column(columns).AppendText(record.key());
      builder_.EndRow();
      bytes_ += record.row_size;
      if (builder_.rows() == batch_rows_ || bytes_ >= kMaxBatchBytes) Flush();
    });
  };
}

void RecordDecoder::Flush() {
  bytes_ = 0;
  if (builder_.rows() > 0) emit_(builder_.Finish());
}

}  // namespace minispark::sql
