#include "executor/sql/formats/xml/reader.h"

#include "executor/sql/formats/xml/converter.h"
#include "executor/sql/formats/xml/inference.h"

namespace minispark::sql {
namespace {

// Of the tag, comment or CDATA with which the text starts. 0 if it goes on.
size_t LengthOfMarkup(std::string_view text) {
  const std::string_view end = text.starts_with("<!--")        ? "-->"
                               : text.starts_with("<![CDATA[") ? "]]>"
                               : text.starts_with("<?")        ? "?>"
                                                               : "";
  if (!end.empty()) {
    const size_t found = text.find(end, 2);
    return found == std::string_view::npos ? 0 : found + end.size();
  }
  char quote = 0;
  for (size_t i = 1; i < text.size(); ++i) {
    if (quote == 0 && text[i] == '>') return i + 1;
    if (text[i] == quote) {
      quote = 0;
    } else if (quote == 0 && (text[i] == '"' || text[i] == '\'')) {
      quote = text[i];
    }
  }
  return 0;
}

// Finds the rows without holding more of the file than one of them.
class XmlRecords {
 public:
  XmlRecords(const ScanSpec& spec, const FilePiece& piece)
      : tag_(RequiredRowTag(spec.options)),
        drops_namespaces_(spec.options.Flag("ignoreNamespace")),
        input_(spec.files[piece.file].info, spec.options, piece.begin, piece.end) {}

  const TextInput& input() const { return input_; }

  // Valid until the next call. A row that is not closed is the rest of the file.
  std::optional<std::string_view> Next() {
    int64_t depth = 0;
    for (size_t at = 0;;) {
      if (depth == 0) input_.Consume(std::exchange(at, 0));
      const std::string_view text = input_.text();
      const size_t start = std::min(text.size(), text.find('<', at));
      const std::string_view markup = text.substr(start, LengthOfMarkup(text.substr(start)));
      if (markup.empty() && input_.is_last()) {
        const std::string_view rest = depth > 0 ? text : text.substr(start);
        input_.Consume(text.size());
        return depth > 0 || NamesRow(rest) ? std::optional(rest) : std::nullopt;
      }
      if (depth == 0 && start > 0) {
        at = start;
      } else if (markup.empty()) {
        input_.ReadMore();
      } else {
        at = start + markup.size();
        const bool closes = markup[1] == '/';
        if (!NamesRow(markup) || (closes && depth == 0)) continue;
        depth += closes ? -1 : markup.ends_with("/>") ? 0 : 1;
        if (depth > 0) continue;
        input_.Consume(at);
        return text.substr(0, at);
      }
    }
  }

 private:
  bool NamesRow(std::string_view markup) const {
    std::string_view name = markup.substr(std::min(markup.size(), markup.find_first_not_of("</")));
    name = name.substr(0, name.find_first_of(" \t\r\n/>"));
    return name == tag_ || (drops_namespaces_ && name.substr(name.find(':') + 1) == tag_);
  }

  const std::string tag_;
  const bool drops_namespaces_;
  TextInput input_;
};

}  // namespace

void ReadXml(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher) {
  XmlConverter converter(spec.options);
  batcher.AddColumnsTo(converter, spec);
  XmlRecords records(spec, piece);
  while (const std::optional<std::string_view> record = records.Next()) {
    const std::string cause = converter.AppendRow(*record);
    if (!cause.empty()) batcher.Reject(records.input(), *record, cause);
    batcher.EndRow(*record);
  }
}

Schema InferXml(const ScanSpec& spec, const FilePiece& piece) {
  const ParseMode mode = ParseModeOf(spec.options);
  XmlInference inference(spec.options);
  XmlRecords records(spec, piece);
  Schema schema;
  while (const std::optional<std::string_view> record = records.Next()) {
    if (const std::optional<Schema> fields = inference.FieldsOf(*record)) {
      inference.Merge(*fields, schema);
    } else if (mode == ParseMode::kFailFast) {
      ThrowMalformed(records.input(), *record, inference.error());
    } else if (mode != ParseMode::kDropMalformed) {
      inference.Merge({{CorruptColumnName(spec.options), TypeId::kString}}, schema);
    }
  }
  return schema;
}

}  // namespace minispark::sql
