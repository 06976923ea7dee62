#include "executor/sql/formats/csv/layout.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <span>

#include "executor/sql/formats/record_reader.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {
namespace {

constexpr size_t kRecordsForDialect = 100;
constexpr size_t kRecordsForNumbers = 1000;
constexpr size_t kMostTitleLines = 10;

struct Record {
  std::vector<std::string> cells;
  // Where it ends in the text.
  size_t end = 0;
  bool follows_blank_line = false;
};

// The first records, as one dialect splits them.
struct Sample {
  size_t width() const { return titles < records.size() ? records[titles].cells.size() : 0; }
  bool is_even() const { return width() > 1 && uneven == 0; }

  std::vector<Record> records;
  // How many of them stand above the header.
  size_t titles = 0;
  // The first may be titles or the header.
  bool is_unclear = false;
  int uneven = 0;
  int faults = 0;
};

bool IsFilled(const std::string& cell) { return !TrimBlanks(cell).empty(); }

bool LooksLikeHeader(const Record& record) {
  const size_t filled = std::ranges::count_if(record.cells, IsFilled);
  return filled > 1 && filled + 1 >= record.cells.size() &&
         std::ranges::none_of(record.cells, [](const std::string& cell) {
           return InferNumber(TrimBlanks(cell), /*drops_zeros=*/true).has_value();
         });
}

// Lines with nothing past their first cell, above a header that has rows as wide below it.
size_t CountTitles(const std::vector<Record>& records) {
  const auto header = std::ranges::find_if(records, [](const Record& record) {
    return std::any_of(record.cells.begin() + 1, record.cells.end(), IsFilled);
  });
  const size_t titles = header - records.begin();
  const bool has_table = titles <= kMostTitleLines && titles + 1 < records.size() &&
                         LooksLikeHeader(*header) && header[1].cells.size() == header->cells.size();
  return has_table ? titles : 0;
}

// Whether some column has only numbers or dates below this record, which has neither.
bool HeadsValues(std::span<const Record> records) {
  static const ValueFormat& format = *new ValueFormat({});
  const auto is_value = [](const std::string& cell) {
    return PlainNumber(cell, DecimalMark::kComma) || PlainNumber(cell, DecimalMark::kPoint) ||
           !format.Infer(cell, /*drops_zeros=*/true).is(TypeId::kString);
  };
  for (size_t column = 0; column < records[0].cells.size(); ++column) {
    int values = 0;
    int texts = 0;
    for (const Record& record : records.subspan(1)) {
      if (column >= record.cells.size() || !IsFilled(record.cells[column])) continue;
      ++(is_value(record.cells[column]) ? values : texts);
    }
    // A stray word, such as "n/a" or "Total", does not make a column of text.
    if (values > texts && !is_value(records[0].cells[column])) return true;
  }
  return false;
}

// Whether the lines above `header` read as no column's name does.
bool ReadAsTitles(std::span<const Record> titles, const Record& header) {
  const std::vector<std::string> words = absl::StrSplit(titles[0].cells[0], ' ', absl::SkipEmpty());
  // As a header, a line without padding would be too narrow, unless the rows below are "Doe, J".
  const bool is_narrow = titles[0].cells.size() == 1 && !header.cells[1].starts_with(' ');
  return words.size() >= (is_narrow ? 2 : 3) || header.follows_blank_line ||
         std::ranges::none_of(titles.back().cells, IsFilled);
}

// Spark and minispark name their files so. Those have no titles, and what looks like another
// separator in them is data.
bool IsWrittenByEngine(const std::string& path) {
  return fnmatch("part-[0-9][0-9][0-9][0-9][0-9]*-*[-.]c[0-9][0-9][0-9]*",
                 path.c_str() + (path.rfind('/') + 1), 0) == 0;
}

class Sniffer {
 public:
  Sniffer(const ScanSpec& spec, const FileInfo& file, TextInput& input)
      : spec_(spec),
        options_(spec.options),
        input_(input),
        has_header_(options_.Flag("header")),
        is_plain_(IsWrittenByEngine(file.path)),
        mends_(!is_plain_ && !options_.Find("skipRows") &&
               (ParseModeOf(options_) == ParseMode::kDefault ||
                ParseModeOf(options_) == ParseMode::kFailFast)),
        layout_{CsvDialect::Of(options_)} {}

