#pragma once

#include "executor/sql/formats/scan_pipeline.h"

namespace minispark::sql {

struct OrcFooter {
  struct Stripe {
    int64_t rows = 0;
    int64_t bytes = 0;
  };

  // Throws SqlError.
  static OrcFooter Read(const FileInfo& file);

  Schema schema;
  std::vector<Stripe> stripes;
};

// Where Spark notes a type that ORC lacks.
inline constexpr char kOrcTypeAttribute[] = "spark.sql.catalyst.type";

// The file's columns are found by name or, if they have Hive's `_col0` and so on, by place.
void ScanOrc(const ScanSpec& spec, const FilePiece& piece, ScanPipeline& pipeline);

}  // namespace minispark::sql
