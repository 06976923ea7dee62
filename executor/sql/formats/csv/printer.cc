#include "executor/sql/formats/csv/printer.h"

#include "executor/sql/display.h"

namespace minispark::sql {

CsvPrinter::CsvPrinter(const Options& options, bool spells_bytes)
    : format_(ValueFormat::ForWriting(options)),
      dialect_(CsvDialect::Of(options)),
      null_value_(options.Find("nullValue")),
      empty_value_(
          options.Get("emptyValue", std::string(dialect_.quote != 0 ? 2 : 0, dialect_.quote))),
      quotes_all_(options.Flag("quoteAll")),
      quotes_quotes_(options.Flag("escapeQuotes", true)),
      spells_bytes_(spells_bytes) {
  dialect_.trims_start = options.Flag("ignoreLeadingWhiteSpace", true);
  dialect_.trims_end = options.Flag("ignoreTrailingWhiteSpace", true);
}

void CsvPrinter::PrintHeader(const Schema& schema, std::string& out) const {
  for (const Field& field : schema) {
    if (&field != schema.data()) out += dialect_.separator;
    PrintCell(field.name, out);
  }
}

void CsvPrinter::PrintRow(std::span<const Vector> columns, int row, std::string& out) {
  for (const Vector& column : columns) {
    if (&column != columns.data()) out += dialect_.separator;
    if (column.IsNull(row)) {
      const std::string_view text = null_value_ ? *null_value_ : std::string_view();
      quotes_all_ ? PrintQuoted(text, out) : void(out += text);
      continue;
    }
    cell_.clear();
    Spell(column, row);
    PrintCell(cell_, out);
  }
}

// Unless `nullValue` names it, a NULL within a value leaves only its comma.
void CsvPrinter::SpellItem(const Vector& values, int row, bool is_first) {
  if (values.IsNull(row) && !null_value_) return;
  if (!is_first) cell_ += ' ';
  values.IsNull(row) ? void(cell_ += *null_value_) : Spell(values, row);
}

void CsvPrinter::Spell(const Vector& values, int row) {
  const Type& type = values.type();
  if (spells_bytes_ && type.is(TypeId::kBinary)) {
    cell_ += Display(values.ValueAt(row), type);
    return;
  }
  if (!type.is_nested()) return format_.Print(values, row, cell_);
  const bool is_struct = type.is(TypeId::kStruct);
  const Range items =
      is_struct ? Range{0, static_cast<uint32_t>(type.children().size())} : values.At<Range>(row);
  cell_ += type.is(TypeId::kArray) ? '[' : '{';
  for (uint32_t i = 0; i < items.size; ++i) {
    if (i > 0) cell_ += ',';
    SpellItem(values.child(is_struct ? i : 0), is_struct ? values.EntryOf(row) : items.offset + i,
              i == 0);
    if (!type.is(TypeId::kMap)) continue;
    cell_ += " ->";
    SpellItem(values.child(1), items.offset + i, /*is_first=*/false);
  }
  cell_ += type.is(TypeId::kArray) ? ']' : '}';
}

bool CsvPrinter::NeedsQuotes(std::string_view text) const {
  if (quotes_all_ || text[0] == dialect_.quote || text[0] == dialect_.comment) return true;
  for (const char c : text) {
    if (c == '\n' || c == '\r' || c == dialect_.line_end) return true;
    if (c == dialect_.quote && quotes_quotes_) return true;
  }
  return text.find(dialect_.separator) != text.npos;
}

void CsvPrinter::PrintCell(std::string_view text, std::string& out) const {
  const auto is_blank = [](char c) { return static_cast<uint8_t>(c) <= ' '; };
  while (dialect_.trims_start && !text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (dialect_.trims_end && !text.empty() && is_blank(text.back())) text.remove_suffix(1);
  if (!text.empty() && NeedsQuotes(text)) return PrintQuoted(text, out);
  out += text.empty() ? empty_value_ : text;
}

void CsvPrinter::PrintQuoted(std::string_view text, std::string& out) const {
  if (dialect_.quote == 0) {
    out += text;
    return;
  }
  const char escape = dialect_.escape != 0 ? dialect_.escape : dialect_.quote;
  out += dialect_.quote;
  for (const char c : text) {
    if (c == dialect_.quote || c == escape) out += escape;
    out += c;
  }
  out += dialect_.quote;
}

}  // namespace minispark::sql
