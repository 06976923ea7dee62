#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace minispark::cli {

// One named value of a record, which prints both as a table's cell and as JSON.
struct Field {
  enum class Unit { kPlain, kBytes, kMicros, kUnixMicros };
  using Record = std::vector<Field>;

  const char* key;
  // The column's heading. Null for a field that only JSON has.
  const char* heading;
  std::variant<std::monostate, int64_t, std::string, std::vector<int64_t>, std::vector<Record>>
      value;
  Unit unit = Unit::kPlain;
};
using Record = Field::Record;

// Aligned columns, or `if_empty` if there are no records.
void PrintTable(const std::vector<Record>& records, const char* if_empty);

// Sizes are in bytes, durations in seconds, and times in RFC 3339.
void PrintJson(const std::vector<Record>& records);
void PrintJson(const Record& record);

// With control characters as spaces, so that users' text cannot steer a terminal.
std::string Printable(std::string text);

}  // namespace minispark::cli
