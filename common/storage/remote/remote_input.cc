#include "common/storage/remote/remote_input.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <map>

#include "common/status.h"

namespace minispark::remote {
namespace {

constexpr uint64_t kSmallestFetch = 64 << 10;
constexpr uint64_t kLargestFetch = 8 << 20;
// Fetching a gap of this size costs about as much as another request.
constexpr uint64_t kLargestGap = 256 << 10;
// Of blocks that no read has reached yet, and of the others.
constexpr uint64_t kMostBytesAhead = 16 << 20;
constexpr int kMostBlocksAhead = 16;
constexpr uint64_t kMostBytesInUse = 32 << 20;

uint64_t EndOf(ByteRange range) { return range.offset + range.size; }

// Sorted, within the file, and with no small gaps.
std::vector<ByteRange> Coalesced(std::vector<ByteRange> ranges, uint64_t file_size) {
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  std::vector<ByteRange> joined;
  for (ByteRange range : ranges) {
    if (range.offset >= file_size || range.size == 0) continue;
    range.size = std::min(range.size, file_size - range.offset);
    if (joined.empty() || range.offset > EndOf(joined.back()) + kLargestGap) {
      joined.push_back(range);
    } else {
      joined.back().size = std::max(joined.back().size, EndOf(range) - joined.back().offset);
    }
  }
  return joined;
}

class RemoteInput : public InputFile {
 public:
  RemoteInput(FileInfo file, RangeSource source)
      : file_(std::move(file)), source_(std::move(source)) {}

  absl::Status Read(uint64_t offset, char* buffer, size_t size) override {
    if (offset > file_.size || size > file_.size - offset) {
      return absl::DataLossError(
          absl::StrFormat("%s ends before byte %d.", file_.path, offset + size));
    }
    for (const uint64_t end = offset + size; offset < end;) {
      Block& block = BlockAt(offset, end - offset);
      if (std::exchange(block.used_at, ++clock_) == 0) {
        if (absl::Status status = Await(block); !status.ok()) {
          Drop(block);
          return status;
        }
      }
      const uint64_t count = std::min(end, EndOf(block.range)) - offset;
      buffer = std::copy_n(&block.bytes[offset - block.range.offset], count, buffer);
      offset += count;
    }
    return absl::OkStatus();
  }

  void WillRead(const std::vector<ByteRange>& ranges) override {
    const std::vector<ByteRange> wanted = Coalesced(ranges, file_.size);
    std::erase_if(blocks_, [&](const auto& entry) {
      const ByteRange held = entry.second.range;
      const auto next = std::ranges::upper_bound(wanted, held.offset, {}, EndOf);
      return entry.second.bytes == nullptr || next == wanted.end() || next->offset >= EndOf(held);
    });
    // The ranges may be read side by side, so a block of each must fit.
    streams_ = std::max<size_t>(1, ranges.size());
    uint64_t total = 0;
    for (const ByteRange range : wanted) total += range.size;
    const uint64_t most = total <= kMostBytesInUse ? kLargestFetch
                                                   : std::clamp(kMostBytesInUse / 2 / streams_,
                                                                kSmallestFetch, kLargestFetch / 2);
    planned_.clear();
    for (const ByteRange range : wanted) {
      for (uint64_t at = range.offset; at < EndOf(range);) {
        const Block* block = Find(at);
        if (block == nullptr) {
          block = &Add(at, std::min(at + most, EndOf(range)));
          planned_.push_back(at);
        }
        at = EndOf(block->range);
      }
    }
    FetchAhead();
  }

 private:
  struct Block {
    ByteRange range;
    // Null while it is only planned.
    std::unique_ptr<char[]> bytes;
    // Both by `clock_`. Zero until it has happened.
    uint64_t arrived_at = 0;
    uint64_t used_at = 0;
    // Last, so that it is awaited before the rest is destroyed.
    std::future<absl::Status> fetched;
  };

