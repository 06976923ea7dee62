#include "executor/sql/formats/parquet/rebase.h"

#include <absl/strings/ascii.h>

#include "common/columnar/sql_error.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/julian.h"

namespace minispark::sql {
namespace {

// From here on, the old and the new rules of time zones agree.
constexpr int64_t kFirstModernMicros = DaysOf(1900, 1, 1) * kMicrosPerDay;

// Before 1900, Java's old classes took a zone's present standard offset.
int64_t StandardOffsetMicros(const TimeZone& zone) {
  return kMicrosPerSecond * std::min(zone.OffsetSecondsAt(DaysOf(2037, 1, 1) * kMicrosPerDay),
                                     zone.OffsetSecondsAt(DaysOf(2037, 7, 1) * kMicrosPerDay));
}

template <class T>
bool HasValueBelow(const Vector& values, T limit) {
  for (int row = 0; row < values.size(); ++row) {
    if (values.At<T>(row) < limit && !values.IsNull(row)) return true;
  }
  return false;
}

bool HasOldValues(const Vector& values) {
  if (values.type().is(TypeId::kDate)) return HasValueBelow(values, kFirstGregorianDay);
  return values.type().is(TypeId::kTimestamp) && HasValueBelow(values, kFirstModernMicros);
}

}  // namespace

Vector RebaseForWriting(const Vector& values, const std::string& mode, const TimeZone& zone) {
  if (mode == "CORRECTED" || !HasOldValues(values)) return values;
  if (mode != "LEGACY") {
    throw SqlError(
        "INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME",
        "A date before 1582-10-15 or a timestamp before 1900 is being written. Set "
        "spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite to LEGACY "
        "if Spark 2 or Hive is to read it, and else to CORRECTED.");
  }
  const Type& type = values.type();
  if (type.is(TypeId::kDate)) return ConvertEach<int32_t>(values, type, ToJulianDays);
  const int64_t offset = StandardOffsetMicros(zone);
  return ConvertEach<int64_t>(values, type, [&](int64_t micros) {
    if (micros >= kFirstModernMicros) return micros;
    const int64_t time =
        FloorMod(micros, kMicrosPerDay) + zone.OffsetSecondsAt(micros) * kMicrosPerSecond;
    const int64_t days = FloorDiv(micros, kMicrosPerDay) + FloorDiv(time, kMicrosPerDay);
    return MicrosOf(ToJulianDays(days), FloorMod(time, kMicrosPerDay) - offset).value_or(micros);
  });
}

Rebaser::Rebaser(const ParquetFooter& footer, const Options& options)
    : mode_(ModeOf(footer.has_legacy_datetimes, options, "datetimeRebaseMode")),
      int96_mode_(ModeOf(footer.has_legacy_int96, options, "int96RebaseMode")),
      zone_(footer.time_zone.empty() ? options.Get("timeZone", "UTC") : footer.time_zone) {}

Rebaser::Mode Rebaser::ModeOf(const std::optional<bool>& is_legacy, const Options& options,
                              const char* name) {
  if (is_legacy) return *is_legacy ? Mode::kLegacy : Mode::kCorrected;
  const std::string mode = absl::AsciiStrToUpper(options.Get(name, "CORRECTED"));
  if (mode == "CORRECTED") return Mode::kCorrected;
  if (mode == "LEGACY") return Mode::kLegacy;
  if (mode == "EXCEPTION") return Mode::kException;
  options.ThrowInvalid(name, "CORRECTED, LEGACY or EXCEPTION");
}

bool Rebaser::Keeps(const ValueBounds& bounds, const Type& type) const {
  if (mode_ == Mode::kCorrected || bounds.least.is_null()) return true;
  if (type.is(TypeId::kDate)) return bounds.least.integer() >= kFirstGregorianDay;
  return !type.is(TypeId::kTimestamp) || bounds.least.integer() >= kFirstModernMicros;
}

Vector Rebaser::Rebase(const Vector& values, const ParquetColumn& leaf) const {
  const Mode mode = leaf.form.kind == PlainForm::Kind::kInt96 ? int96_mode_ : mode_;
  const Type& type = values.type();
  if (mode == Mode::kCorrected || !HasOldValues(values)) return values;
  if (mode == Mode::kException) {
    throw SqlError(
        "INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME",
        "A Parquet file has a date before 1582-10-15 or a timestamp before 1900, and does "
        "not name its calendar. Set `datetimeRebaseMode` and `int96RebaseMode` to LEGACY "
        "if Spark 2 or Hive wrote it, and else to CORRECTED.");
  }
  if (type.is(TypeId::kDate)) return ConvertEach<int32_t>(values, type, FromJulianDays);
  const TimeZone zone = TimeZone::Named(zone_);
  const int64_t offset = StandardOffsetMicros(zone);
  return ConvertEach<int64_t>(values, type, [&](int64_t micros) {
    if (micros >= kFirstModernMicros) return micros;
    const int64_t days = FloorDiv(micros, kMicrosPerDay);
    const int64_t time = FloorMod(micros, kMicrosPerDay) + offset;
    const std::optional<int64_t> local = MicrosOf(
        FromJulianDays(days + FloorDiv(time, kMicrosPerDay)), FloorMod(time, kMicrosPerDay));
    return local ? zone.ToUtc(*local) : micros;
  });
}

}  // namespace minispark::sql
