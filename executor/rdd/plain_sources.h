// Sources that need no type of the user's.
#pragma once

#include "executor/rdd/text_source.h"

namespace minispark::internal {

struct RangeSpec {
  int64_t start = 0;
  int64_t step = 1;
  uint64_t count = 0;
  int partitions = 1;
};

class RangeSource : public Source<int64_t> {
 public:
  explicit RangeSource(KernelArgs& args) : Source(args), spec_(args.Next<RangeSpec>()) {}
  void Compute(TaskContext& task, int partition, Sink<int64_t>& sink) const override;

 private:
  const RangeSpec spec_;
};

// Gives each file's path and content. The payload is the splits, and whether to read them as text:
// decompressed, and without a byte order mark.
class WholeFileSource : public Source<std::pair<std::string_view, std::string_view>> {
 public:
  explicit WholeFileSource(KernelArgs& args)
      : Source(args), splits_(args.Next<std::vector<TextSplit>>()), as_text_(args.Next<bool>()) {}
  void Compute(TaskContext& task, int partition, Sink<Row>& sink) const override;

 private:
  const std::vector<TextSplit> splits_;
  const bool as_text_;
};

}  // namespace minispark::internal
