#pragma once

#include <string_view>
#include <vector>

#include "common/columnar/vector.h"

namespace minispark::sql {

// Makes a flat vector whose size is not known ahead. It copies text and elements, so the result
// holds on to nothing else.
class VectorBuilder {
 public:
  explicit VectorBuilder(const Type& type);

  void Reserve(size_t rows) { data().Reserve(rows * width_ + kPadding); }

  void Append(const Vector& vector) { Append(vector, 0, vector.size()); }
  void Append(const Vector& vector, int begin, int count);
  void Append(const Value& value);
  void AppendNull();
  // T is the layout's element type. A Text is not copied.
  template <class T>
  void AppendElement(const T& value) {
    data().Put(value);
    ++size_;
  }
  void AppendText(std::string_view bytes) {
    AppendElement(vector_.CopyText(bytes));
    text_bytes_ += bytes.size() > Text::kInlineBytes ? bytes.size() : 0;
  }

  // For a nested value: append its parts to the children, and then end it.
  VectorBuilder& child(size_t index) { return children_[index]; }
  void EndNested();

  int size() const { return size_; }
  const Type& type() const { return vector_.type(); }
  int64_t bytes() const;

  // Leaves the builder empty.
  Vector Finish();

 private:
  static constexpr size_t kPadding = 16;

  ByteWriter& data() { return vector_.entries_->data; }
  // Makes the list of NULLs as long as the vector.
  ByteWriter& PaddedNulls();
  void AppendNested(const Vector& vector, int row);

  Vector vector_;
  size_t width_;
  int size_ = 0;
  int64_t text_bytes_ = 0;
  std::vector<VectorBuilder> children_;
  uint32_t ended_child_rows_ = 0;
};

// The same for whole rows.
class BatchBuilder {
 public:
  BatchBuilder() = default;
  explicit BatchBuilder(const std::vector<Type>& types);

  // The first batch sets the types, if none were given.
  void Append(const Batch& batch);
  // For appending to each column in turn.
  VectorBuilder& column(size_t index) { return columns_[index]; }
  size_t column_count() const { return columns_.size(); }
  void EndRow() { ++rows_; }

  int rows() const { return rows_; }
  int64_t bytes() const;
  // Leaves the builder empty.
  Batch Finish();

 private:
  std::vector<VectorBuilder> columns_;
  int rows_ = 0;
};

}  // namespace minispark::sql
