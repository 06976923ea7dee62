#include "common/columnar/value.h"

#include <bit>

namespace minispark::sql {

Value Value::Integer(Int128 number) {
  Value value;
  value.null_ = false;
  value.integer_ = number;
  return value;
}

Value Value::Real(double number) { return Integer(std::bit_cast<int64_t>(number)); }

double Value::real() const { return std::bit_cast<double>(static_cast<int64_t>(integer_)); }

Value Value::Bytes(std::string bytes) {
  Value value = Integer(0);
  value.bytes_ = std::move(bytes);
  return value;
}

Value Value::Items(std::vector<Value> items) {
  Value value = Integer(0);
  value.items_ = std::move(items);
  return value;
}

void WriteValue(ByteWriter& out, const Value& value) {
  out.Put(value.is_null());
  if (value.is_null()) return;
  out.Put(value.integer());
  out.PutText(value.bytes());
  out.PutVarint(value.items().size());
  for (const Value& item : value.items()) WriteValue(out, item);
}

void Read(ByteReader& in, Value& value) {
  value = {};
  if (in.Get<uint8_t>() != 0) return;
  value = Value::Integer(in.Get<Int128>());
  value.bytes_ = in.GetText();
  value.items_.resize(in.GetVarint());
  for (Value& item : value.items_) Read(in, item);
}

}  // namespace minispark::sql
