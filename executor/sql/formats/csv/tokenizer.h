#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "executor/sql/formats/options.h"

namespace minispark::sql {

class TextInput;

// How records and cells are marked. A character that is 0 is not in use.
struct CsvDialect {
  // With Spark's defaults for reading.
  static CsvDialect Of(const Options& options);

  std::string separator = ",";
  char quote = '"';
  // Within quotes it may stand before a quote or itself. A doubled quote is a quote too.
  char escape = '\\';
  char comment = 0;
  // Instead of LF, CRLF and CR.
  char line_end = 0;
  bool quotes_span_lines = true;
  bool trims_start = false;
  bool trims_end = false;
  // A record beyond these is an error in every mode. Negative for no limit.
  int64_t most_cells = -1;
  int64_t most_characters = -1;
};

struct CsvCell {
  std::string_view text;
  bool is_quoted = false;
};

// Which cells are NULL, by `nullValue` and `emptyValue`.
class CsvNulls {
 public:
  explicit CsvNulls(const Options& options)
      : null_value_(options.Get("nullValue")), empty_value_(options.Get("emptyValue")) {}

  // Nothing for NULL, which a missing cell is too.
  std::optional<std::string_view> TextOf(const std::vector<CsvCell>& cells, size_t place) const {
    if (place >= cells.size()) return std::nullopt;
    const CsvCell& cell = cells[place];
    if (cell.text.empty() && !cell.is_quoted) return std::nullopt;
    const std::string_view text = cell.text.empty() ? empty_value_ : cell.text;
    if (text == null_value_) return std::nullopt;
    return text;
  }

 private:
  const std::string null_value_;
  const std::string empty_value_;
};

class CsvTokenizer {
 public:
  explicit CsvTokenizer(const CsvDialect& dialect);

  // Splits the first line of `text`, and gives the bytes that it takes with its line break. Gives 0
  // if more text is needed to tell. The results are valid until the next call.
  size_t Split(std::string_view text, bool is_last);
  // Consumes and splits the next line that has cells. False at the end.
  bool NextRecord(TextInput& input);

  // None for a blank line or a comment.
  const std::vector<CsvCell>& cells() const { return cells_; }
  std::string_view record() const { return record_; }
  // A sentence, or null if its quotes are in order.
  const char* fault() const { return fault_; }
  // A sentence, or null if the record is within the dialect's limits.
  const char* excess() const {
    return dialect_.most_cells < 0 && dialect_.most_characters < 0 ? nullptr : FindExcess();
  }

 private:
  template <class Bytes>
  auto MatchesLineEnd(Bytes bytes) const {
    const auto [first, second] = line_ends_;
    return (bytes == first) | (bytes == second);
  }
  bool IsLineEnd(char c) const { return MatchesLineEnd(static_cast<uint8_t>(c)); }
  bool IsBlank(const char* at) const { return (*at == ' ' || *at == '\t') && !EndsCell(at); }
  const char* FindExcess() const;
  bool EndsCell(const char* at) const;
  const char* SkipBlanks(const char* at) const;
  const char* FindCellEnd(const char* at) const;
  const char* ReadPlain(const char* start, const char* at);
  const char* ReadQuoted(const char* start);
  std::string_view Unescape(std::string_view text);
  bool IsEscape(const char* at) const;

  const CsvDialect dialect_;
  std::array<uint8_t, 2> line_ends_ = {'\n', '\r'};
  const char* end_ = nullptr;
  std::vector<CsvCell> cells_;
  std::deque<std::string> unescaped_;
  std::string_view record_;
  const char* fault_ = nullptr;
};

}  // namespace minispark::sql
