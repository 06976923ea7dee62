#include "driver/text_splits.h"

#include <algorithm>

#include "common/status.h"
#include "common/storage/compression.h"
#include "driver/lineage.h"

namespace minispark {
namespace {

// Costs are in bytes of plain text.
constexpr uint64_t kOpenCost = 16 << 10;
constexpr uint64_t kCompressedByteCost = 4;
// Below this, a second split for each core costs more than it evens out.
constexpr uint64_t kSmallSplit = 64 << 20;

uint64_t DivideUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

}  // namespace

absl::StatusOr<std::vector<internal::TextSplit>> PlanTextSplits(const std::vector<FileInfo>& files,
                                                                const SplitPolicy& policy) {
  std::vector<bool> whole;
  std::vector<uint64_t> costs;
  uint64_t total = 0;
  for (const FileInfo& file : files) {
    MS_ASSIGN_OR_RETURN(const Compression compression,
                        policy.whole_files ? Compression::kNone : CompressionOfPath(file.path));
    whole.push_back(policy.whole_files || compression != Compression::kNone || file.size == 0);
    const uint64_t cost = file.size * (compression != Compression::kNone ? kCompressedByteCost : 1);
    // A lone file is cut evenly, however small.
    total += costs.emplace_back(std::max(cost, files.size() > 1 ? kOpenCost : 1));
  }
  const uint64_t cores = policy.cores;
  const uint64_t waves = std::max<uint64_t>(DivideUp(total, cores * policy.max_bytes),
                                            total >= 2 * cores * kSmallSplit ? 2 : 1);
  const uint64_t count = internal::CheckPartitions(
      std::max<uint64_t>(waves * cores, policy.min_partitions), "TextFile");

  std::vector<internal::TextSplit> splits(count);
  const auto start_of = [&](uint64_t split) -> uint64_t {
    return __uint128_t{total} * split / count;
  };
  uint64_t split = 0;
  uint64_t position = 0;
  for (size_t i = 0; i < files.size(); position += costs[i++]) {
    const FileInfo& file = files[i];
    const bool uncut = whole[i] || costs[i] > file.size;
    uint64_t begin = 0;
    do {
      while (start_of(split + 1) <= position + (uncut ? costs[i] / 2 : begin)) ++split;
      const uint64_t end = uncut ? file.size : std::min(file.size, start_of(split + 1) - position);
      splits[split].push_back({file.path, file.size, file.version, begin, end});
      begin = end;
    } while (begin < file.size);
  }
  std::erase_if(splits, [](const internal::TextSplit& each) { return each.empty(); });
  if (splits.empty()) splits.emplace_back();
  return splits;
}

}  // namespace minispark
