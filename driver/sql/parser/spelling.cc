#include "driver/sql/parser/spelling.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace minispark::sql {

std::string Upper(std::string_view text) { return absl::AsciiStrToUpper(std::string(text)); }

bool IsAmong(std::string_view word, std::string_view words) {
  for (size_t start = 0; start < words.size();) {
    const size_t end = std::min(words.find(' ', start), words.size());
    if (SameLetters(word, words.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

std::string Joined(const std::vector<std::string>& parts, std::string_view separator) {
  return absl::StrJoin(parts, {separator.data(), separator.size()});
}

std::string QuotedName(const std::vector<std::string>& parts) {
  return "`" + Joined(parts, "`.`") + "`";
}

int EditDistance(std::string_view a, std::string_view b) {
  // The time is quadratic, and no one mistypes a longer name.
  constexpr size_t kLongest = 200;
  const std::string x = Lower(a.substr(0, kLongest));
  const std::string y = Lower(b.substr(0, kLongest));
  std::vector<std::vector<int>> cost(x.size() + 1, std::vector<int>(y.size() + 1));
  for (int i = 0; i <= x.size(); ++i) {
    for (int j = 0; j <= y.size(); ++j) {
      int& best = cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                       cost[i - 1][j - 1] + (x[i - 1] == y[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && x[i - 1] == y[j - 2] && x[i - 2] == y[j - 1])
        best = std::min(best, cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

std::string Suggestion(std::string_view wrong, const std::vector<std::string>& candidates) {
  std::set<std::pair<int, std::string>> ranked;
  for (const std::string& name : candidates) ranked.emplace(EditDistance(wrong, name), name);
  std::vector<std::string> nearest;
  for (const auto& [distance, name] : ranked) {
    if (nearest.size() < 5) nearest.push_back(name);
  }
  if (nearest.empty()) return "";
  return " Did you mean one of the following? [" + Joined(nearest, ", ") + "].";
}

}  // namespace minispark::sql
