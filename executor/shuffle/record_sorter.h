#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"

namespace minispark {

// A row and its sort key, which may lie within the row. 8 bytes after the key must be readable.
struct SortRecord {
  std::string_view key() const { return {key_data, key_size}; }
  std::string_view row() const { return {row_data, row_size}; }

  // Two lengths, then the key unless it starts within the first bytes of the row, then the row.
  void WriteTo(ByteWriter& out) const {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(key_data) - reinterpret_cast<uintptr_t>(row_data);
    const bool within = offset < kApart && offset + key_size <= row_size;
    out.PutVarint(row_size);
    out.PutVarint(uint64_t{key_size} << 2 | (within ? offset : kApart));
    if (!within) out.Append(key());
    out.Append(row());
  }

  static SortRecord ReadFrom(ByteReader& in) {
    SortRecord record;
    record.row_size = in.GetVarint();
    const uint64_t key_info = in.GetVarint();
    record.key_size = key_info >> 2;
    const uint64_t offset = key_info & 3;
    if (offset != kApart && offset + record.key_size > record.row_size) ThrowTruncated();
    record.key_data = offset == kApart ? in.Take(record.key_size).data() : in.position() + offset;
    record.row_data = in.Take(record.row_size).data();
    return record;
  }

  static constexpr uint64_t kApart = 3;

  const char* key_data = nullptr;
  const char* row_data = nullptr;
  uint32_t key_size = 0;
  uint32_t row_size = 0;
};

struct KeyOrder {
  int Compare(std::string_view a, std::string_view b) const {
    if (descending) std::swap(a, b);
    return custom != nullptr ? custom(a, b) : a.compare(b);
  }

  bool descending = false;
  // For keys whose order is not that of their bytes.
  int (*custom)(std::string_view, std::string_view) = nullptr;
};

// A stable sort. It packs the next few key bytes and each record's index into one word, sorts the
// words with vector instructions, and repeats within ties.
class RecordSorter {
 public:
  explicit RecordSorter(KeyOrder order);
  ~RecordSorter();

  // The records' indexes in order, valid until the next call.
  std::span<const uint64_t> Sort(std::span<const SortRecord> records);

 private:
  struct Tie {
    size_t begin;
    size_t end;
    // Key bytes that these records are known to share.
    size_t depth;
  };
  struct Vectorized;

  void Refine(std::span<const SortRecord> records, Tie tie);

  const KeyOrder order_;
  const std::unique_ptr<Vectorized> vectorized_;
  std::vector<uint64_t> words_;
  std::vector<Tie> ties_;
};

struct alignas(16) RankedItem {
  void* item;
  uint64_t rank;
};
// By rising rank. Not stable.
void SortByRank(std::span<RankedItem> items);

// Calls `visit` on the records in the given order, fetching ahead.
template <class Visit>
void ForEachInOrder(std::span<const SortRecord> records, std::span<const uint64_t> order,
                    Visit visit) {
  constexpr size_t kAhead = 12;
  for (size_t i = 0; i < order.size(); ++i) {
    if (i + 2 * kAhead < order.size()) {
      __builtin_prefetch(&records[order[i + 2 * kAhead]]);
      const SortRecord& ahead = records[order[i + kAhead]];
      __builtin_prefetch(ahead.row_data);
      __builtin_prefetch(ahead.row_data + ahead.row_size / 2);
      __builtin_prefetch(ahead.row_data + ahead.row_size);
    }
    visit(records[order[i]]);
  }
}

}  // namespace minispark
