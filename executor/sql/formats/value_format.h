#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/columnar/builder.h"
#include "executor/sql/formats/options.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

// Values that are not nested, as text in a file or a folder's name. It follows options such as
// dateFormat, timeZone and nanValue.
class ValueFormat {
 public:
  explicit ValueFormat(const Options& options);
  // With Spark's default formats for timestamps in files.
  static ValueFormat ForWriting(Options options);

  // False, with nothing appended, if the text is no value of the builder's type.
  bool Parse(std::string_view text, VectorBuilder& out) const;
  // The value must not be NULL.
  void Print(const Vector& values, int row, std::string& out) const;

  // The narrowest type that loses no character of the text, other than leading zeros with
  // `drops_zeros`.
  Type Infer(std::string_view text, bool drops_zeros = false) const;
  // A timestamp's type, if the text is a whole one.
  std::optional<Type> InferTimestamp(std::string_view text) const;

  const TimeZone& zone() const { return zone_; }

 private:
  std::optional<double> ParseSpecial(std::string_view text) const;
  std::optional<int32_t> ParseDay(std::string_view text) const;
  std::optional<int64_t> ParseMoment(std::string_view text, bool has_zone) const;

  TimeZone zone_;
  std::optional<DatetimePattern> date_;
  std::optional<DatetimePattern> timestamp_;
  std::optional<DatetimePattern> timestamp_ntz_;
  std::string nan_;
  std::string infinity_;
  std::string negative_infinity_;
  bool prefers_date_;
};

// Of a text such as "-12", "1.5" or "1e9": int, bigint, decimal or double.
std::optional<Type> InferNumber(std::string_view text, bool drops_zeros);

// A type for the inferred values of both, which are not nested. At worst it is string.
Type WiderType(const Type& a, const Type& b);

}  // namespace minispark::sql
