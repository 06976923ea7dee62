#include "executor/sql/formats/json/printer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/json/document.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {

JsonPrinter::JsonPrinter(const Options& options)
    : format_(ValueFormat::ForWriting(options)),
      omits_nulls_(options.Flag("ignoreNullFields", true)),
      is_pretty_(options.Flag("pretty")),
      escapes_non_ascii_(options.Flag("writeNonAsciiCharacterAsCodePoint")) {}

void JsonPrinter::PrintString(std::string_view text, std::string& out) const {
  if (!escapes_non_ascii_) return PrintJsonString(text, out);
  std::string quoted;
  PrintJsonString(text, quoted);
  for (std::string_view rest = quoted; !rest.empty();) {
    const uint32_t code = CodePointOf(TakeChar(rest));
    if (code < 0x80) {
      out += static_cast<char>(code);
    } else if (code < 0x10000) {
      absl::StrAppendFormat(&out, "\\u%04X", code);
    } else {
      absl::StrAppendFormat(&out, "\\u%04X\\u%04X", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    }
  }
}

void JsonPrinter::PrintKey(std::string_view key, std::string& out) const {
  if (out.back() != '{') out += ',';
  if (is_pretty_) out.append("\n").append(2 * depth_, ' ');
  PrintString(key, out);
  is_pretty_ ? out += " : " : out += ':';
}

void JsonPrinter::EndObject(std::string& out) {
  --depth_;
  if (is_pretty_) out.back() == '{' ? out += ' ' : out.append("\n").append(2 * depth_, ' ');
  out += '}';
}

void JsonPrinter::PrintObject(const Schema& fields, const Vector* columns, int row,
                              std::string& out) {
  out += '{';
  ++depth_;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (omits_nulls_ && columns[i].IsNull(row)) continue;
    PrintKey(fields[i].name, out);
    Print(columns[i], fields[i].type, row, out);
  }
  EndObject(out);
}

void JsonPrinter::PrintMap(const Vector& values, const Type& type, Range range, std::string& out) {
  if (type.children()[0].type.is_nested()) ThrowUnsupported("nested map keys in JSON");
  out += '{';
  ++depth_;
  for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
    PrintKey(TextOf(values.child(0), item), out);
    Print(values.child(1), type.children()[1].type, item, out);
  }
  EndObject(out);
}

void JsonPrinter::PrintArray(const Vector& values, const Type& type, Range range,
                             std::string& out) {
  out += '[';
  for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
    if (item > range.offset) out += ',';
    if (is_pretty_) out += ' ';
    Print(values.child(0), type.children()[0].type, item, out);
  }
  if (is_pretty_) out += ' ';
  out += ']';
}

const std::string& JsonPrinter::TextOf(const Vector& values, int row) {
  text_.clear();
  format_.Print(values, row, text_);
  if (values.type().is(TypeId::kBinary)) text_ = absl::Base64Escape(text_);
  return text_;
}

void JsonPrinter::Print(const Vector& values, const Type& type, int row, std::string& out) {
  if (values.IsNull(row)) {
    out += "null";
  } else if (type.is(TypeId::kStruct)) {
    PrintObject(type.children(), type.children().empty() ? nullptr : &values.child(0),
                values.EntryOf(row), out);
  } else if (type.is(TypeId::kMap)) {
    PrintMap(values, type, values.At<Range>(row), out);
  } else if (type.is(TypeId::kArray)) {
    PrintArray(values, type, values.At<Range>(row), out);
  } else if (type.is(TypeId::kVariant)) {
    format_.Print(values, row, out);
  } else {
    const std::string& text = TextOf(values, row);
    // NaN and the infinities are quoted.
    const bool is_bare =
        type.is(TypeId::kBoolean) || (type.is_numeric() && absl::ascii_isdigit(text.back()));
    is_bare ? void(out += text) : PrintString(text, out);
  }
}

}  // namespace minispark::sql
