// Numbers as people write them: 1,234.5 or 1.234,5.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "executor/sql/formats/value_format.h"

namespace minispark::sql {

enum class DecimalMark : uint8_t { kUnknown, kPoint, kComma };

// By the option `locale`.
DecimalMark MarkOfLocale(const Options& options);

// With a point and without groups, if the text is a number that is written with this mark.
std::optional<std::string> PlainNumber(std::string_view text, DecimalMark mark);

// As `format.Parse`, but the text may be grouped. An unknown mark is the point.
bool ParseLocalNumber(std::string_view text, DecimalMark mark, const ValueFormat& format,
                      VectorBuilder& out);

// The only mark with which the text is a number. Unknown for "12", "1,234" and "n/a".
DecimalMark MarkOfNumber(std::string_view text);

}  // namespace minispark::sql
