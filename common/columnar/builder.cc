#include "common/columnar/builder.h"

#include "common/columnar/copies.h"

namespace minispark::sql {
namespace {

// Below this, nested values are quicker to copy one by one than a column at a time.
constexpr int kFewRows = 4;

// The rows from `begin` on, with more NULLs.
Vector NullWhere(const Vector& vector, int begin, std::span<const uint8_t> nulls) {
  std::vector<uint32_t> rows(nulls.size());
  for (size_t i = 0; i < nulls.size(); ++i) rows[i] = nulls[i] != 0 ? kNoRow : begin + i;
  return TakeOrNull(vector, rows);
}

// Copies the bytes of the long texts into `owner`, and gives their number.
int64_t OwnTexts(std::span<Text> texts, const uint8_t* nulls, Vector& owner) {
  for (size_t i = 0; nulls != nullptr && i < texts.size(); ++i) {
    if (nulls[i] != 0) texts[i] = Text{};
  }
  int64_t total = 0;
  for (const Text& text : texts) {
    if (text.size() > kMaxRowBytes) ThrowRowTooLarge();
    total += text.is_inline() ? 0 : text.size();
  }
  if (total == 0) return 0;
  char* next = owner.AllocateText(total);
  for (Text& text : texts) {
    if (text.is_inline()) continue;
    const char* from = text.data();
    std::memcpy(next, from, text.size());
    text = Text::OfPadded(next, text.size());
    next += text.size();
  }
  return total;
}

// Lays the ranges side by side from `next` on, which it moves. Gives where their items were, with
// neighbours joined.
std::vector<Range> Renumber(std::span<Range> ranges, const uint8_t* nulls, uint32_t& next) {
  std::vector<Range> runs;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const Range old = nulls != nullptr && nulls[i] != 0 ? Range{} : ranges[i];
    ranges[i] = {std::exchange(next, next + old.size), old.size};
    if (old.size == 0) continue;
    if (runs.empty() || runs.back().offset + runs.back().size != old.offset)
      runs.push_back({old.offset, 0});
    runs.back().size += old.size;
  }
  return runs;
}

void AppendRuns(const Vector& items, std::span<const Range> runs, VectorBuilder& out) {
  constexpr size_t kLongRun = 256;
  std::vector<uint32_t> picks;
  const auto flush = [&] {
    if (!picks.empty()) out.Append(items.Take(picks));
    picks.clear();
  };
  for (const auto [offset, size] : runs) {
    if (size >= kLongRun || runs.size() == 1) {
      flush();
      out.Append(items, static_cast<int>(offset), static_cast<int>(size));
      continue;
    }
    for (uint32_t item = offset; item < offset + size; ++item) picks.push_back(item);
  }
  flush();
}

}  // namespace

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
  if (type().is_nested() && count < kFewRows) {
    for (int row = begin; row < begin + count; ++row) AppendNested(vector, row);
    return;
  }
  if (!vector.is_flat()) return Append(vector.Slice(begin, count).Flatten());
  const uint8_t* nulls = vector.nulls() == nullptr ? nullptr : vector.nulls() + begin;
  if (nulls != nullptr && std::memchr(nulls, 1, count) == nullptr) nulls = nullptr;
  if (type().is(TypeId::kStruct) && nulls != nullptr) {
    for (size_t i = 0; i < children_.size(); ++i)
      children_[i].Append(NullWhere(vector.child(i), begin, {nulls, static_cast<size_t>(count)}));
  } else if (type().is(TypeId::kStruct)) {
    for (size_t i = 0; i < children_.size(); ++i)
      children_[i].Append(vector.child(i), begin, count);
  }
  if (nulls != nullptr)
    PaddedNulls().Append({reinterpret_cast<const char*>(nulls), static_cast<size_t>(count)});
  const size_t start = data().size();
  data().Append({vector.data<char>() + begin * width_, count * width_});
  size_ += count;
  if (type().layout() == Layout::kText) {
    text_bytes_ +=
        OwnTexts({reinterpret_cast<Text*>(data().data() + start), static_cast<size_t>(count)},
                 nulls, vector_);
  } else if (type().layout() == Layout::kRange) {
    const std::vector<Range> runs =
        Renumber({reinterpret_cast<Range*>(data().data() + start), static_cast<size_t>(count)},
                 nulls, ended_child_rows_);
    for (size_t i = 0; i < children_.size(); ++i) AppendRuns(vector.child(i), runs, children_[i]);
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
