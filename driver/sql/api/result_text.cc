#include "driver/sql/api/result_text.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>

#include "common/units.h"
#include "executor/sql/display.h"
#include "executor/sql/functions/valid_utf8.h"

namespace minispark::sql {
namespace {

using Cells = std::vector<std::string>;

constexpr char32_t kReplacement = 0xFFFD;
constexpr size_t kLeastWidth = 3;

char32_t TakeCharacter(std::string_view& text) {
  return TakeValidChar(text).value_or(kReplacement);
}

// Control characters in `named` become a backslash and the letter after them, those in `kept` stay,
// and the others become \uXXXX.
std::string Escaped(std::string_view text, std::string_view named, std::string_view kept = "") {
  std::string out;
  while (!text.empty()) {
    const char* start = text.data();
    const char32_t code = TakeCharacter(text);
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    if (code == kReplacement) {
      out += "\uFFFD";
    } else if (!is_control || kept.find(*start) != std::string_view::npos) {
      out.append(start, text.data());
    } else if (const size_t place = named.find(*start); place != std::string_view::npos) {
      out += {'\\', named[place + 1]};
    } else {
      absl::StrAppendFormat(&out, "\\u%04X", static_cast<unsigned>(code));
    }
  }
  return out;
}

// The ranges that Spark gives two columns.
bool IsWide(char32_t code) {
  constexpr std::pair<char32_t, char32_t> kRanges[] = {
      {0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF},   {0xFE10, 0xFE19},
      {0xFE30, 0xFE6F}, {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}, {0x10000, 0x10FFFF}};
  return std::ranges::any_of(
      kRanges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

size_t WidthOf(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += IsWide(TakeCharacter(text)) ? 2 : 1;
  return width;
}

std::string_view FirstCharacters(std::string_view text, int count) {
  std::string_view rest = text;
  for (; count > 0 && !rest.empty(); --count) TakeCharacter(rest);
  return text.substr(0, text.size() - rest.size());
}

std::string TableCell(const std::string& text, int truncate) {
  std::string cell = Escaped(text, "\nn\rr\tt\ff\bb\vv\aa");
  if (truncate <= 0 || FirstCharacters(cell, truncate).size() == cell.size()) return cell;
  if (truncate < 4) return std::string(FirstCharacters(cell, truncate));
  return std::string(FirstCharacters(cell, truncate - 3)) + "...";
}

// Calls `visit` on the values of each of the first rows.
void ForEachRow(const Result& result, int64_t rows,
                const std::function<void(const std::vector<Value>&)>& visit) {
  std::vector<Value> values(result.schema.size());
  for (const Batch& batch : result.batches) {
    for (int row = 0; row < batch.rows && rows-- > 0; ++row) {
      for (size_t at = 0; at < values.size(); ++at) values[at] = batch.columns[at].ValueAt(row);
      visit(values);
    }
  }
}

// The names, and then the first rows.
std::vector<Cells> CellsOf(const Result& result, int64_t rows, int truncate) {
  const Schema& schema = result.schema;
  std::vector<Cells> lines(1);
  for (const Field& column : schema) lines[0].push_back(TableCell(column.name, 0));
  ForEachRow(result, rows, [&](const std::vector<Value>& values) {
    Cells& cells = lines.emplace_back();
    for (size_t at = 0; at < values.size(); ++at) {
      cells.push_back(TableCell(Display(values[at], schema[at].type, result.time_zone), truncate));
    }
  });
  return lines;
}

std::string Footnote(const Result& result, int64_t rows) {
  return result.rows() > rows ? "only showing top " + Plural(rows, "row") : "";
}

std::string CsvField(const std::string& text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
}

std::string JsonText(const std::string& text) {
  return '"' + Escaped(absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\nn\rr\tt") +
         '"';
}

std::string Json(const Value& value, const Type& type, const std::string& zone) {
  if (value.is_null()) return "null";
  if (type.is(TypeId::kBinary)) return JsonText(absl::Base64Escape(value.bytes()));
  if (!type.is_nested()) {
    const bool is_bare = type.is_floating() ? std::isfinite(value.real())
                                            : type.is_numeric() || type.is(TypeId::kBoolean);
    return is_bare ? Display(value, type, zone) : JsonText(Display(value, type, zone));
  }
  const std::vector<Value>& items = value.items();
  const Schema& parts = type.children();
  std::string out = type.is(TypeId::kArray) ? "[" : "{";
  for (size_t at = 0; at < items.size(); ++at) {
    if (at > 0) out += ',';
    if (type.is(TypeId::kStruct)) out += JsonText(parts[at].name) + ':';
    if (type.is(TypeId::kMap)) out += JsonText(Display(items[at++], parts[0].type, zone)) + ':';
    out += Json(items[at], parts[at % parts.size()].type, zone);
  }
  return out + (type.is(TypeId::kArray) ? ']' : '}');
}

}  // namespace

int64_t Result::rows() const {
  int64_t count = 0;
  for (const Batch& batch : batches) count += batch.rows;
  return count;
}

std::string FormatTable(const Result& result, int64_t rows, int truncate) {
  const Schema& schema = result.schema;
  const std::vector<Cells> lines = CellsOf(result, rows, truncate);
  std::vector<size_t> widths(schema.size(), kLeastWidth);
  std::string rule = schema.empty() ? "++" : "+";
  for (size_t at = 0; at < widths.size(); ++at) {
    for (const Cells& cells : lines) widths[at] = std::max(widths[at], WidthOf(cells[at]));
    rule.append(widths[at], '-') += '+';
  }
  rule += '\n';

  std::string out = rule;
  for (const Cells& cells : lines) {
    out += schema.empty() ? "||" : "|";
    for (size_t at = 0; at < cells.size(); ++at) {
      const std::string padding(widths[at] - WidthOf(cells[at]), ' ');
      out += (truncate > 0 ? padding + cells[at] : cells[at] + padding) + '|';
    }
    out += '\n';
    if (&cells == &lines.front()) out += rule;
  }
  out += rule;
  return out + Footnote(result, rows);
}

std::string FormatRecords(const Result& result, int64_t rows, int truncate) {
  const std::vector<Cells> lines = CellsOf(result, rows, truncate);
  if (lines.size() == 1) return "(0 rows)";
  size_t name_width = kLeastWidth;
  size_t value_width = kLeastWidth;
  for (const Cells& cells : lines) {
    size_t& width = &cells == &lines.front() ? name_width : value_width;
    for (const std::string& cell : cells) width = std::max(width, WidthOf(cell));
  }
  const auto padded = [](const std::string& text, size_t width, char filler) {
    return text + std::string(width - std::min(width, WidthOf(text)), filler);
  };
  std::string out;
  for (size_t row = 1; row < lines.size(); ++row) {
    out += padded("-RECORD " + std::to_string(row - 1), name_width + value_width + 5, '-') + '\n';
    for (size_t at = 0; at < lines[row].size(); ++at) {
      out += ' ' + padded(lines[0][at], name_width, ' ') + " | " +
             padded(lines[row][at], value_width, ' ') + " \n";
    }
  }
  return out + Footnote(result, rows);
}

std::string FormatHtml(const Result& result, int64_t rows, int truncate) {
  const std::vector<Cells> lines = CellsOf(result, rows, truncate);
  std::string out = "<table border='1'>\n";
  for (const Cells& cells : lines) {
    const char* tag = &cells == &lines.front() ? "th" : "td";
    out += "<tr>";
    for (const std::string& cell : cells) {
      absl::StrAppendFormat(
          &out, "<%s>%s</%s>", tag,
          absl::StrReplaceAll(cell,
                              {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}),
          tag);
    }
    out += "</tr>\n";
  }
  const std::string footnote = Footnote(result, rows);
  return out + "</table>\n" + footnote + (footnote.empty() ? "" : "\n");
}

void FormatCsv(const Result& result, const PrintRecord& print) {
  const Schema& schema = result.schema;
  const auto print_fields = [&](const std::function<std::string(size_t)>& field) {
    std::string line;
    for (size_t at = 0; at < schema.size(); ++at) line += (at == 0 ? "" : ",") + field(at);
    print(line + '\n');
  };
  print_fields([&](size_t at) { return CsvField(schema[at].name); });
  ForEachRow(result, result.rows(), [&](const std::vector<Value>& values) {
    print_fields([&](size_t at) {
      return values[at].is_null()
                 ? ""
                 : CsvField(Display(values[at], schema[at].type, result.time_zone));
    });
  });
}

void FormatJson(const Result& result, const PrintRecord& print) {
  const Type row = Type::Struct(result.schema);
  ForEachRow(result, result.rows(), [&](const std::vector<Value>& values) {
    print(Json(Value::Items(values), row, result.time_zone) + '\n');
  });
}

std::string Printable(std::string_view text) { return Escaped(text, "\rr", "\n\t"); }

}  // namespace minispark::sql
