#include "common/columnar/vector.h"

#include <algorithm>
#include <numeric>

#include "common/columnar/builder.h"

namespace minispark::sql {
namespace {

constexpr size_t kPadding = 16;
constexpr size_t kLargestChunk = 1 << 20;
constexpr int64_t kSampledRows = 256;

template <class T>
void Gather(const T* __restrict from, Indexes indexes, T* __restrict to) {
  for (size_t i = 0; i < indexes.size(); ++i) to[i] = from[indexes[i]];
}

Vector SampleOf(const Vector& vector) {
  std::vector<uint32_t> rows(kSampledRows);
  for (int64_t i = 0; i < kSampledRows; ++i) rows[i] = i * vector.size() / kSampledRows;
  return vector.Take(rows);
}

}  // namespace

Vector Vector::Flat(const Type& type, int size) {
  Vector vector;
  vector.entries_ = std::make_shared<Entries>();
  vector.entries_->type = type;
  vector.entries_->size = vector.size_ = size;
  vector.entries_->data.Reserve(WidthOf(type.layout()) * size + kPadding);
  return vector;
}

Vector Vector::Constant(const Type& type, const Value& value, int size) {
  VectorBuilder builder(type);
  builder.Append(value);
  return builder.Finish().Repeat(0, size);
}

Vector Vector::Dictionary(const Vector& entries, int size) {
  Vector vector = entries;
  vector.size_ = size;
  vector.codes_ = std::make_shared_for_overwrite<uint32_t[]>(size + kPadding);
  return vector;
}

Vector Vector::entries() const {
  Vector vector;
  vector.entries_ = entries_;
  vector.size_ = entries_->size;
  return vector;
}

Vector Vector::WithEntries(const Vector& entries) const {
  Vector vector = *this;
  vector.entries_ = entries.entries_;
  return vector;
}

Value Vector::ValueAt(int row) const {
  if (IsNull(row)) return {};
  std::vector<Value> items;
  if (type().is(TypeId::kStruct)) {
    for (const Vector& field : entries_->children) items.push_back(field.ValueAt(EntryOf(row)));
    return Value::Items(std::move(items));
  }
  return VisitLayout(type().layout(), [&]<class T>(T) {
    const T& value = At<T>(row);
    if constexpr (IntegerElement<T>) {
      return Value::Integer(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return Value::Real(value);
    } else if constexpr (std::is_same_v<T, Text>) {
      return Value::Bytes(std::string(value.view()));
    } else {
      for (uint32_t i = value.offset; i < value.offset + value.size; ++i) {
        for (const Vector& part : entries_->children) items.push_back(part.ValueAt(i));
      }
      return Value::Items(std::move(items));
    }
  });
}

Vector Vector::TakeEntries(Indexes entries) const {
  Vector out = Flat(type(), static_cast<int>(entries.size()));
  if (nulls() != nullptr) Gather(nulls(), entries, out.mutable_nulls());
  if (type().is(TypeId::kStruct)) {
    for (const Vector& field : entries_->children)
      out.entries_->children.push_back(field.Take(entries));
    return out;
  }
  VisitLayout(type().layout(),
              [&]<class T>(T) { Gather(data<T>(), entries, out.mutable_data<T>()); });
  out.entries_->children = entries_->children;
  out.KeepTextOf(*this);
  return out;
}

Vector Vector::Flatten() const {
  if (is_flat()) return *this;
  if (is_dictionary()) return TakeEntries({codes(), static_cast<size_t>(size_)});
  return TakeEntries(std::vector<uint32_t>(size_));
}

Vector Vector::Take(Indexes rows) const {
  const int count = static_cast<int>(rows.size());
  if (is_flat()) return TakeEntries(rows);
  if (constant_) return Repeat(0, count);
  Vector out = Dictionary(*this, count);
  Gather(codes(), rows, out.mutable_codes());
  return out;
}

Vector Vector::Slice(int begin, int count) const {
  if (count == size_) return *this;
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), begin);
  return Take(rows);
}

