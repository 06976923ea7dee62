#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minispark::test {

// What a VT100 would show, for the few controls that minispark sends. Any other throws. The cursor
// starts in the last row, as in a terminal that has been in use.
class Screen {
 public:
  Screen(int rows, int columns) : columns_(columns), rows_(rows), bottom_(rows - 1) {}

  void Feed(std::string_view bytes);

  const std::string& row(int index) const { return rows_.at(index); }
  // The rows that are not blank, with those that scrolled away.
  std::vector<std::string> Text() const;
  bool all_rows_scroll() const { return bottom_ == last_row(); }

 private:
  struct Cursor {
    int row = 0;
    int column = 0;
  };

  int last_row() const { return static_cast<int>(rows_.size()) - 1; }
  void Put(char byte);
  void MoveDown();
  void Obey(const std::string& control);

  const int columns_;
  std::vector<std::string> rows_;
  std::vector<std::string> scrolled_away_;
  // The last row that scrolls.
  int bottom_;
  Cursor cursor_{bottom_, 0};
  Cursor saved_;
  // From an escape until its final byte.
  std::string control_;
};

}  // namespace minispark::test
