#include "executor/rdd/value_log.h"

namespace minispark::internal {

void ValueLog::Commit() {
  const std::string_view entries = storage_.Copy(
      {reinterpret_cast<const char*>(entries_.data()), entries_.size() * sizeof(Entry)});
  steps_.push_back({{reinterpret_cast<const Entry*>(entries.data()), entries_.size()},
                    storage_.Copy(staged_.view()).data()});
  value_bytes_ += staged_.size();
}

void ValueLog::Gather(size_t groups) {
  places_ = PageBuffer((groups + 1) * sizeof(Place), /*zeroed=*/true);
  Place* const ends = places() + 1;
  for (const Step& step : steps_) {
    for (const Entry entry : step.entries) __builtin_prefetch(&ends[entry.group], 1);
    for (const Entry entry : step.entries) {
      ends[entry.group].offset += entry.size;
      ++ends[entry.group].count;
    }
  }
  // Each holds its group's start, and is moved to the end as the values are copied in.
  for (size_t group = 0, start = 0; group < groups; ++group) {
    start += std::exchange(ends[group].offset, start);
  }
  gathered_ = PageBuffer(value_bytes_);
  std::vector<char*> targets;
  for (const Step& step : steps_) {
    targets.resize(step.entries.size());
    for (const Entry entry : step.entries) __builtin_prefetch(&ends[entry.group], 1);
    for (size_t i = 0; i < targets.size(); ++i) {
      size_t& offset = ends[step.entries[i].group].offset;
      targets[i] = gathered_.data() + std::exchange(offset, offset + step.entries[i].size);
      __builtin_prefetch(targets[i], 1);
    }
    const char* value = step.values;
    for (size_t i = 0; i < targets.size(); value += step.entries[i++].size) {
      CopyBytes(targets[i], value, step.entries[i].size);
    }
  }
  steps_ = {};
  storage_ = Arena();
}

}  // namespace minispark::internal