Vector Vector::Repeat(int row, int count) const {
  const uint32_t entry = EntryOf(row);
  Vector out = entry_count() == 1 ? entries() : TakeEntries({&entry, 1});
  out.constant_ = true;
  out.size_ = count;
  return out;
}

int64_t Vector::Bytes() const {
  int64_t bytes = static_cast<int64_t>(WidthOf(type().layout()) + (nulls() != nullptr)) * size_;
  if (type().layout() == Layout::kText) {
    const auto long_bytes = [texts = data<Text>()](uint32_t entry) -> int64_t {
      return texts[entry].is_inline() ? 0 : texts[entry].size();
    };
    if (constant_) return bytes + long_bytes(0) * size_;
    const uint32_t* entries = codes();
    for (int row = 0; row < size_; ++row) bytes += long_bytes(entries ? entries[row] : row);
  }
  int64_t child_rows = size_;
  if (type().layout() == Layout::kRange) {
    child_rows = 0;
    for (int row = 0; row < size_; ++row) child_rows += At<Range>(row).size;
  }
  for (const Vector& child : entries_->children) {
    // A few rows may share the children of millions, so an even sample stands for those.
    const Vector sample = child.size() > kSampledRows + 2 * child_rows ? SampleOf(child) : child;
    if (sample.size() > 0)
      bytes += static_cast<Int128>(sample.Bytes()) * child_rows / sample.size();
  }
  return bytes;
}

uint8_t* Vector::mutable_nulls() {
  ByteWriter& nulls = entries_->nulls;
  if (nulls.data() == nullptr)
    std::memset(nulls.Reserve(entries_->size + kPadding), 0, entries_->size);
  return reinterpret_cast<uint8_t*>(nulls.data());
}

void Vector::Truncate(int size) {
  size_ = size;
  if (is_flat()) entries_->size = size;
}

char* Vector::AllocateText(size_t size) {
  std::span<char>& room = entries_->text_room;
  if (room.size() < size || room.data() == nullptr) {
    const size_t chunk_size = std::max(size, entries_->next_chunk);
    entries_->next_chunk = std::min(4 * entries_->next_chunk, kLargestChunk);
    auto chunk = std::make_shared_for_overwrite<char[]>(chunk_size + kPadding);
    room = {chunk.get(), chunk_size};
    KeepAlive(std::move(chunk));
  }
  return std::exchange(room, room.subspan(size)).data();
}

Text Vector::CopyText(std::string_view bytes) {
  if (bytes.size() <= Text::kInlineBytes) return Text(bytes);
  if (bytes.size() > kMaxRowBytes) ThrowRowTooLarge();
  char* copy = AllocateText(bytes.size());
  std::memcpy(copy, bytes.data(), bytes.size());
  return Text::OfPadded(copy, bytes.size());
}

void Vector::KeepTextOf(const Vector& source) {
  const auto& owners = source.entries_->owners;
  // One reference stands for many, at the price of keeping the source's data too.
  if (owners.size() > 4) return KeepAlive(source.entries_);
  entries_->owners.insert(entries_->owners.end(), owners.begin(), owners.end());
}

Batch Batch::Take(Indexes indexes) const {
  Batch out{static_cast<int>(indexes.size())};
  out.columns.reserve(columns.size());
  for (const Vector& column : columns) out.columns.push_back(column.Take(indexes));
  return out;
}

Batch Batch::Slice(int begin, int count) const {
  Batch out{count};
  for (const Vector& column : columns) out.columns.push_back(column.Slice(begin, count));
  return out;
}

Batch Batch::Select(std::span<const int> places) const {
  Batch out{rows};
  out.columns.reserve(places.size());
  for (const int place : places) out.columns.push_back(columns[place]);
  return out;
}

int64_t Batch::Bytes() const {
  int64_t bytes = 0;
  for (const Vector& column : columns) bytes += column.Bytes();
  return bytes;
}

}  // namespace minispark::sql
