#include "executor/sql/formats/binary_files.h"

#include <absl/strings/match.h>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "executor/sql/formats/conform.h"

namespace minispark::sql {
namespace {

std::string ContentOf(const FileInfo& file, FileSystem& file_system) {
  if (file.size > kMaxRecordBytes) ThrowUnreadable(file.path, "A row may have at most 128 MiB.");
  std::string content(file.size, '\0');
  ThrowIfError(ValueOrThrow(file_system.Open(file))->Read(0, content.data(), content.size()));
  return content;
}

}  // namespace

bool IsBinaryFormat(const std::string& name) { return absl::EqualsIgnoreCase(name, kBinaryFormat); }

bool HoldsBinaryFiles(const ScanSpec& spec) {
  return spec.format == Format::kText && spec.options.Flag(kBinaryFormat);
}

const Schema& BinaryFileColumns() {
  static const Schema kColumns = {{"path", TypeId::kString},
                                  {"modificationTime", TypeId::kTimestamp},
                                  {"length", TypeId::kLong},
                                  {"content", TypeId::kBinary}};
  return kColumns;
}

void CheckBinaryFileColumns(const Schema& columns) {
  for (const Field& column : columns) {
    const std::optional<int> place = FindField(BinaryFileColumns(), column.name);
    if (place && BinaryFileColumns()[*place].type == column.type) continue;
    throw SqlError("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                   "The format binaryFile has no column `" + column.name + "` of type " +
                       column.type.ToString() + ". It has " +
                       Type::Struct(BinaryFileColumns()).ToString() + ".");
  }
}

void ReadBinaryFile(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher) {
  const FileInfo& file = spec.files[piece.file].info;
  FileSystem& file_system = *ValueOrThrow(FileSystem::For(file.path));
  for (const int column : batcher.data_columns()) {
    VectorBuilder* out = batcher.builder(column);
    if (out == nullptr) continue;
    if (out->type().is(TypeId::kString)) {
      out->AppendText(file.path.starts_with('/') ? "file:" + file.path : file.path);
    } else if (out->type().is(TypeId::kTimestamp)) {
      // Spark counts whole milliseconds.
      out->AppendElement(ValueOrThrow(file_system.ModifiedAt(file)) / 1000 * 1000);
    } else if (out->type().is(TypeId::kLong)) {
      out->AppendElement(static_cast<int64_t>(file.size));
    } else {
      out->AppendText(ContentOf(file, file_system));
    }
  }
  batcher.EndRow({});
}

}  // namespace minispark::sql
