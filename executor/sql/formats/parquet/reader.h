#pragma once

#include "executor/sql/formats/scan_pipeline.h"

namespace minispark::sql {

// The file's columns are found by name. One that it lacks is NULL.
void ScanParquet(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline);

}  // namespace minispark::sql