  CsvLayout Run() {
    SkipRows();
    const bool is_told = ReadSeparatorLine() || options_.Find("sep") || options_.Find("delimiter");
    while (Take(layout_.dialect, 1).records.empty() && !input_.is_last()) input_.ReadMore();
    if (!is_told && !is_plain_) ChooseSeparator();
    if (!options_.Find("escape")) ChooseEscape();
    const Sample sample = Take(layout_.dialect, kRecordsForNumbers);
    if (sample.records.empty()) return layout_;
    if (sample.is_unclear) {
      input_.Fail(input_.text().data(),
                  "It is unclear whether " + Excerpt(sample.records[0].cells[0]) +
                      " is a title or the header. Set the option `skipRows` to the number of lines "
                      "above the header, which may be 0.");
    }
    if (sample.titles > 0) Note("Skipped " + std::to_string(sample.titles) + " lines of titles.");
    NameColumns(sample.records[sample.titles].cells);
    for (size_t column = 0; column < sample.width(); ++column) {
      layout_.marks.push_back(MarkOf(sample, column));
    }
    if (has_header_) input_.Consume(sample.records[sample.titles].end);
    return layout_;
  }

 private:
  void Note(std::string finding) { layout_.findings.push_back(std::move(finding)); }

  void SkipRows() {
    const int64_t rows = options_.Number("skipRows", 0);
    if (rows < 0) options_.ThrowInvalid("skipRows", "at least 0");
    for (int64_t row = 0; row < rows && input_.NextLine(options_.Get("lineSep")); ++row) {
    }
  }

  // Lines are skipped only on evidence that does not come from skipping them. Under a separator
  // that is itself a guess, their wording is not enough.
  void FindTitles(Sample& sample, bool is_guess) const {
    const size_t titles = CountTitles(sample.records);
    if (titles == 0) return;
    const std::span<const Record> records = sample.records;
    const bool is_declared = spec_.schema_is_declared && !spec_.stored.empty() &&
                             records[titles].cells[0] == spec_.stored[0].name;
    const bool is_worded = ReadAsTitles(records.first(titles), records[titles]);
    if (is_declared || HeadsValues(records.subspan(titles)) || (is_worded && !is_guess)) {
      sample.titles = titles;
    } else {
      sample.is_unclear = is_worded || !is_guess;
    }
  }

  Sample Take(const CsvDialect& dialect, size_t count, bool is_guess = false) const {
    Sample sample;
    bool was_blank = false;
    CsvTokenizer tokenizer(dialect);
    for (size_t end = 0; sample.records.size() < count;) {
      const size_t size = tokenizer.Split(input_.text().substr(end), input_.is_last());
      if (size == 0) break;
      end += size;
      const bool follows_blank_line = std::exchange(was_blank, tokenizer.cells().empty());
      if (was_blank) continue;
      Record& record = sample.records.emplace_back(Record{{}, end, follows_blank_line});
      for (const CsvCell& cell : tokenizer.cells()) record.cells.emplace_back(cell.text);
      sample.faults += tokenizer.fault() != nullptr ? 1 : 0;
    }
    if (has_header_ && mends_) FindTitles(sample, is_guess);
    for (size_t i = sample.titles; i < sample.records.size(); ++i) {
      sample.uneven += sample.records[i].cells.size() != sample.width() ? 1 : 0;
    }
    return sample;
  }

  // Excel's "sep=;".
  bool ReadSeparatorLine() {
    const std::string_view text = input_.text();
    const size_t end = text.find_first_of("\r\n");
    if (!mends_ || !text.starts_with("sep=") || end != sizeof "sep=;" - 1) return false;
    if (!options_.Find("sep") && !options_.Find("delimiter")) {
      layout_.dialect.separator = text[end - 1];
    }
    Note("Skipped the line " + Excerpt(text.substr(0, end)) + ".");
    input_.Consume(end);
    return true;
  }

