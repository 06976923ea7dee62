// Spark's data types, and how their values lie in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "common/serialization/bytes.h"

namespace minispark::sql {

using Int128 = __int128;

enum class TypeId : uint8_t {
  kNull,
  // 0 or 1.
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  // Without its point.
  kDecimal,
  kString,
  kBinary,
  // Days since 1970.
  kDate,
  // Microseconds since 1970: in UTC, and on the wall clock.
  kTimestamp,
  kTimestampNtz,
  // Months.
  kYearMonthInterval,
  // Microseconds.
  kDayTimeInterval,
  // From the lowest bit: 64 of microseconds, 32 of days and 32 of months, each with its own sign.
  kCalendarInterval,
  // In Parquet's variant encoding: the length of the metadata as a uint32_t, that, and the value.
  kVariant,
  kArray,
  kMap,
  kStruct,
};

// What a flat vector's data is an array of: int8_t to Int128, float, double, Text or Range. A
// struct has only children.
enum class Layout : uint8_t {
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kInt128,
  kFloat,
  kDouble,
  kText,
  kRange,
  kStruct
};

size_t WidthOf(Layout layout);

struct Field;
using Schema = std::vector<Field>;

// Cheap to copy.
class Type {
 public:
  static constexpr int kMaxPrecision = 38;
  // Up to this, a decimal is an int64_t.
  static constexpr int kMaxShortPrecision = 18;

  // For a type without parameters. An interval spans all its units.
  Type(TypeId id = TypeId::kNull);  // NOLINT(google-explicit-constructor)
  static Type Decimal(int precision, int scale);
  // The units count from 0: year and month; or day, hour, minute and second.
  static Type Interval(TypeId id, int first_unit, int last_unit);
  static Type Array(Type element, bool contains_null = true);
  static Type Map(Type key, Type value, bool value_contains_null = true);
  static Type Struct(Schema fields);

  TypeId id() const { return id_; }
  Layout layout() const { return layout_; }
  int precision() const { return first_; }
  int scale() const { return second_; }
  int first_unit() const { return first_; }
  int last_unit() const { return second_; }
  // A struct's fields, an array's element, or a map's key and value.
  const Schema& children() const;

  bool is(TypeId id) const { return id_ == id; }
  bool is_integral() const { return id_ >= TypeId::kByte && id_ <= TypeId::kLong; }
  bool is_floating() const { return id_ == TypeId::kFloat || id_ == TypeId::kDouble; }
  bool is_numeric() const { return id_ >= TypeId::kByte && id_ <= TypeId::kDecimal; }
  bool is_nested() const { return id_ >= TypeId::kArray; }

  // As Spark's simpleString: "array<decimal(10,2)>".
  std::string ToString() const;

  // Whether children may be NULL does not count.
  bool operator==(const Type& other) const;

 private:
  static Type Nested(TypeId id, Schema children);

  TypeId id_;
  Layout layout_;
  uint8_t first_ = 0;
  uint8_t second_ = 0;
  std::shared_ptr<const Schema> children_;
};

struct Field {
  std::string name;
  Type type;
  bool nullable = true;
  // A JSON object, such as {"comment":"..."}, or empty. It means nothing to the engine.
  std::string metadata;
};

// With overloads like these two, `internal::Serialize` and `KernelArgs::Next` take a type of this
// namespace, also inside containers and plain structs.
void WriteType(ByteWriter& out, const Type& type);
template <bool = false>
void Write(ByteWriter& out, const Type& type) {
  WriteType(out, type);
}
void Read(ByteReader& in, Type& type);

}  // namespace minispark::sql
