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
    sizes_.resize(groups.size());
    for (size_t i = 0, start = 0; i < groups.size(); ++i, start = staged_.size()) {
      write(i, staged_);
      if (staged_.size() - start > kMaxRowBytes) ThrowRowTooLarge();
      sizes_[i] = staged_.size() - start;
    }
    Commit(groups);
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
      for (size_t i = 0; i < step.groups.size(); value += step.SizeOf(i++))
        visit(step.groups[i].value, std::string_view(value, step.SizeOf(i)));
    }
  }

 private:
  struct [[gnu::packed]] Word {
    uint32_t value;
  };
  struct Step {
    uint32_t SizeOf(size_t index) const { return sizes[sizes.size() > 1 ? index : 0].value; }

    std::span<const Word> groups;
    // Just one if they are all equal.
    std::span<const Word> sizes;
    const char* values;
  };
  // Place g + 1 has the count and the end of group g.
  struct Place {
    size_t offset;
    size_t count;
  };

  void Commit(std::span<const uint32_t> groups);
  Place* places() const { return reinterpret_cast<Place*>(places_.data()); }

  ByteWriter staged_;
  std::vector<uint32_t> sizes_;
  Arena storage_;
  std::vector<Step> steps_;
  size_t value_bytes_ = 0;
  PageBuffer places_;
  PageBuffer gathered_;
};

}  // namespace minispark::internal
