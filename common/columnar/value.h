#pragma once

#include <string>
#include <vector>

#include "common/columnar/type.h"

namespace minispark::sql {

// One value outside a vector: a literal, a statistic or a cell of a result. Its type is known from
// elsewhere, and says which accessor applies.
class Value {
 public:
  // NULL.
  Value() = default;
  // Of every type with an integer layout.
  static Value Integer(Int128 number);
  static Value Real(double number);
  // A string or binary.
  static Value Bytes(std::string bytes);
  // An array's elements, a struct's fields, or a map's keys and values in turn.
  static Value Items(std::vector<Value> items);

  bool is_null() const { return null_; }
  Int128 integer() const { return integer_; }
  double real() const;
  const std::string& bytes() const { return bytes_; }
  const std::vector<Value>& items() const { return items_; }

  // Bit for bit, so NULL equals NULL. Not SQL's comparison.
  bool operator==(const Value& other) const = default;

 private:
  friend void Read(ByteReader& in, Value& value);

  bool null_ = true;
  Int128 integer_ = 0;
  std::string bytes_;
  std::vector<Value> items_;
};

void WriteValue(ByteWriter& out, const Value& value);
template <bool = false>
void Write(ByteWriter& out, const Value& value) {
  WriteValue(out, value);
}
void Read(ByteReader& in, Value& value);

}  // namespace minispark::sql
