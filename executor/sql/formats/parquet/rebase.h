// Spark 2 and Hive counted days before 1582-10-15 by the Julian calendar, and knew no local mean
// time. Rebasing gives such a stored value the date and time that its writer meant.
#pragma once

#include "executor/sql/formats/options.h"
#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

class Rebaser {
 public:
  // The footer decides if it names a version of Spark, and otherwise `datetimeRebaseMode` and
  // `int96RebaseMode` do.
  Rebaser(const ParquetFooter& footer, const Options& options);

  Vector Rebase(const Vector& values, const ParquetColumn& leaf) const;
  // Whether bounds of stored values also hold after rebasing.
  bool Keeps(const ValueBounds& bounds, const Type& type) const;

 private:
  enum class Mode { kCorrected, kLegacy, kException };

  static Mode ModeOf(const std::optional<bool>& is_legacy, const Options& options,
                     const char* name);

  const Mode mode_;
  const Mode int96_mode_;
  const std::string zone_;
};

// The other way, for a leaf of a column that is being written. `mode` is CORRECTED, LEGACY or
// EXCEPTION, in upper case.
Vector RebaseForWriting(const Vector& values, const std::string& mode, const TimeZone& zone);

}  // namespace minispark::sql
