#include "executor/memory/budget.h"

#include <algorithm>

namespace minispark {

bool MemoryBudget::TryTake(int64_t bytes, bool evict) {
  for (int64_t used = used_;;) {
    if (used + bytes <= total_) {
      if (used_.compare_exchange_weak(used, used + bytes)) return true;
    } else if (evict && reclaim_ && reclaim_()) {
      used = used_;
    } else {
      return false;
    }
  }
}

void MemoryBudget::Take(int64_t bytes) {
  if (!TryTake(bytes, /*evict=*/true)) used_ += bytes;
}

bool Reservation::TryResize(int64_t bytes) {
  if (bytes <= bytes_) {
    memory_.budget.Give(bytes_ - bytes);
  } else if (bytes > limit() || !memory_.budget.TryTake(bytes - bytes_, /*evict=*/true)) {
    return false;
  }
  Record(bytes);
  return true;
}

void Reservation::Resize(int64_t bytes) {
  if (bytes <= bytes_) {
    memory_.budget.Give(bytes_ - bytes);
  } else {
    memory_.budget.Take(bytes - bytes_);
  }
  Record(bytes);
}

void Reservation::Record(int64_t bytes) {
  memory_.used += bytes - bytes_;
  memory_.peak = std::max(memory_.peak, memory_.used);
  bytes_ = bytes;
}

}  // namespace minispark
