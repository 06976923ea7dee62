#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace minispark {

// What a map stage has produced, for planning the stages after it.
struct MapStageResult {
  // Only up to the last reducer that has any.
  std::vector<uint64_t> bytes_per_reducer;
  // One for each map task.
  std::vector<std::string> summaries;
};

}  // namespace minispark