  Block* Find(uint64_t offset) {
    auto after = blocks_.upper_bound(offset);
    if (after == blocks_.begin()) return nullptr;
    Block& block = (--after)->second;
    return offset < EndOf(block.range) ? &block : nullptr;
  }

  // It ends early where another starts.
  Block& Add(uint64_t begin, uint64_t end) {
    if (const auto next = blocks_.upper_bound(begin); next != blocks_.end()) {
      end = std::min(end, next->first);
    }
    return blocks_.try_emplace(begin, Block{{begin, end - begin}}).first->second;
  }

  void Drop(const Block& block) { blocks_.erase(blocks_.find(block.range.offset)); }

  Block& BlockAt(uint64_t offset, uint64_t size) {
    if (Block* block = Find(offset)) return *block;
    window_ = offset == window_end_ ? std::min(4 * window_, kLargestFetch) : kSmallestFetch;
    const uint64_t end = std::min(offset + std::clamp(size, window_, kLargestFetch), file_.size);
    // A footer is read from its end backwards.
    if (blocks_.empty() && end == file_.size) {
      offset = std::min(offset, end - std::min(end, kSmallestFetch));
    }
    Block& block = Add(offset, end);
    window_end_ = EndOf(block.range);
    return block;
  }

  void Start(Block& block, std::launch policy) {
    block.bytes = std::make_unique_for_overwrite<char[]>(block.range.size);
    block.fetched = std::async(policy, [this, &block] {
      absl::Status status =
          source_.fetch(block.range.offset, {block.bytes.get(), block.range.size});
      block.arrived_at = ++clock_;
      return status;
    });
  }

  // For a block's first use.
  absl::Status Await(Block& block) {
    if (block.bytes == nullptr) Start(block, std::launch::deferred);
    DropUsedBlocks();
    FetchAhead();
    MS_RETURN_IF_ERROR(block.fetched.get());
    if (source_.check && block.arrived_at > checked_at_) {
      const uint64_t now = ++clock_;
      MS_RETURN_IF_ERROR(source_.check());
      checked_at_ = now;
    }
    return absl::OkStatus();
  }

  // All but the most recent ones.
  void DropUsedBlocks() {
    std::vector<const Block*> used;
    for (const auto& [offset, block] : blocks_) {
      if (block.used_at > 0) used.push_back(&block);
    }
    std::ranges::sort(used, std::greater(), &Block::used_at);
    uint64_t bytes = 0;
    for (size_t i = 0; i < used.size(); ++i) {
      bytes += used[i]->range.size;
      if (i > 2 * streams_ || bytes > kMostBytesInUse) Drop(*used[i]);
    }
  }

  void FetchAhead() {
    uint64_t bytes = 0;
    int count = 0;
    for (const auto& [offset, block] : blocks_) {
      if (block.bytes == nullptr || block.used_at > 0) continue;
      bytes += block.range.size;
      ++count;
    }
    for (; !planned_.empty() && bytes < kMostBytesAhead && count < kMostBlocksAhead;
         planned_.pop_front()) {
      Block* block = Find(planned_.front());
      if (block == nullptr || block->bytes != nullptr) continue;
      Start(*block, std::launch::async);
      bytes += block->range.size;
      ++count;
    }
  }

  const FileInfo file_;
  const RangeSource source_;
  // Orders uses, arrivals and checks.
  std::atomic<uint64_t> clock_ = 0;
  uint64_t checked_at_ = 0;
  size_t streams_ = 1;
  // The size and the end of the last fetch that was not announced.
  uint64_t window_ = kSmallestFetch / 4;
  uint64_t window_end_ = 0;
  // The offsets of blocks, in the order in which to fetch them.
  std::deque<uint64_t> planned_;
  // By offset. They do not overlap.
  std::map<uint64_t, Block> blocks_;
};

}  // namespace

std::unique_ptr<InputFile> ReadingAhead(const FileInfo& file, RangeSource source) {
  return std::make_unique<RemoteInput>(file, std::move(source));
}

}  // namespace minispark::remote
