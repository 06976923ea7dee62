#include "common/columnar/builder.h"

namespace minispark::sql {

VectorBuilder::VectorBuilder(const Type& type)
    : vector_(Vector::Flat(type, 0)), width_(WidthOf(type.layout())) {
  for (const Field& field : type.children()) children_.emplace_back(field.type);
}

ByteWriter& VectorBuilder::PaddedNulls() {
  ByteWriter& nulls = vector_.entries_->nulls;
  const size_t missing = size_ - nulls.size();
  std::memset(nulls.Reserve(missing + kPadding), 0, missing);
  nulls.Advance(missing);
  return nulls;
}

void VectorBuilder::Append(const Vector& vector, int begin, int count) {
  if (type().is_nested()) {
    for (int row = begin; row < begin + count; ++row) AppendNested(vector, row);
    return;
  }
  if (!vector.is_flat()) return Append(vector.Slice(begin, count).Flatten());
  const uint8_t* nulls = vector.nulls() == nullptr ? nullptr : vector.nulls() + begin;
  if (nulls != nullptr && std::memchr(nulls, 1, count) != nullptr) {
    PaddedNulls().Append({reinterpret_cast<const char*>(nulls), static_cast<size_t>(count)});
  }
  const size_t start = data().size();
  data().Append({vector.data<char>() + begin * width_, count * width_});
  size_ += count;
  if (type().layout() != Layout::kText) return;
  auto* texts = reinterpret_cast<Text*>(data().data() + start);
  for (int i = 0; i < count; ++i) {
    if (texts[i].is_inline()) continue;
    texts[i] = nulls != nullptr && nulls[i] != 0 ? Text{} : vector_.CopyText(texts[i].view());
    text_bytes_ += texts[i].size();
  }
}

void VectorBuilder::AppendNested(const Vector& vector, int row) {
  if (vector.IsNull(row)) return AppendNull();
  const Range range = type().is(TypeId::kStruct)
                          ? Range{static_cast<uint32_t>(vector.EntryOf(row)), 1}
                          : vector.At<Range>(row);
  for (size_t i = 0; i < children_.size(); ++i)
    children_[i].Append(vector.child(i), range.offset, range.size);
  EndNested();
}

void VectorBuilder::Append(const Value& value) {
  if (value.is_null()) return AppendNull();
  if (type().is_nested()) {
    for (size_t i = 0; i < value.items().size(); ++i)
      children_[i % children_.size()].Append(value.items()[i]);
    return EndNested();
  }
  VisitLayout(type().layout(), [&]<class T>(T) {
    if constexpr (IntegerElement<T>) AppendElement(static_cast<T>(value.integer()));
    if constexpr (std::is_floating_point_v<T>) AppendElement(static_cast<T>(value.real()));
    if constexpr (std::is_same_v<T, Text>) AppendText(value.bytes());
  });
}

void VectorBuilder::AppendNull() {
  PaddedNulls().Put(uint8_t{1});
  if (type().is(TypeId::kStruct)) {
    for (VectorBuilder& field : children_) field.AppendNull();
  }
  std::memset(data().Reserve(width_), 0, width_);
  data().Advance(width_);
  ++size_;
}

void VectorBuilder::EndNested() {
  if (type().is(TypeId::kStruct)) {
    ++size_;
    return;
  }
  const uint32_t begin = std::exchange(ended_child_rows_, children_[0].size());
  AppendElement(Range{begin, ended_child_rows_ - begin});
}

int64_t VectorBuilder::bytes() const {
  int64_t bytes = static_cast<int64_t>(width_) * size_ + text_bytes_;
  for (const VectorBuilder& child : children_) bytes += child.bytes();
  return bytes;
}

Vector VectorBuilder::Finish() {
  if (vector_.nulls() != nullptr) PaddedNulls();
  data().Reserve(kPadding);
  for (VectorBuilder& child : children_) vector_.entries_->children.push_back(child.Finish());
  vector_.Truncate(std::exchange(size_, 0));
  text_bytes_ = ended_child_rows_ = 0;
  return std::exchange(vector_, Vector::Flat(type(), 0));
}

BatchBuilder::BatchBuilder(const std::vector<Type>& types) {
  for (const Type& type : types) columns_.emplace_back(type);
}

void BatchBuilder::Append(const Batch& batch) {
  while (columns_.size() < batch.columns.size())
    columns_.emplace_back(batch.columns[columns_.size()].type());
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].Append(batch.columns[i]);
  rows_ += batch.rows;
}

int64_t BatchBuilder::bytes() const {
  int64_t bytes = 0;
  for (const VectorBuilder& column : columns_) bytes += column.bytes();
  return bytes;
}

Batch BatchBuilder::Finish() {
  Batch batch{std::exchange(rows_, 0)};
  for (VectorBuilder& column : columns_) batch.columns.push_back(column.Finish());
  return batch;
}

}  // namespace minispark::sql
