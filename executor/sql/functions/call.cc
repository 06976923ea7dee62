#include "executor/sql/functions/call.h"

#include "executor/sql/display.h"

namespace minispark::sql {

CallSettings CallSettings::Of(const Expr& call) {
  if (call.value.is_null()) return {};
  const std::vector<Value>& items = call.value.items();
  return {static_cast<OnError>(items.at(0).integer()), items.at(1).bytes()};
}

Value CallSettings::ToValue() const {
  if (on_error == OnError::kThrow && zone.empty()) return {};
  return Value::Items({Value::Integer(static_cast<int>(on_error)), Value::Bytes(zone)});
}

std::nullopt_t Call::Fail(const char* condition, const std::string& message) const {
  if (on_error != OnError::kThrow) return std::nullopt;
  constexpr size_t kLongestPlace = 200;
  std::string place = expr == nullptr ? "" : Display(*expr);
  if (place.size() > kLongestPlace) place = expr->name + "(...)";
  throw SqlError(condition, message + (place.empty() ? "" : " in " + place) +
                                ". To tolerate this, use a try_ function such as try_cast or "
                                "try_divide, or set spark.sql.ansi.enabled=false.");
}

std::nullopt_t Call::Overflow(const char* condition) const {
  return Fail(condition, "The result overflows the type " + type.ToString());
}

Vector Call::NewResult() const {
  Vector result = Vector::Flat(type, rows);
  if (type.layout() == Layout::kText || type.layout() == Layout::kRange) {
    std::memset(result.mutable_data<char>(), 0, WidthOf(type.layout()) * rows);
  }
  for (const Vector& arg : args) {
    if (arg.size() > 0) AddNullsOf(arg, result);
  }
  return result;
}

void AddNullsOf(const Vector& source, Vector& result) {
  const uint8_t* __restrict from = source.nulls();
  if (from == nullptr || (source.is_constant() && from[0] == 0)) return;
  uint8_t* __restrict to = result.mutable_nulls();
  const int rows = result.size();
  if (source.is_constant()) {
    std::memset(to, 1, rows);
  } else {
    for (int row = 0; row < rows; ++row) to[row] |= from[row];
  }
}

}  // namespace minispark::sql
