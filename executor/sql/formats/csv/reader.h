#pragma once

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {

void ReadCsv(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher);

// The file's columns. Without the option `inferSchema` they are strings, and no row is read.
Schema InferCsv(const ScanSpec& spec, const FilePiece& piece);

}  // namespace minispark::sql
