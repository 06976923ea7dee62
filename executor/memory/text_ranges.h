#pragma once

#include <string_view>
#include <vector>

namespace minispark {

// A set of address ranges: add them, seal, then ask.
class TextRanges {
 public:
  void Add(std::string_view range) { ranges_.push_back(range); }
  void Seal();
  bool Covers(std::string_view text) const;
  void Clear() { ranges_.clear(); }

 private:
  std::vector<std::string_view> ranges_;
};

// Whether the text lies in the constant data of the program or a library, as literals do.
bool IsReadOnlyData(std::string_view text);

}  // namespace minispark
