#include "tests/cluster/screen.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <stdexcept>
#include <utility>

namespace minispark::test {

void Screen::Feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte != '\033' && control_.empty()) {
      Put(byte);
      continue;
    }
    control_ += byte;
    if (control_.size() == 2 ? byte != '[' : std::isalpha(byte) != 0) {
      Obey(std::exchange(control_, "").substr(1));
    }
  }
}

void Screen::Put(char byte) {
  if (byte == '\r' || (byte != '\n' && cursor_.column == columns_)) {
    cursor_.column = 0;
    if (byte == '\r') return;
    MoveDown();
  }
  if (byte == '\n') return MoveDown();
  std::string& row = rows_[cursor_.row];
  if (row.size() <= cursor_.column) row.resize(cursor_.column + 1, ' ');
  row[cursor_.column++] = byte;
}

void Screen::MoveDown() {
  if (cursor_.row != bottom_) {
    cursor_.row = std::min(cursor_.row + 1, last_row());
    return;
  }
  scrolled_away_.push_back(rows_.front());
  rows_.erase(rows_.begin());
  rows_.emplace(rows_.begin() + bottom_);
}

void Screen::Obey(const std::string& control) {
  int first = 1;
  int second = last_row() + 1;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): both may be missing.
  std::sscanf(control.c_str(), "[%d;%d", &first, &second);
  if (control == "7") {
    saved_ = cursor_;
  } else if (control == "8") {
    cursor_ = saved_;
  } else if (control == "D") {
    MoveDown();
  } else if (control == "[A") {
    cursor_.row = std::max(cursor_.row - 1, 0);
  } else if (control == "[2K") {
    rows_[cursor_.row].clear();
  } else if (control.ends_with('H')) {
    cursor_ = {std::min(first - 1, last_row()), second - 1};
  } else if (control.ends_with('r') && first == 1) {
    bottom_ = second - 1;
    cursor_ = {};
  } else {
    throw std::runtime_error("An unknown control: " + control);
  }
}

std::vector<std::string> Screen::Text() const {
  std::vector<std::string> text = scrolled_away_;
  text.insert(text.end(), rows_.begin(), rows_.end());
  std::erase(text, "");
  return text;
}

}  // namespace minispark::test
