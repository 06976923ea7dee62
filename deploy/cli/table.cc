#include "deploy/cli/table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include "common/units.h"

namespace minispark::cli {
namespace {

using Unit = Field::Unit;

constexpr size_t kMaxCellLength = 160;

std::string CellOf(const Field& field) {
  if (const auto* text = std::get_if<std::string>(&field.value)) {
    return Printable(text->size() > kMaxCellLength ? text->substr(0, kMaxCellLength) + "..."
                                                   : *text);
  }
  if (const auto* list = std::get_if<std::vector<int64_t>>(&field.value)) {
    return list->empty() ? "-" : absl::StrJoin(*list, ",");
  }
  if (const auto* records = std::get_if<std::vector<Record>>(&field.value)) {
    return std::to_string(records->size());
  }
  const auto* number = std::get_if<int64_t>(&field.value);
  if (number == nullptr) return "-";
  switch (field.unit) {
    case Unit::kBytes:
      return *number == 0 ? "-" : FormatBytes(*number);
    case Unit::kMicros:
      return FormatMicros(*number);
    case Unit::kUnixMicros:
      return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixMicros(*number),
                              absl::LocalTimeZone());
    default:
      return std::to_string(*number);
  }
}

}  // namespace

void PrintTable(const std::vector<Record>& records, const char* if_empty) {
  if (records.empty()) {
    absl::PrintF("%s\n", if_empty);
    return;
  }
  std::vector<std::string> lines(records.size() + 1);
  for (size_t column = 0; column < records.front().size(); ++column) {
    if (records.front()[column].heading == nullptr) continue;
    std::vector<std::string> cells = {records.front()[column].heading};
    bool numeric = false;
    for (const Record& record : records) {
      cells.push_back(CellOf(record[column]));
      numeric |= std::holds_alternative<int64_t>(record[column].value) &&
                 record[column].unit != Unit::kUnixMicros;
    }
    const int width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t row = 0; row < cells.size(); ++row) {
      absl::StrAppendFormat(&lines[row], "%*s  ", numeric ? width : -width, cells[row]);
    }
  }
  for (const std::string& line : lines)
    absl::PrintF("%s\n", absl::StripTrailingAsciiWhitespace(line));
}

void PrintJson(const std::vector<Record>& records) { absl::PrintF("%s\n", JsonText(records, 2)); }
void PrintJson(const Record& record) { absl::PrintF("%s\n", JsonText(record, 2)); }

std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; }, ' ');
  return text;
}

}  // namespace minispark::cli
