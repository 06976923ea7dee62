#pragma once

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {

// The rows are the outermost elements that `rowTag` names. A piece is a whole file.
void ReadXml(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher);
Schema InferXml(const ScanSpec& spec, const FilePiece& piece);

}  // namespace minispark::sql
