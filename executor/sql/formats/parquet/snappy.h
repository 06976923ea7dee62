#pragma once

#include <cstddef>
#include <string_view>

namespace minispark::sql {

// Decompresses a Snappy block of `size` bytes, and gives false if it is not one. It may read 64
// bytes past `from`, and write as many past the end of `to`.
//
// Pages of numbers and short texts compress to tags of a few bytes each, on which Snappy's own
// decoder waits for each tag to learn where the next starts. This one is several times as fast
// there.
bool DecompressSnappy(std::string_view from, char* to, size_t size);

}  // namespace minispark::sql
