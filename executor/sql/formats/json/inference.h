// The steps of schema_inference.h for JSON.
#pragma once

#include "executor/sql/formats/json/document.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql {

// Records that hold more names than this in all are rather maps.
inline constexpr int kMaxInferredFields = 100'000;

// Fields are sorted by name, and case counts.
Schema InferJson(const ScanSpec& spec, const FilePiece& piece);
void MergeJsonFields(const Schema& more, Schema& fields);
Schema FinishJsonFields(const Schema& fields, const Options& options);

// All steps, for one value.
Type InferJsonType(const JsonNode& value, const Options& options);

}  // namespace minispark::sql
