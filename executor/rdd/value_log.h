#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"
#include "executor/memory/arena.h"

namespace minispark::internal {

// Serialized values, side by side.
struct ValueRun {
  size_t count = 0;
  std::string_view bytes;
};

// Collects serialized values under the numbers of their groups, and in the end lays each group's
// side by side, with one counting sort.
class ValueLog {
 public:
  // The values of one step of rows. `write(i, ByteWriter&)` appends row i's.
  template <class Write>
  void Add(std::span<const uint32_t> groups, Write&& write) {
    staged_.Clear();
    entries_.resize(groups.size());
    for (size_t i = 0, start = 0; i < groups.size(); ++i, start = staged_.size()) {
      write(i, staged_);
      if (staged_.size() - start > kMaxRowBytes) ThrowRowTooLarge();
      entries_[i] = {groups[i], static_cast<uint32_t>(staged_.size() - start)};
    }
    Commit();
  }

  // What the log takes at its peak, in `Gather`, with this many groups.
  int64_t PeakBytes(size_t groups) const {
    return storage_.used() + value_bytes_ + groups * sizeof(Place);
  }

  // Ends adding.
  void Gather(size_t groups);

  // After `Gather`.
  ValueRun RunOf(uint32_t group) const {
    const Place& place = places()[group];
    const Place& next = places()[group + 1];
    return {next.count, {gathered_.data() + place.offset, next.offset - place.offset}};
  }
  void Prefetch(uint32_t group) const { __builtin_prefetch(&places()[group]); }

  // Before `Gather`: calls `visit(group, bytes)` in the order of adding.
  template <class Visit>
  void ForEachValue(Visit&& visit) const {
    for (const Step& step : steps_) {
      const char* value = step.values;
      for (const Entry entry : step.entries) {
        visit(entry.group, std::string_view(std::exchange(value, value + entry.size), entry.size));
      }
    }
  }

 private:
  struct [[gnu::packed]] Entry {
    uint32_t group;
    uint32_t size;
  };
  struct Step {
    std::span<const Entry> entries;
    const char* values;
  };
  // Place g + 1 has the count and the end of group g.
  struct Place {
    size_t offset;
    size_t count;
  };

  void Commit();
  Place* places() const { return reinterpret_cast<Place*>(places_.data()); }

  ByteWriter staged_;
  std::vector<Entry> entries_;
  Arena storage_;
  std::vector<Step> steps_;
  size_t value_bytes_ = 0;
  PageBuffer places_;
  PageBuffer gathered_;
};

}  // namespace minispark::internal
