// VARIANT values, in Parquet's variant encoding. What reads one checks every offset, and throws
// MALFORMED_VARIANT for bytes that are not such a value.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/columnar/vector.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

// The low two bits of a value's first byte, and for a primitive the other six.
enum class VariantBasic : uint8_t { kPrimitive, kShortString, kObject, kArray };
enum class VariantPrimitive : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kDecimal4,
  kDecimal8,
  kDecimal16,
  kDate,
  kTimestamp,
  kTimestampNtz,
  kFloat,
  kBinary,
  kLongString,
};

// A value, or one within it. It points into the bytes.
class Variant {
 public:
  static constexpr int kMaxDepth = 500;

  // `bytes` is an element of a vector of variants.
  explicit Variant(std::string_view bytes);

  std::string_view metadata() const { return metadata_; }
  // Of an inner value, it may go on past its end.
  std::string_view value() const { return value_; }

  // kLong for every integer, and kStruct for an object. It tells which accessors apply.
  TypeId type() const;

  // Also of a boolean, a date or a timestamp.
  int64_t integer() const;
  double real() const;
  // Without zeros at the end of its fraction.
  Decimal decimal() const;
  // Of a string or binary.
  std::string_view bytes() const;

  // Of an array, or of an object, whose members are in the order of their keys.
  uint32_t size() const;
  Variant item(uint32_t index) const;
  std::string_view key(uint32_t index) const;
  std::optional<Variant> Find(std::string_view key) const;

 private:
  struct Container;

  VariantPrimitive primitive() const;
  std::string_view KeyNumbered(uint32_t id) const;

  std::string_view metadata_;
  std::string_view value_;
  int depth_ = 0;
};

// Appends it without white space. Timestamps are shown in `zone`.
void VariantToJson(const Variant& variant, const TimeZone& zone, std::string& out);

// How Arrow and Parquet hold a variant: struct<value: binary, metadata: binary>.
const Type& VariantPartsType();
// Both give flat vectors. `parts` may have its two fields in either order.
Vector SplitVariants(const Vector& variants);
Vector JoinVariants(const Vector& parts);

}  // namespace minispark::sql
