#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "executor/sql/formats/row_set.h"

namespace minispark::sql {

// Parquet's mix of repeated and bit-packed runs, in which it stores dictionary codes and levels.
// Throws DamagedData.
class HybridDecoder {
 public:
  // `Read` may write this many values more than it is asked for.
  static constexpr int kSlack = 8;

  // 32 bytes after `bytes` must be readable.
  void Reset(std::string_view bytes, int width);

  // The values must come after those of the last call.
  void Read(const RowSet& values, uint32_t* out);
  // Whether the first run is at least `count` times `value`.
  bool StartsWithRun(uint32_t value, int64_t count);

 private:
  void NextRun();
  void ReadRange(int64_t first, int count, uint32_t* out);
  void ReadSparse(const RowSet& values, uint32_t* out);

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  int width_ = 0;
  int64_t run_begin_ = 0;
  int64_t run_end_ = 0;
  // Null in a run of `repeated_`.
  const char* packed_ = nullptr;
  uint32_t repeated_ = 0;
  std::vector<uint32_t> range_;
};

}  // namespace minispark::sql
