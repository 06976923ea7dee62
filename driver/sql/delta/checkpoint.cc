#include "driver/sql/delta/checkpoint.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/delta/features.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/formats/format_writer.h"
#include "executor/sql/formats/json/converter.h"
#include "executor/sql/formats/json/printer.h"
#include "executor/sql/formats/parquet/column_reader.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql::delta {
namespace {

constexpr int kBatchRows = 2048;
constexpr int64_t kGroupBytes = 64 << 20;

const Schema& CheckpointSchema() {
  static const Schema kSchema = ParseSchema(R"(
      txn STRUCT<appId STRING, version BIGINT, lastUpdated BIGINT>,
      add STRUCT<path STRING, partitionValues MAP<STRING, STRING>, size BIGINT,
                 modificationTime BIGINT, dataChange BOOLEAN, tags MAP<STRING, STRING>,
                 stats STRING>,
      remove STRUCT<path STRING, deletionTimestamp BIGINT, dataChange BOOLEAN,
                    extendedFileMetadata BOOLEAN, partitionValues MAP<STRING, STRING>, size BIGINT>,
      metaData STRUCT<id STRING, name STRING, description STRING,
                      format STRUCT<provider STRING, options MAP<STRING, STRING>>,
                      schemaString STRING, partitionColumns ARRAY<STRING>,
                      configuration MAP<STRING, STRING>, createdTime BIGINT>,
      protocol STRUCT<minReaderVersion INT, minWriterVersion INT, readerFeatures ARRAY<STRING>,
                      writerFeatures ARRAY<STRING>>)");
  return kSchema;
}

class StringOutput : public OutputFile {
 public:
  explicit StringOutput(std::string& bytes) : bytes_(bytes) {}

  absl::Status Write(std::string_view bytes) override {
    bytes_ += bytes;
    return absl::OkStatus();
  }
  absl::Status Close() override { return absl::OkStatus(); }

 private:
  std::string& bytes_;
};

void ReadColumn(const FileInfo& info, const ParquetFooter& footer, int column, Actions& actions) {
  const Field& field = footer.schema[column];
  if (const std::string& type = footer.columns[column].unsupported; !type.empty()) {
    ThrowUnreadable(info.path, "Its column `" + field.name + "` has the type " + type + ".");
  }
  StoredFile file(info);
  const Rebaser rebaser(footer, {});
  JsonPrinter printer({});
  for (int group = 0; group < footer.groups.size(); ++group) {
    const auto reader =
        ColumnReader::Open({file, footer, rebaser, group}, footer.columns[column], field.type);
    const int64_t rows = footer.groups[group].rows;
    for (int64_t first = 0; first < rows; first += kBatchRows) {
      const Vector values =
          reader->Read({first, static_cast<int>(std::min<int64_t>(kBatchRows, rows - first))},
                       /*levels=*/nullptr);
      std::string lines;
      for (int row = 0; row < values.size(); ++row) {
        if (values.IsNull(row)) continue;
        if (field.name == "sidecar") RefuseReading(info.path, "v2Checkpoint");
        printer.PrintObject({field}, &values, row, lines);
        lines += '\n';
      }
      ParseActions(lines, info.path, actions);
    }
  }
}

void ReadPart(const FileInfo& info, Actions& actions) try {
  const std::shared_ptr<const ParquetFooter> footer = ParquetFooter::Of(info);
  for (int column = 0; column < footer->schema.size(); ++column) {
    if (!IsAmong(footer->schema[column].name, "txn add remove metaData protocol sidecar")) continue;
    ReadColumn(info, *footer, column, actions);
  }
} catch (const DamagedData& error) {
  ThrowUnreadable(info.path, error.what());
}

}  // namespace

Actions ReadCheckpoint(const std::vector<std::string>& parts) {
  Actions actions;
  for (const std::string& path : parts) {
    FileSystem& file_system = *ValueOrThrow(FileSystem::For(path));
    const FileInfo info = ValueOrThrow(file_system.Inspect(path)).file;
    try {
      ReadPart(info, actions);
    } catch (const Error&) {
      // Its writer may just have finished, or another replaced it. Actions may come twice.
      const FileInfo now = ValueOrThrow(file_system.Inspect(path)).file;
      if (now.version == info.version) throw;
      ReadPart(now, actions);
    }
  }
  return actions;
}

Checkpoint MakeCheckpoint(const Snapshot& snapshot) {
  Actions actions{snapshot.protocol, snapshot.metadata, snapshot.files, snapshot.removed,
                  snapshot.applications};
  const int64_t expired = NowInMillis() - RetentionInMillis(snapshot.metadata);
  std::erase_if(actions.removed, [&](const FilePtr& file) { return file->time < expired; });
  const std::string lines = PrintActions(actions);

  Checkpoint checkpoint;
  const auto writer = MakeParquetWriter(std::make_unique<StringOutput>(checkpoint.bytes),
                                        CheckpointSchema(), {}, kGroupBytes);
  for (std::string_view rest = lines; !rest.empty();) {
    const Batch batch = TakeJsonRows(rest, CheckpointSchema(), kBatchRows);
    writer->Write(batch);
    checkpoint.rows += batch.rows;
  }
  writer->Close();
  return checkpoint;
}

Batch TakeJsonRows(std::string_view& lines, const Schema& schema, int most_rows) {
  std::vector<Type> types;
  for (const Field& field : schema) types.push_back(field.type);
  BatchBuilder rows(types);
  JsonConverter converter({});
  for (size_t place = 0; place < schema.size(); ++place) {
    converter.AddColumn(schema[place], rows.column(place));
  }
  JsonParser parser({});
  while (!lines.empty() && rows.rows() < most_rows) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    const JsonNode* object = parser.Parse(line);
    if (object == nullptr) throw Error(parser.error());
    converter.AppendRow(object);
    rows.EndRow();
  }
  return rows.Finish();
}

}  // namespace minispark::sql::delta
