// Which parts of a shuffle each task of the next stage reads.
#pragma once

#include <vector>

#include "executor/shuffle/shuffle_reader.h"

namespace minispark::sql {

// Neighbouring reducers, up to about `target` bytes together. With 0, each is alone.
std::vector<ShuffleRange> CoalesceReducers(const std::vector<uint64_t>& bytes, uint64_t target);

// `range`, cut by its maps into at most that many even pieces.
std::vector<ShuffleRange> SplitByMaps(ShuffleRange range, int maps, uint64_t pieces);

// The bytes above which a reducer counts as skewed: far above the median, and above `target`.
uint64_t SkewThreshold(std::vector<uint64_t> bytes, uint64_t target);

}  // namespace minispark::sql
