// Parquet's PLAIN encoding.
#pragma once

#include <string_view>

#include "common/columnar/vector.h"
#include "executor/sql/formats/row_set.h"
#include "executor/sql/formats/stored_values.h"

namespace minispark::sql {

[[noreturn]] void ThrowShortPage();

// How a column's stored values become the elements of its vector.
struct PlainForm {
  enum class Kind : uint8_t {
    kSigned,
    kUnsigned,
    kFloating,
    kBigEndian,
    kMillis,
    kNanos,
    kInt96,
    kFixedText,
    // These two have each value after its length.
    kText,
    kSizedBigEndian,
  };

  // Whether the stored bytes are the elements.
  bool IsVerbatim(Layout layout) const {
    return kind <= Kind::kFloating && width == WidthOf(layout);
  }

  bool has_lengths() const { return kind >= Kind::kText; }

  Kind kind = Kind::kSigned;
  // Of a value, or of its length.
  int width = 1;
};

// Decodes the values of one page, front to back. 16 bytes after the page must be readable.
class PlainDecoder {
 public:
  PlainDecoder() = default;
  PlainDecoder(PlainForm form, Layout layout, std::string_view page)
      : form_(form), layout_(layout), page_(page) {}

  // Texts point into the page.
  void Read(const RowSet& values, char* out);

 private:
  // Calls `visit(index, bytes, size)`.
  template <class Visit>
  void ReadSized(const RowSet& values, Visit visit);

  PlainForm form_;
  Layout layout_ = Layout::kInt8;
  // Of values with lengths: from the value at `position_` on.
  std::string_view page_;
  int64_t position_ = 0;
};

}  // namespace minispark::sql
