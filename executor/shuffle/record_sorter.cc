#include "executor/shuffle/record_sorter.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "common/serialization/load.h"

namespace minispark {
namespace {

// Up to this many records, comparing keys beats packing them.
constexpr size_t kFewRecords = 6;
// Up to this many words, counting beats Highway's sort, which asks the kernel for a random seed.
constexpr size_t kFewWords = 40;
// Up to this many records, all their keys can be on their way from memory at once.
constexpr size_t kPrefetchedRecords = 256;
// Says how many of a word's key bytes are real, or that more follow.
constexpr int kLengthBits = 3;

// How far from `depth` on all the keys agree.
size_t SharedPrefix(std::span<const SortRecord> records, std::span<const uint64_t> indexes,
                    size_t depth) {
  const SortRecord& first = records[indexes.front()];
  size_t end = first.key_size;
  for (size_t i = indexes.size() - 1; i > 0 && end > depth; --i) {
    const SortRecord& record = records[indexes[i]];
    end = std::min<size_t>(end, record.key_size);
    for (size_t at = depth; at < end; at += 8) {
      if (const uint64_t difference =
              LoadAs<uint64_t>(first.key_data + at) ^ LoadAs<uint64_t>(record.key_data + at)) {
        end = std::min<size_t>(end, at + std::countr_zero(difference) / 8);
      }
    }
  }
  return end;
}

// Takes at most `kFewWords`, which all differ.
void SortByCounting(std::span<uint64_t> words) {
  std::array<uint64_t, kFewWords> given;
  std::ranges::copy(words, given.begin());
  const std::span<const uint64_t> all(given.data(), words.size());
  for (const uint64_t word : all) {
    size_t smaller = 0;
    for (const uint64_t other : all) smaller += other < word;
    words[smaller] = word;
  }
}

}  // namespace

void SortByRank(std::span<RankedItem> items) {
  static_assert(sizeof(RankedItem) == sizeof(hwy::uint128_t) &&
                offsetof(RankedItem, rank) == offsetof(hwy::uint128_t, hi));
  // Not as keys and values: Highway pads with the greatest key, and may keep a pad for such an
  // item.
  hwy::Sorter()(reinterpret_cast<hwy::uint128_t*>(items.data()), items.size(),
                hwy::SortAscending());
}

struct RecordSorter::Vectorized {
  hwy::Sorter sort;
};

RecordSorter::RecordSorter(KeyOrder order)
    : order_(order), vectorized_(std::make_unique<Vectorized>()) {}

RecordSorter::~RecordSorter() = default;

std::span<const uint64_t> RecordSorter::Sort(std::span<const SortRecord> records) {
  words_.resize(records.size());
  std::iota(words_.begin(), words_.end(), 0);
  if (order_.custom != nullptr) {
    std::ranges::stable_sort(words_, [&](uint64_t a, uint64_t b) {
      return order_.Compare(records[a].key(), records[b].key()) < 0;
    });
    return words_;
  }
  ties_.push_back({0, records.size(), 0});
  while (!ties_.empty()) {
    const Tie tie = ties_.back();
    ties_.pop_back();
    Refine(records, tie);
  }
  return words_;
}

void RecordSorter::Refine(std::span<const SortRecord> records, Tie tie) {
  const std::span<uint64_t> words(words_.data() + tie.begin, tie.end - tie.begin);
  if (words.size() <= kPrefetchedRecords) {
    for (const uint64_t index : words) __builtin_prefetch(records[index].key_data + tie.depth);
  }
  if (words.size() <= kFewRecords) {
    const auto rest = [&](uint64_t index) { return records[index].key().substr(tie.depth); };
    for (size_t i = 1; i < words.size(); ++i) {
      for (size_t j = i; j > 0 && order_.Compare(rest(words[j]), rest(words[j - 1])) < 0; --j) {
        std::swap(words[j], words[j - 1]);
      }
    }
    return;
  }

  const size_t depth = SharedPrefix(records, words, tie.depth);
  const int index_bits = std::bit_width(records.size());
  const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
  const size_t key_bytes = std::min(6, (64 - index_bits - kLengthBits) / 8);
  const uint64_t flip = order_.descending ? ~index_mask : 0;
  for (uint64_t& word : words) {
    const SortRecord& record = records[word];
    const size_t rest = record.key_size - depth;
    const uint64_t real_bytes = ~(~uint64_t{0} >> (8 * std::min(rest, key_bytes)));
    const uint64_t key = __builtin_bswap64(LoadAs<uint64_t>(record.key_data + depth)) & real_bytes;
    word |= (key | std::min(rest, key_bytes + 1) << index_bits) ^ flip;
  }
  if (words.size() <= kFewWords) {
    SortByCounting(words);
  } else {
    vectorized_->sort(words.data(), words.size(), hwy::SortAscending());
  }

  for (size_t begin = 0, end = 0; begin < words.size(); begin = end) {
    const uint64_t key = words[begin] >> index_bits;
    do {
      words[end++] &= index_mask;
    } while (end < words.size() && words[end] >> index_bits == key);
    if (end - begin > 1 && ((key ^ flip >> index_bits) & ((1 << kLengthBits) - 1)) > key_bytes) {
      ties_.push_back({tie.begin + begin, tie.begin + end, depth + key_bytes});
    }
  }
}

}  // namespace minispark
