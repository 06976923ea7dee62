#include "executor/sql/formats/csv/tokenizer.h"

#include <algorithm>

#include "executor/sql/formats/byte_search.h"
#include "executor/sql/formats/text_input.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {

CsvDialect CsvDialect::Of(const Options& options) {
  const std::string line_end = options.Get("lineSep");
  CsvDialect dialect{
      .separator = options.Get("sep", options.Get("delimiter", ",")),
      .quote = options.Character("quote", '"'),
      .escape = options.Character("escape", '\\'),
      .comment = options.Character("comment", 0),
      .line_end = line_end == "\r\n" || line_end == "\n" ? '\0' : options.Character("lineSep", 0),
      .quotes_span_lines = options.Flag("multiLine", true),
      .trims_start = options.Flag("ignoreLeadingWhiteSpace"),
      .trims_end = options.Flag("ignoreTrailingWhiteSpace"),
      .most_cells = options.Number("maxColumns", -1),
      .most_characters = options.Number("maxCharsPerColumn", -1)};
  if (dialect.separator == "\\t") dialect.separator = "\t";
  if (dialect.separator.empty()) options.ThrowInvalid("sep", "at least one character");
  return dialect;
}

CsvTokenizer::CsvTokenizer(const CsvDialect& dialect) : dialect_(dialect) {
  if (dialect.line_end != 0) line_ends_.fill(dialect.line_end);
}

const char* CsvTokenizer::FindExcess() const {
  if (dialect_.most_cells >= 0 && std::ssize(cells_) > dialect_.most_cells) {
    return "The row has more cells than `maxColumns`.";
  }
  const auto is_too_long = [&](const CsvCell& cell) {
    return dialect_.most_characters >= 0 && CountChars(cell.text) > dialect_.most_characters;
  };
  return std::ranges::any_of(cells_, is_too_long) ? "A cell is longer than `maxCharsPerColumn`."
                                                  : nullptr;
}

inline bool CsvTokenizer::EndsCell(const char* at) const {
  if (at == end_) return true;
  if (*at != dialect_.separator[0]) return IsLineEnd(*at);
  return dialect_.separator.size() == 1 || IsLineEnd(*at) ||
         std::string_view(at, end_).starts_with(dialect_.separator);
}

const char* CsvTokenizer::SkipBlanks(const char* at) const {
  while (at < end_ && IsBlank(at)) ++at;
  return at;
}

inline const char* CsvTokenizer::FindCellEnd(const char* at) const {
  const uint8_t separator = dialect_.separator[0];
  for (;; ++at) {
    at = FindByte(at, end_,
                  [&](auto bytes) { return (bytes == separator) | MatchesLineEnd(bytes); });
    if (EndsCell(at)) return at;
  }
}

inline const char* CsvTokenizer::ReadPlain(const char* start, const char* at) {
  const char* const end = FindCellEnd(at);
  const char* last = end;
  while (dialect_.trims_end && last > start && IsBlank(last - 1)) --last;
  cells_.push_back({{start, last}});
  return end;
}

inline bool CsvTokenizer::IsEscape(const char* at) const {
  if (at + 1 == end_) return false;
  if (*at == dialect_.quote) return at[1] == dialect_.quote;
  return *at == dialect_.escape && *at != 0 && (at[1] == dialect_.quote || at[1] == *at);
}

std::string_view CsvTokenizer::Unescape(std::string_view text) {
  std::string& plain = unescaped_.emplace_back();
  for (const char* at = text.begin(); at < text.end(); ++at) {
    if (IsEscape(at)) ++at;
    plain += *at;
  }
  return plain;
}

const char* CsvTokenizer::ReadQuoted(const char* start) {
  bool has_escapes = false;
  // Whether it may have swallowed cells, had it been meant to end earlier.
  bool is_suspect = false;
  const char* at = start + 1;
  const auto is_special = [this](auto bytes) {
    return (bytes == static_cast<uint8_t>(dialect_.quote)) |
           (bytes == static_cast<uint8_t>(dialect_.escape)) | MatchesLineEnd(bytes);
  };
  for (; (at = FindByte(at, end_, is_special)) < end_; ++at) {
    if (*at == dialect_.quote || *at == dialect_.escape) {
      if (IsEscape(at)) {
        has_escapes = true;
        is_suspect = is_suspect || *at != at[1];
        ++at;
      } else if (*at == dialect_.quote) {
        break;
      }
    } else {
      if (!dialect_.quotes_span_lines) break;
      is_suspect = true;
    }
  }
  const bool is_closed = at < end_ && *at == dialect_.quote;
  const char* const after = is_closed ? SkipBlanks(at + 1) : at;
  if (is_closed ? is_suspect && !EndsCell(after) : dialect_.quotes_span_lines) {
    fault_ =
        "A quoted cell is not closed properly. If a backslash before a quote is plain text, set "
        "the option `escape` to '\"'.";
  }
  // As in Spark, a cell such as `"big" box` stays as it is.
  if (!EndsCell(after)) return ReadPlain(start, after);
  const std::string_view text(start + 1, at);
  cells_.push_back({has_escapes ? Unescape(text) : text, true});
  return after;
}

size_t CsvTokenizer::Split(std::string_view text, bool is_last) {
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  fault_ = nullptr;
  end_ = text.end();
  const char* at = SkipBlanks(text.begin());
  if (dialect_.comment != 0 && text.starts_with(dialect_.comment)) {
    while (at < end_ && !IsLineEnd(*at)) ++at;
  } else if (at < end_ && !IsLineEnd(*at)) {
    for (at = text.begin();; at += dialect_.separator.size()) {
      if (dialect_.trims_start) at = SkipBlanks(at);
      const bool is_quoted = at < end_ && *at == dialect_.quote && *at != 0;
      at = is_quoted ? ReadQuoted(at) : ReadPlain(at, at);
      if (at == end_ || IsLineEnd(*at)) break;
    }
  }
  if (end_ - at < 2 && !is_last) return 0;
  record_ = {text.begin(), at};
  const bool is_crlf = dialect_.line_end == 0 && std::string_view(at, end_).starts_with("\r\n");
  return std::min(text.size(), record_.size() + (is_crlf ? 2 : 1));
}

bool CsvTokenizer::NextRecord(TextInput& input) {
  while (!input.text().empty() || !input.is_last()) {
    const size_t size = Split(input.text(), input.is_last());
    size > 0 ? input.Consume(size) : input.ReadMore();
    if (size > 0 && !cells_.empty()) return true;
  }
  return false;
}

}  // namespace minispark::sql
