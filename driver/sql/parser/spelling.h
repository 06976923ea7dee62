// Compares and suggests names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/letters.h"

namespace minispark::sql {

// Of A to Z only, as `Lower`.
std::string Upper(std::string_view text);

// Whether `word` is one of `words`, which have spaces between them, in any case.
bool IsAmong(std::string_view word, std::string_view words);

std::string Joined(const std::vector<std::string>& parts, std::string_view separator);
// `a`.`b`
std::string QuotedName(const std::vector<std::string>& parts);

// The letters to add, remove, change or swap with a neighbour. Case does not count.
int EditDistance(std::string_view a, std::string_view b);
// " Did you mean one of the following? [a, b]." with the five nearest, or nothing if there are
// none.
std::string Suggestion(std::string_view wrong, const std::vector<std::string>& candidates);

}  // namespace minispark::sql
