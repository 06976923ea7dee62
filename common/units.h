#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace minispark {

inline constexpr int64_t kKiB = 1024;
inline constexpr int64_t kMiB = 1024 * kKiB;
inline constexpr int64_t kGiB = 1024 * kMiB;

// Spark's sizes: "512m", "1.5g", "4GiB". A bare number counts in `default_unit`.
std::optional<int64_t> ParseBytes(std::string_view text, int64_t default_unit = 1);

// "512 B", "1.5 GiB".
std::string FormatBytes(int64_t bytes);

// "0.4 ms", "12 ms", "3.2 s", "4.5 min".
std::string FormatMicros(int64_t micros);

// "1 core", "2 cores".
std::string Plural(int64_t count, std::string_view noun);

}  // namespace minispark
