// A column of about 2,048 rows: what every SQL operator and function takes and gives.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/columnar/text.h"
#include "common/columnar/type.h"
#include "common/columnar/value.h"

namespace minispark::sql {

// One array or map: which rows of the children it holds. Ranges may overlap and lie in any order.
struct Range {
  uint32_t offset;
  uint32_t size;
};

// Row numbers, in any order and with repeats.
using Indexes = std::span<const uint32_t>;

// A handle that keeps all that it refers to alive, so it may be kept and is cheap to copy. Only
// whoever made a vector may fill it, and only before sharing it. From then on it is constant.
//
// A vector is flat, constant or a dictionary. The last two refer to flat entries, and `data`,
// `nulls` and `child` are always those of the entries. Under a NULL, a number is arbitrary, and a
// Text or a Range is arbitrary but valid. At least 16 bytes after the data may be read.
class Vector {
 public:
  Vector() = default;

  // Its data is yet to be written, and its children to be set. It has no NULL.
  static Vector Flat(const Type& type, int size);
  static Vector Constant(const Type& type, const Value& value, int size);
  static Vector Nulls(const Type& type, int size) { return Constant(type, Value(), size); }
  // Its `mutable_codes` are yet to be written. `entries` is flat.
  static Vector Dictionary(const Vector& entries, int size);

  const Type& type() const { return entries_->type; }
  int size() const { return size_; }
  bool is_flat() const { return !constant_ && codes_ == nullptr; }
  bool is_constant() const { return constant_; }
  bool is_dictionary() const { return codes_ != nullptr; }

  template <class T>
  const T* data() const {
    return reinterpret_cast<const T*>(entries_->data.data());
  }
  // 1 for each entry that is NULL, and 0 for the others. May be null if none is.
  const uint8_t* nulls() const { return reinterpret_cast<const uint8_t*>(entries_->nulls.data()); }
  // A struct's are as long as its entries.
  const Vector& child(size_t index) const { return entries_->children[index]; }

  // A dictionary's entry for each row.
  const uint32_t* codes() const { return codes_.get(); }
  // The entries, as a flat vector. Batches that share a dictionary share these.
  Vector entries() const;
  int entry_count() const { return entries_->size; }
  bool SharesEntries(const Vector& other) const { return entries_ == other.entries_; }
  // The same codes, or the same constancy, over other flat entries of the same number.
  Vector WithEntries(const Vector& entries) const;

  // One row of any vector. Row loops flatten first instead.
  int EntryOf(int row) const {
    return constant_ ? 0 : codes_ == nullptr ? row : static_cast<int>(codes_[row]);
  }
  bool IsNull(int row) const { return nulls() != nullptr && nulls()[EntryOf(row)] != 0; }
  template <class T>
  const T& At(int row) const {
    return data<T>()[EntryOf(row)];
  }
  Value ValueAt(int row) const;

  // None of these copies text or the elements of arrays and maps.
  Vector Flatten() const;
  Vector Take(Indexes rows) const;
  Vector Slice(int begin, int count) const;
  // One row, as a constant.
  Vector Repeat(int row, int count) const;

  // About what its rows would take as a flat vector of their own.
  int64_t Bytes() const;

  // For filling.
  template <class T>
  T* mutable_data() {
    return reinterpret_cast<T*>(entries_->data.data());
  }
  // All zero at first.
  uint8_t* mutable_nulls();
  uint32_t* mutable_codes() { return codes_.get(); }
  void SetChildren(std::vector<Vector> children) { entries_->children = std::move(children); }
  // Fewer rows than were planned.
  void Truncate(int size);
  // Room for text that lives as long as the vector. 16 bytes after it may be read.
  char* AllocateText(size_t size);
  Text CopyText(std::string_view bytes);
  // For text that points into another's memory.
  void KeepAlive(std::shared_ptr<const void> owner) {
    entries_->owners.push_back(std::move(owner));
  }
  void KeepTextOf(const Vector& source);

 private:
  friend class VectorBuilder;

  struct Entries {
    Type type;
    int size = 0;
    ByteWriter data;
    ByteWriter nulls;
    std::vector<Vector> children;
    std::vector<std::shared_ptr<const void>> owners;
    // What is left of the last chunk that `AllocateText` made, and the size of the next.
    std::span<char> text_room;
    size_t next_chunk = 256;
  };

  Vector TakeEntries(Indexes entries) const;

  std::shared_ptr<Entries> entries_;
  std::shared_ptr<uint32_t[]> codes_;
  int size_ = 0;
  bool constant_ = false;
};

// Calls `visit(T{})` with the element type of the layout, which is not that of a struct.
template <class Visit>
decltype(auto) VisitLayout(Layout layout, Visit&& visit) {
  switch (layout) {
    case Layout::kInt8:
      return visit(int8_t{});
    case Layout::kInt16:
      return visit(int16_t{});
    case Layout::kInt32:
      return visit(int32_t{});
    case Layout::kInt64:
      return visit(int64_t{});
    case Layout::kInt128:
      return visit(Int128{});
    case Layout::kFloat:
      return visit(float{});
    case Layout::kDouble:
      return visit(double{});
    case Layout::kText:
      return visit(Text{});
    default:
      return visit(Range{});
  }
}

template <class T>
concept IntegerElement = std::is_integral_v<T> || std::is_same_v<T, Int128>;

// Compact, for shuffles, spills and caches. Not a stored format. What is read owns its bytes.
void WriteVector(ByteWriter& out, const Vector& vector);
template <bool = false>
void Write(ByteWriter& out, const Vector& vector) {
  WriteVector(out, vector);
}
void Read(ByteReader& in, Vector& vector);
// Cheaply passes over one.
void SkipVector(ByteReader& in);

// A plain struct, so `internal::Write` and `internal::Read` take it.
struct Batch {
  Batch Take(Indexes indexes) const;
  Batch Slice(int begin, int count) const;
  // Those columns, in that order.
  Batch Select(std::span<const int> places) const;
  int64_t Bytes() const;

  // There may be rows without any column.
  int rows = 0;
  std::vector<Vector> columns;
};

// Whatever makes batches ends one at about this size, however few rows it has.
inline constexpr int64_t kMaxBatchBytes = 4 << 20;

}  // namespace minispark::sql
