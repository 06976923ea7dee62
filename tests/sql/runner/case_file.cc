#include "tests/sql/runner/case_file.h"

#include <sstream>

namespace minispark::test {

std::vector<SqlCase> ParseCases(const std::string& text) {
  std::vector<SqlCase> cases;
  std::istringstream lines(text);
  bool within_case = false;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.empty() || (!within_case && (line.starts_with("-- ") || line == "--"))) {
      within_case = false;
      continue;
    }
    if (!within_case) cases.push_back({.line = number});
    within_case = true;
    SqlCase& current = cases.back();
    if (current.has_expectation) {
      current.expected.push_back(line);
    } else if (line == "----" || line.starts_with("---- ")) {
      current.has_expectation = true;
      current.mode = line.substr(std::min<size_t>(line.size(), 5));
    } else {
      current.input += (current.input.empty() ? "" : "\n") + line;
    }
  }
  return cases;
}

}  // namespace minispark::test
