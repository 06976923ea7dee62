#include "executor/rdd/fold_kernels.h"

namespace minispark::internal {

void FirstRecords::Add(Record record) {
  records_.push_back(std::move(record));
  if (records_.size() / 2 >= std::max<uint64_t>(count_, 32)) Trim();
}

void FirstRecords::Trim() {
  std::ranges::stable_sort(records_, [this](const Record& a, const Record& b) {
    return order_.Compare(a.key, b.key) < 0;
  });
  has_cutoff_ = records_.size() >= count_;
  if (has_cutoff_) records_.resize(count_);
}

std::vector<FirstRecords::Record> FirstRecords::Take() {
  Trim();
  return std::move(records_);
}

}  // namespace minispark::internal
