#include "executor/sql/formats/csv/reader.h"

#include <algorithm>

#include "common/logging.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/csv/layout.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {
namespace {

// The rows of data in a piece of a file.
class CsvRows {
 public:
  CsvRows(const ScanSpec& spec, const FileInfo& file, uint64_t begin, uint64_t end)
      : input_(std::in_place, file, spec.options, 0, file.size),
        layout_(CsvLayout::Read(spec, file, *input_)),
        tokenizer_(layout_.dialect),
        nulls_(spec.options) {
    if (begin > 0 || end < file.size) {
      input_.emplace(file, spec.options, std::max(begin, input_->offset()), end);
    }
  }

  bool Next() { return tokenizer_.NextRecord(*input_); }

  TextInput& input() { return *input_; }
  const CsvLayout& layout() const { return layout_; }
  const CsvTokenizer& row() const { return tokenizer_; }

  // Nothing for NULL.
  std::optional<std::string_view> TextOf(size_t place) const {
    return nulls_.TextOf(tokenizer_.cells(), place);
  }
  DecimalMark MarkOf(size_t place) const {
    return place < layout_.marks.size() ? layout_.marks[place] : DecimalMark::kUnknown;
  }

 private:
  std::optional<TextInput> input_;
  const CsvLayout layout_;
  CsvTokenizer tokenizer_;
  const CsvNulls nulls_;
};

class CsvReader {
 public:
  CsvReader(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher)
      : spec_(spec),
        path_(spec.files[piece.file].info.path),
        rows_(spec, spec.files[piece.file].info, piece.begin, piece.end),
        format_(spec.options),
        batcher_(batcher) {
    MatchColumns();
    if (piece.begin > 0) return;
    for (const std::string& finding : rows_.layout().findings) LogInfo("%s: %s", path_, finding);
  }

  void Run() {
    while (rows_.Next()) {
      const CsvTokenizer& row = rows_.row();
      if (row.excess() != nullptr) rows_.input().Fail(row.record().data(), row.excess());
      if (row.fault() != nullptr) Reject(row.fault());
      if (row.cells().size() != width_) HandleWidth(row.cells().size());
      for (const Target& target : targets_) Append(target);
      batcher_.EndRow(row.record());
    }
  }

 private:
  static constexpr size_t kNoCell = -1;

  struct Target {
    const Field& field;
    VectorBuilder& builder;
    size_t cell;
  };

  // A declared schema applies by position, unless the header has its very names.
  void MatchColumns() {
    Schema header;
    for (const std::string& name : rows_.layout().names) header.push_back({name});
    const std::vector<int>& columns = batcher_.data_columns();
    const bool has_header = spec_.options.Flag("header");
    const bool has_all = std::ranges::all_of(columns, [&](int column) {
      return FindField(header, spec_.stored[column].name).has_value();
    });
    const bool by_name = has_header && (!spec_.schema_is_declared ||
                                        (has_all && !spec_.options.Flag("enforceSchema")));
    if (has_header && !by_name && !header.empty() && !spec_.options.Flag("enforceSchema", true)) {
      ThrowUnreadable(path_, "Its header lacks names of the schema, and `enforceSchema` is false.");
    }
    width_ = by_name ? header.size() : columns.size();
    for (size_t i = 0; i < columns.size(); ++i) {
      VectorBuilder* builder = batcher_.builder(columns[i]);
      if (builder == nullptr) continue;
      const Field& field = spec_.stored[columns[i]];
      const size_t cell = by_name ? FindField(header, field.name).value_or(kNoCell) : i;
      targets_.push_back({field, *builder, cell});
    }
  }

  void Reject(const std::string& cause) {
    batcher_.Reject(rows_.input(), rows_.row().record(), cause);
  }

  void HandleWidth(size_t cells) {
    const bool is_default = batcher_.mode() == ParseMode::kDefault;
    if (is_default && cells < width_) {
      if (std::exchange(has_warned_, true)) return;
      return LogWarning("%s has %d cells, not %d. Short rows are filled with NULLs.",
                        rows_.input().PlaceOf(rows_.row().record().data()), cells, width_);
    }
    // Separators at the end of a line hide nothing.
    const std::vector<CsvCell>& all = rows_.row().cells();
    const auto is_empty = [](const CsvCell& cell) { return cell.text.empty(); };
    if (is_default && std::all_of(all.begin() + width_, all.end(), is_empty)) return;
    Reject("The row has " + std::to_string(cells) + " cells, not " + std::to_string(width_) + ".");
  }

  bool ParseNumber(std::string_view text, const Target& target) {
    DecimalMark mark = rows_.MarkOf(target.cell);
    if (mark != DecimalMark::kComma && format_.Parse(text, target.builder)) return true;
    if (mark == DecimalMark::kUnknown || !spec_.options.Find("locale")) {
      if (const DecimalMark own = MarkOfNumber(text); own != DecimalMark::kUnknown) mark = own;
    }
    const std::optional<std::string> plain = PlainNumber(text, mark);
    if (!plain) return text.find('.') == text.npos && format_.Parse(text, target.builder);
    return mark != DecimalMark::kUnknown && format_.Parse(*plain, target.builder);
  }

  void Append(const Target& target) {
    const std::optional<std::string_view> text = rows_.TextOf(target.cell);
    if (!text) return target.builder.AppendNull();
    const Type& type = target.field.type;
    if (type.is_numeric() ? ParseNumber(*text, target) : format_.Parse(*text, target.builder))
      return;
    target.builder.AppendNull();
    if (TrimBlanks(*text).empty()) return;
    const bool reads_two_ways = type.is_numeric() && PlainNumber(*text, DecimalMark::kComma) &&
                                rows_.MarkOf(target.cell) == DecimalMark::kUnknown &&
                                PlainNumber(*text, DecimalMark::kPoint) &&
                                text->find(',') != text->npos;
    Reject(Excerpt(*text) + " in the column `" + target.field.name + "` " +
           (reads_two_ways ? "reads two ways. Set the option `locale`, such as to en-US or de-DE."
                           : "is not a value of type " + type.ToString() + "."));
  }

  const ScanSpec& spec_;
  const std::string& path_;
  CsvRows rows_;
  const ValueFormat format_;
  RecordBatcher& batcher_;
  std::vector<Target> targets_;
  size_t width_ = 0;
  bool has_warned_ = false;
};

}  // namespace

void ReadCsv(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher) {
  CsvReader(spec, piece, batcher).Run();
}

Schema InferCsv(const ScanSpec& spec, const FilePiece& piece) {
  CsvRows rows(spec, spec.files[piece.file].info, piece.begin, piece.end);
  const ValueFormat format(spec.options);
  const bool infers = spec.options.Flag("inferSchema");
  // In a file that commas separate, "1,2" may well be a list.
  const bool takes_commas = rows.layout().dialect.separator != "," || spec.options.Find("locale");
  Schema schema;
  for (const std::string& name : rows.layout().names) schema.push_back({name});
  while (infers && rows.Next()) {
    for (size_t place = 0; place < schema.size(); ++place) {
      Type& type = schema[place].type;
      std::optional<std::string_view> text = rows.TextOf(place);
      if (!text || type.is(TypeId::kString)) continue;
      std::optional<std::string> plain;
      if (takes_commas && rows.MarkOf(place) == DecimalMark::kComma) {
        plain = PlainNumber(*text, DecimalMark::kComma);
      }
      const Type own = format.Infer(plain ? *plain : *text);
      if (own != type) type = WiderType(type, own);
    }
  }
  return schema;
}

}  // namespace minispark::sql
