#include "executor/rdd/value_log.h"

#include <algorithm>

namespace minispark::internal {

void ValueLog::Commit(std::span<const uint32_t> groups) {
  if (groups.empty()) return;
  const auto keep = [&](std::span<const uint32_t> words) {
    const std::string_view copy =
        storage_.Copy({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
    return std::span(reinterpret_cast<const Word*>(copy.data()), words.size());
  };
  if (std::ranges::count(sizes_, sizes_[0]) == std::ssize(sizes_)) sizes_.resize(1);
  steps_.push_back({keep(groups), keep(sizes_), storage_.Copy(staged_.view()).data()});
  value_bytes_ += staged_.size();
}

void ValueLog::Gather(size_t groups) {
  places_ = PageBuffer((groups + 1) * sizeof(Place), /*zeroed=*/true);
  Place* const ends = places() + 1;
  for (const Step& step : steps_) {
    for (const Word group : step.groups) __builtin_prefetch(&ends[group.value], 1);
    for (size_t i = 0; i < step.groups.size(); ++i) {
      Place& place = ends[step.groups[i].value];
      place.offset += step.SizeOf(i);
      ++place.count;
    }
  }
  // Each holds its group's start, and is moved to the end as the values are copied in.
  for (size_t group = 0, start = 0; group < groups; ++group) {
    start += std::exchange(ends[group].offset, start);
  }
  gathered_ = PageBuffer(value_bytes_);
  std::vector<char*> targets;
  for (const Step& step : steps_) {
    targets.resize(step.groups.size());
    for (const Word group : step.groups) __builtin_prefetch(&ends[group.value], 1);
    for (size_t i = 0; i < targets.size(); ++i) {
      size_t& offset = ends[step.groups[i].value].offset;
      targets[i] = gathered_.data() + std::exchange(offset, offset + step.SizeOf(i));
      __builtin_prefetch(targets[i], 1);
    }
    const char* value = step.values;
    for (size_t i = 0; i < targets.size(); value += step.SizeOf(i++)) {
      CopyBytes(targets[i], value, step.SizeOf(i));
    }
  }
  steps_ = {};
  storage_ = Arena();
}

}  // namespace minispark::internal