  // Of a file that both split evenly: whether its commas are part of the cells.
  static bool Outweighs(const Sample& other, char separator, const Sample& commas) {
    if (separator == '\t' && other.width() > commas.width()) return true;
    return std::ranges::all_of(other.records, [](const Record& record) {
      return std::ranges::all_of(record.cells, [](const std::string& cell) {
        return cell.find(',') == std::string::npos || PlainNumber(cell, DecimalMark::kComma);
      });
    });
  }

  void ChooseSeparator() {
    const Sample commas = Take(layout_.dialect, kRecordsForDialect);
    const size_t declared = std::ranges::count_if(spec_.stored, [&](const Field& field) {
      return field.name != CorruptColumnName(options_);
    });
    if (spec_.schema_is_declared && commas.width() == declared) return;
    std::string even;
    bool is_doubtful = false;
    for (const char separator : {';', '\t', '|'}) {
      CsvDialect dialect = layout_.dialect;
      dialect.separator = separator;
      const Sample sample = Take(dialect, kRecordsForDialect, /*is_guess=*/true);
      is_doubtful |= (sample.width() > 1 || sample.is_unclear) && commas.width() == 1;
      if (sample.is_even() && (!commas.is_even() || Outweighs(sample, separator, commas))) {
        even += separator;
      }
    }
    if (even.size() == 1) {
      layout_.dialect.separator = even;
      Note("Took " + Excerpt(even == "\t" ? "\\t" : even) + " for the separator.");
    } else if (is_doubtful || !even.empty()) {
      input_.Fail(input_.text().data(),
                  "It is unclear what separates its cells. Set the option `sep`, to ',' for a file "
                  "of one column.");
    }
  }

  // Spark escapes with backslashes. To most other writers they are plain text.
  void ChooseEscape() {
    const std::string_view text = input_.text();
    if (text.find('\\') == std::string_view::npos) return;
    CsvDialect plain = layout_.dialect;
    plain.escape = 0;
    const auto trouble = [&](const CsvDialect& dialect) {
      const Sample sample = Take(dialect, kRecordsForNumbers);
      return sample.faults + sample.uneven + (sample.records.empty() ? 1 : 0);
    };
    if (trouble(plain) >= trouble(layout_.dialect)) return;
    layout_.dialect = plain;
    Note("Took backslashes for plain text.");
  }

  void NameColumns(const std::vector<std::string>& cells) {
    std::map<std::string, int> uses;
    for (const std::string& cell : cells) ++uses[absl::AsciiStrToLower(cell)];
    for (const std::string& cell : cells) {
      const std::string place = std::to_string(layout_.names.size());
      const bool is_named = has_header_ && !cell.empty() && cell != options_.Get("nullValue");
      layout_.names.push_back(!is_named                               ? "_c" + place
                              : uses[absl::AsciiStrToLower(cell)] > 1 ? cell + place
                                                                      : cell);
    }
  }

  DecimalMark MarkOf(const Sample& sample, size_t column) const {
    if (options_.Find("locale")) return MarkOfLocale(options_);
    DecimalMark mark = DecimalMark::kUnknown;
    for (size_t i = sample.titles + (has_header_ ? 1 : 0); i < sample.records.size(); ++i) {
      const std::vector<std::string>& cells = sample.records[i].cells;
      const DecimalMark own = column < cells.size() ? MarkOfNumber(cells[column]) : mark;
      if (own == DecimalMark::kUnknown) continue;
      if (mark != DecimalMark::kUnknown && mark != own) return DecimalMark::kUnknown;
      mark = own;
    }
    const bool is_default = mark == DecimalMark::kUnknown && layout_.dialect.separator == ",";
    return is_default ? DecimalMark::kPoint : mark;
  }

  const ScanSpec& spec_;
  const Options& options_;
  TextInput& input_;
  const bool has_header_;
  const bool is_plain_;
  // Whether it may skip lines that Spark would take for rows.
  const bool mends_;
  CsvLayout layout_;
};

}  // namespace

CsvLayout CsvLayout::Read(const ScanSpec& spec, const FileInfo& file, TextInput& input) {
  return Sniffer(spec, file, input).Run();
}

}  // namespace minispark::sql
