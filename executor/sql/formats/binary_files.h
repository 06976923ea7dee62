// The format `binaryFile`, which has a row for each file. Its scan is one of text, with the option
// of that name.
#pragma once

#include "executor/sql/formats/record_reader.h"

namespace minispark::sql {

inline constexpr char kBinaryFormat[] = "binaryFile";

bool IsBinaryFormat(const std::string& name);
bool HoldsBinaryFiles(const ScanSpec& spec);

const Schema& BinaryFileColumns();
// Throws unless each is one of those.
void CheckBinaryFileColumns(const Schema& columns);

void ReadBinaryFile(const ScanSpec& spec, const FilePiece& piece, RecordBatcher& batcher);

}  // namespace minispark::sql
