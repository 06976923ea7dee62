#pragma once

#include <algorithm>
#include <cstdint>

namespace minispark::sql {

// Ascending row numbers: `count` in a row from `first` on, or else `first` plus each of `picks`.
struct RowSet {
  int64_t operator[](int index) const { return first + (picks != nullptr ? picks[index] : index); }
  // The distance from its first row to past its last. It must not be empty.
  int span() const { return static_cast<int>((*this)[count - 1] - (*this)[0] + 1); }

  RowSet Part(int begin, int size) const {
    return picks != nullptr ? RowSet{first, size, picks + begin} : RowSet{first + begin, size};
  }
  RowSet From(int begin) const { return Part(begin, count - begin); }
  // Those in the range from `begin` to `end`, counted from `begin`. None may lie before it.
  RowSet Within(int64_t begin, int64_t end) const {
    const int64_t size = picks != nullptr
                             ? std::lower_bound(picks, picks + count, end - first) - picks
                             : std::min<int64_t>(count, end - first);
    return {first - begin, static_cast<int>(size), picks};
  }

  int64_t first = 0;
  int count = 0;
  const uint32_t* picks = nullptr;
};

// Calls `visit(index, row)`, in a loop that the compiler can vectorize.
template <class Visit>
void ForEachRow(const RowSet rows, Visit visit) {
  if (rows.picks != nullptr) {
    for (int i = 0; i < rows.count; ++i) visit(i, rows.first + rows.picks[i]);
  } else {
    for (int i = 0; i < rows.count; ++i) visit(i, rows.first + i);
  }
}

}  // namespace minispark::sql
