#include "executor/shuffle/frame_store.h"

namespace minispark {
namespace {

// The offsets from here on number the held frames.
constexpr uint64_t kFirstHeld = uint64_t{1} << 63;

}  // namespace

Extent FrameStore::Append(std::string_view payload, uint32_t rows) {
  // Whatever takes the rows needs memory while these are still held.
  const auto needed = static_cast<int64_t>(bytes_.used() + payload.size() + PageBuffer::kHugePage);
  holds_ = holds_ && needed <= reservation_.limit() / 2 && reservation_.TryResize(needed);
  if (!holds_) return file_.Append(payload, rows);
  held_.push_back({bytes_.Copy(payload), rows});
  return {kFirstHeld + held_.size() - 1, payload.size()};
}

void FrameStore::Request(std::vector<FrameRef> frames) {
  requested_ = std::move(frames);
  next_ = 0;
}

bool FrameStore::Next(Frame& frame) {
  if (next_ == requested_.size()) return false;
  task_.StopIfKilled();
  const Extent extent = requested_[next_++].extent;
  if (extent.offset < kFirstHeld) {
    frame.Load(file_.FlushedFile(), extent);
  } else {
    const Held& held = held_[extent.offset - kFirstHeld];
    frame.View(held.payload, held.rows);
  }
  return true;
}

}  // namespace minispark
