// What names mean, and what is said about them, on every file system.
#pragma once

#include <absl/status/status.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minispark {

inline constexpr char kSuccessName[] = "_SUCCESS";
inline constexpr char kStagingPrefix[] = ".minispark-staging-";

// Listings skip these, unless they are spelled out.
bool IsHiddenName(std::string_view name);
// As `IsHiddenName`, but for the folders of partitions, such as `_day=1`.
bool IsHiddenInTree(std::string_view name);

bool HasGlob(std::string_view pattern);
// "*.{csv,tsv}" as "*.csv" and "*.tsv", since `fnmatch` knows no braces. Nothing if there are more
// than 10,000 choices.
std::optional<std::vector<std::string>> ExpandBraces(const std::string& glob);

absl::Status InputChanged(const std::string& path);
absl::Status InputMatchesNothing(const std::string& pattern);
absl::Status InputHoldsFolder(const std::string& input, const std::string& name);
absl::Status OutputExists(const std::string& path);

}  // namespace minispark
