#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace minispark::inspect {

// One named value of a record, which prints both as a table's cell and as JSON.
struct Field {
  enum class Unit { kPlain, kBytes, kMicros, kUnixMicros };
  using Record = std::vector<Field>;
  // A record inside another.
  struct Object {
    Record fields;
  };
  using Value = std::variant<std::monostate, int64_t, bool, std::string, std::vector<int64_t>,
                             std::vector<Record>, Object>;

  const char* key;
  // The column's heading. Null for a field that only JSON has.
  const char* heading;
  Value value;
  Unit unit = Unit::kPlain;
};
using Record = Field::Record;

// The record must have it.
const Field& FieldOf(const Record& record, std::string_view key);
template <class T>
const T& ValueOf(const Record& record, std::string_view key) {
  return std::get<T>(FieldOf(record, key).value);
}

std::vector<int64_t> ListOf(const auto& numbers) { return {numbers.begin(), numbers.end()}; }

// Null if there is nothing, or the text is empty.
template <class T>
Field::Value OrNull(const std::optional<T>& value) {
  return value ? Field::Value(*value) : Field::Value();
}
inline Field::Value OrNull(const std::string& text) {
  return text.empty() ? Field::Value() : Field::Value(text);
}

// Sizes are in bytes, durations in seconds, and times in RFC 3339. Bytes that are not UTF-8 become
// U+FFFD. With an `indent` of -1, it is all one line.
std::string JsonText(const Record& record, int indent = -1);
std::string JsonText(const std::vector<Record>& records, int indent = -1);

// With U+FFFD for the bytes that are not UTF-8.
std::string ValidUtf8(const std::string& text);

}  // namespace minispark::inspect
