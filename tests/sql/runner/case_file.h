// Reads the format that tests/sql/README.md describes.
#pragma once

#include <string>
#include <vector>

namespace minispark::test {

struct SqlCase {
  // From 1.
  int line = 0;
  // Statements, or `file NAME` or `bytes NAME`.
  std::string input;
  bool has_expectation = false;
  // What follows the four dashes.
  std::string mode;
  // The lines after those.
  std::vector<std::string> expected;
};

std::vector<SqlCase> ParseCases(const std::string& text);

}  // namespace minispark::test
