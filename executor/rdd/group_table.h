#pragma once

#include "executor/rdd/combine_table.h"
#include "executor/rdd/group.h"
#include "executor/rdd/spilled_groups.h"

namespace minispark::internal {

// Values by key in memory, from one or more inputs, which are called sides. Keys are numbered in
// the order in which they first come.
template <class K>
class GroupTable {
 public:
  using Table = CombineTable<K, uint32_t>;

  GroupTable(TaskContext& task, uint64_t seed, int sides) : numbers_(task, seed), logs_(sides) {}

  // Takes one step of rows. On false, memory is refused and none was taken.
  template <class V>
  [[nodiscard]] bool Add(int side, std::span<const std::pair<K, V>> rows) {
    int64_t log_bytes = 0;
    for (const ValueLog& log : logs_) log_bytes += log.PeakBytes(size());
    if (size() >= kMaxGroups || !numbers_.MakeRoom(rows, log_bytes)) return false;
    std::array<uint32_t, Table::kStep> groups;
    uint32_t* next = groups.data();
    numbers_.Add(
        rows, [&](const auto&) { return *next++ = numbers_.size(); },
        [&](uint32_t group, const auto&) { *next++ = group; });
    logs_[side].Add({groups.data(), rows.size()},
                    [&](size_t i, ByteWriter& out) { Write(out, rows[i].second); });
    return true;
  }

  // Instead of `Gather`: calls `add(spill key, side, group, value's bytes)` for every value, side
  // by side and in the order of adding.
  template <class AddValue>
  void Spill(AddValue&& add) {
    SpillKeys<K> encoder;
    Arena text;
    std::vector<std::string_view> keys(size());
    numbers_.ForEach([&](const K& key, uint32_t group, uint64_t) {
      keys[group] = text.Copy(encoder.Encode(key));
    });
    numbers_.Clear(/*free_slots=*/true);
    for (int side = 0; side < logs_.size(); ++side) {
      logs_[side].ForEachValue(
          [&](uint32_t group, std::string_view value) { add(keys[group], side, group, value); });
    }
  }

  // Ends adding.
  void Gather() {
    for (ValueLog& log : logs_) log.Gather(size());
  }

  template <class V>
  Group<V> GroupOf(int side, uint32_t group) const {
    const ValueRun run = logs_[side].RunOf(group);
    return {run.count, run.bytes};
  }
  void Prefetch(uint32_t group) const {
    for (const ValueLog& log : logs_) log.Prefetch(group);
  }

  size_t size() const { return numbers_.size(); }
  Table& numbers() { return numbers_; }

 private:
  static constexpr size_t kMaxGroups = size_t{1} << 31;

  Table numbers_;
  std::vector<ValueLog> logs_;
};

}  // namespace minispark::internal
