// Seeded text, and the plain ways of reading it that the fast ones are held against.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace minispark::test {

std::string RandomText(std::mt19937_64& random, size_t size, std::string_view alphabet);

// Cut at LF, CRLF and CR, without a leading byte order mark.
std::vector<std::string> PlainLines(std::string_view text);

// Cut at ASCII whitespace.
std::vector<std::string> PlainWords(std::string_view text);

}  // namespace minispark::test
