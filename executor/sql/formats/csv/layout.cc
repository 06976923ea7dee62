#include "executor/sql/formats/csv/layout.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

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
};

// The first records, as one dialect splits them.
struct Sample {
  size_t width() const { return titles < records.size() ? records[titles].cells.size() : 0; }
  bool is_even() const { return width() > 1 && uneven == 0; }

  std::vector<Record> records;
  // How many of them stand above the header.
  size_t titles = 0;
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

class Sniffer {
 public:
  Sniffer(const ScanSpec& spec, TextInput& input)
      : spec_(spec),
        options_(spec.options),
        input_(input),
        has_header_(options_.Flag("header")),
        mends_(ParseModeOf(options_) == ParseMode::kDefault ||
               ParseModeOf(options_) == ParseMode::kFailFast),
        layout_{CsvDialect::Of(options_)} {}

  CsvLayout Run() {
    const bool is_told = ReadSeparatorLine() || options_.Find("sep") || options_.Find("delimiter");
    while (Take(layout_.dialect, 1).records.empty() && !input_.is_last()) input_.ReadMore();
    if (!is_told) ChooseSeparator();
    if (!options_.Find("escape")) ChooseEscape();
    const Sample sample = Take(layout_.dialect, kRecordsForNumbers);
    if (sample.records.empty()) return layout_;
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

  Sample Take(const CsvDialect& dialect, size_t count) const {
    Sample sample;
    CsvTokenizer tokenizer(dialect);
    for (size_t end = 0; sample.records.size() < count;) {
      const size_t size = tokenizer.Split(input_.text().substr(end), input_.is_last());
      if (size == 0) break;
      end += size;
      if (tokenizer.cells().empty()) continue;
      Record& record = sample.records.emplace_back(Record{.end = end});
      for (const CsvCell& cell : tokenizer.cells()) record.cells.emplace_back(cell.text);
      sample.faults += tokenizer.fault() != nullptr ? 1 : 0;
    }
    if (has_header_ && mends_) sample.titles = CountTitles(sample.records);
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
      const Sample sample = Take(dialect, kRecordsForDialect);
      is_doubtful = is_doubtful || (sample.width() > 1 && commas.width() == 1);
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
  // Whether it may skip lines that Spark would take for rows.
  const bool mends_;
  CsvLayout layout_;
};

}  // namespace

CsvLayout CsvLayout::Read(const ScanSpec& spec, TextInput& input) {
  return Sniffer(spec, input).Run();
}

}  // namespace minispark::sql
