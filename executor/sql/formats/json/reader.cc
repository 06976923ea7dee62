#include "executor/sql/formats/json/reader.h"

#include "executor/sql/formats/json/converter.h"
#include "executor/sql/formats/json/records.h"

namespace minispark::sql {

void ReadJson(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher) {
  JsonConverter converter(spec.options);
  batcher.AddColumnsTo(converter, spec);
  JsonRecords records(spec.options, spec.files[piece.file].info, piece.begin, piece.end);
  while (records.Next()) {
    converter.AppendRow(records.object());
    const std::string cause =
        records.object() == nullptr ? records.error() : converter.TakeMisfit();
    if (!cause.empty()) batcher.Reject(records.input(), records.text(), cause);
    batcher.EndRow(records.text());
  }
}

bool IsJsonLines(const Options& options, const FileInfo& file) {
  return JsonRecords(options, file, 0, file.size).is_by_line();
}

}  // namespace minispark::sql
