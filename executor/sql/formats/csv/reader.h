#pragma once

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {

void ReadCsv(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher);

// The file's columns. Without the option `inferSchema` they are strings, and no row is read.
Schema InferCsv(const ScanSpec& spec, const FilePiece& piece);

// Starts of records, about every `bytes`. Only reading from the file's start tells whether a line
// break lies within quotes, so this does.
std::vector<uint64_t> CutCsv(const ScanSpec& spec, const FileInfo& file, uint64_t bytes);

}  // namespace minispark::sql
