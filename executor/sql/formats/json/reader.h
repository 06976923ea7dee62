#pragma once

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {

void ReadJson(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher);

// Whether the file may be cut at any line feed.
bool IsJsonLines(const Options& options, const FileInfo& file);

}  // namespace minispark::sql
