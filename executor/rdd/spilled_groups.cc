#include "executor/rdd/spilled_groups.h"

#include "executor/rdd/overflow_buffer.h"

namespace minispark::internal {
namespace {

constexpr size_t kBatchBytes = 128 << 10;

// Finished groups that have not been handed on, and the one that is growing.
class GroupBatch {
 public:
  GroupBatch(TaskContext& task, int sides) : sides_(sides), bytes_(task), runs_(sides) {}

  bool Continues(std::string_view key) const { return !sizes_.empty() && key == key_.view(); }
  bool full() const { return bytes_.size() + sizes_.size() * sizeof(Size) > kBatchBytes; }

  void Start(std::string_view key) {
    key_.Clear();
    key_.Append(key);
    bytes_.Append(key);
    sizes_.push_back({1, key.size()});
    sizes_.resize(sizes_.size() + sides_);
  }

  void Add(int side, std::string_view value) {
    Size& size = sizes_[sizes_.size() - sides_ + side];
    ++size.count;
    size.bytes += value.size();
    bytes_.Append(value);
  }

  template <class Visit>
  void Drain(const Visit& visit, const std::function<void()>& flush) {
    ByteReader in(bytes_.Seal());
    for (auto size = sizes_.begin(); size != sizes_.end();) {
      const std::string_view key = in.Take(size++->bytes);
      for (ValueRun& run : runs_) {
        run = {size->count, in.Take(size->bytes)};
        ++size;
      }
      visit(key, runs_);
    }
    flush();
    sizes_.clear();
    bytes_.Clear();
  }

 private:
  struct Size {
    size_t count = 0;
    size_t bytes = 0;
  };

  const int sides_;
  // For each group: its key, then each side's values.
  OverflowBuffer bytes_;
  std::vector<Size> sizes_;
  ByteWriter key_;
  std::vector<ValueRun> runs_;
};

}  // namespace

void SpilledGroups::Finish(
    const std::function<void(std::string_view, std::span<const ValueRun>)>& visit,
    const std::function<void()>& flush) {
  GroupBatch batch(task_, sides_);
  sorter_.Merge([&](std::span<const SortRecord> records, std::span<const uint64_t> order) {
    ForEachInOrder(records, order, [&](const SortRecord& record) {
      if (!batch.Continues(record.key())) {
        if (batch.full()) batch.Drain(visit, flush);
        batch.Start(record.key());
      }
      batch.Add(static_cast<uint8_t>(record.row()[0]), record.row().substr(1));
    });
  });
  batch.Drain(visit, flush);
}

}  // namespace minispark::internal
