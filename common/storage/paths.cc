#include "common/storage/paths.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <ranges>

namespace minispark {

bool IsHiddenName(std::string_view name) { return name.starts_with('_') || name.starts_with('.'); }

bool IsHiddenInTree(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
}

bool HasGlob(std::string_view pattern) {
  return pattern.find_first_of("*?[{") != std::string::npos;
}

std::optional<std::vector<std::string>> ExpandBraces(const std::string& glob) {
  constexpr size_t kMostPatterns = 10'000;
  std::vector<std::string> done;
  for (std::vector<std::string> left = {glob}; !left.empty();) {
    const std::string next = std::move(left.back());
    left.pop_back();
    // The first braces that close hold no others.
    size_t open = std::string::npos;
    size_t close = 0;
    for (; close < next.size() && (next[close] != '}' || open == std::string::npos); ++close) {
      if (next[close] == '{') open = close;
      if (next[close] == '\\') ++close;
    }
    if (close >= next.size()) {
      done.push_back(next);
      continue;
    }
    const std::vector<std::string> choices =
        absl::StrSplit(next.substr(open + 1, close - open - 1), ',');
    for (const std::string& choice : std::views::reverse(choices)) {
      left.push_back(std::string(next).replace(open, close - open + 1, choice));
    }
    if (done.size() + left.size() > kMostPatterns) return std::nullopt;
  }
  return done;
}

absl::Status InputChanged(const std::string& path) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "The input %s has changed since the job was planned. Run the job again, on files that "
      "nothing writes to.",
      path));
}

absl::Status InputMatchesNothing(const std::string& pattern) {
  return absl::NotFoundError(absl::StrFormat("The input %s matches no file.", pattern));
}

absl::Status InputHoldsFolder(const std::string& input, const std::string& name) {
  return absl::InvalidArgumentError(absl::StrFormat(
      "The input folder %s holds the folder %s. Name the files with a glob, such as '%s/*'.", input,
      name, input));
}

absl::Status OutputExists(const std::string& path) {
  return absl::AlreadyExistsError(
      absl::StrFormat("The output %s already exists. Remove it, or choose another path.", path));
}

}  // namespace minispark
