// Numbers as people write them: 1,234.5 or 1.234,5.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "executor/sql/formats/options.h"

namespace minispark::sql {

enum class DecimalMark : uint8_t { kUnknown, kPoint, kComma };

// By the option `locale`.
DecimalMark MarkOfLocale(const Options& options);

// With a point and without groups, if the text is a number that is written with this mark.
std::optional<std::string> PlainNumber(std::string_view text, DecimalMark mark);

// The only mark with which the text is a number. Unknown for "12", "1,234" and "n/a".
DecimalMark MarkOfNumber(std::string_view text);

}  // namespace minispark::sql
