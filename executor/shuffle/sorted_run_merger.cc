// Merges by loading frames in the order of their first keys. Every loaded record that sorts before
// the next frame's first key is final, so those are sorted together and handed on. That needs about
// one frame of each run in memory, lets fetches run ahead, and beats a heap by sorting in bulk.

#include <algorithm>
#include <deque>

#include "common/serialization/codec.h"
#include "executor/shuffle/shuffle_reader.h"
#include "executor/shuffle/sorted_runs.h"

namespace minispark {
namespace {

// Each round visits every run, so it loads enough to make that worthwhile.
constexpr size_t kRoundBytes = 512 << 10;
constexpr size_t kRoundBytesPerRun = 2 << 10;

// A null end is open.
struct KeyRange {
  const std::string* lower = nullptr;
  const std::string* upper = nullptr;
};

struct RunFrame {
  std::string first_key;
  size_t run = 0;
  FrameRef ref;
};

// Of frames listed run by run, those that may hold keys of the range.
std::vector<RunFrame> Overlapping(std::vector<RunFrame> frames, KeyOrder order, KeyRange range) {
  std::vector<RunFrame> kept;
  for (size_t i = 0; i < frames.size(); ++i) {
    const bool above =
        range.upper != nullptr && order.Compare(frames[i].first_key, *range.upper) >= 0;
    const bool below = range.lower != nullptr && i + 1 < frames.size() &&
                       frames[i + 1].run == frames[i].run &&
                       order.Compare(frames[i + 1].first_key, *range.lower) < 0;
    if (!above && !below) kept.push_back(std::move(frames[i]));
  }
  return kept;
}

std::vector<FrameRef> RefsOf(const std::vector<RunFrame>& frames) {
  std::vector<FrameRef> refs;
  refs.reserve(frames.size());
  for (const RunFrame& frame : frames) refs.push_back(frame.ref);
  return refs;
}

void AddEntries(Directory directory, size_t run, FrameRef file, std::vector<RunFrame>& frames) {
  for (DirectoryEntry& entry : directory) {
    file.extent = entry.frame;
    frames.push_back({std::move(entry.first_key), run, file});
  }
}

// The data frames that these leaves of the directories list.
std::vector<RunFrame> FindFrames(FrameSource& source, std::vector<RunFrame> leaves, KeyOrder order,
                                 KeyRange range) {
  leaves = Overlapping(std::move(leaves), order, range);
  source.Request(RefsOf(leaves));
  std::vector<RunFrame> frames;
  Frame frame;
  for (const RunFrame& leaf : leaves) {
    source.Next(frame);
    AddEntries(internal::Deserialize<Directory>(frame.payload()), leaf.run, leaf.ref, frames);
  }
  return Overlapping(std::move(frames), order, range);
}

class Merger {
 public:
  Merger(KeyOrder order, KeyRange range, size_t runs)
      : order_(order), range_(range), runs_(runs), sorter_(order) {}

  void Load(FrameSource& source, const RunFrame& listed) {
    Loaded loaded;
    if (!spare_.empty()) {
      loaded.frame = std::move(spare_.back());
      spare_.pop_back();
    }
    source.Next(loaded.frame);
    loaded.rest = ByteReader(loaded.frame.payload());
    if (range_.lower != nullptr && order_.Compare(listed.first_key, *range_.lower) < 0) {
      TakeBefore(loaded.rest, *range_.lower, /*or_equal=*/false);
      ready_.clear();
    }
    runs_[listed.run].push_back(std::move(loaded));
  }

  // Hands on all that sorts before the first record of `next`; without one, the rest of the range.
  void EmitBefore(const RunFrame* next, const SortedBatchHandler& consume) {
    for (size_t run = 0; run < runs_.size(); ++run) {
      std::vector<Loaded>& frames = runs_[run];
      for (Loaded& loaded : frames) {
        // A frame ends no later than its successor starts, and that was loaded before `next`.
        if (&loaded != &frames.back() || (next == nullptr && range_.upper == nullptr)) {
          while (!loaded.rest.empty()) ready_.push_back(SortRecord::ReadFrom(loaded.rest));
        } else if (next != nullptr) {
          TakeBefore(loaded.rest, next->first_key, /*or_equal=*/run <= next->run);
        } else {
          TakeBefore(loaded.rest, *range_.upper, /*or_equal=*/false);
        }
      }
    }
    if (!ready_.empty()) consume(ready_, sorter_.Sort(ready_));
    ready_.clear();
    for (std::vector<Loaded>& frames : runs_) {
      auto used = frames.begin();
      for (; used != frames.end() && used->rest.empty(); ++used) {
        spare_.push_back(std::move(used->frame));
      }
      frames.erase(frames.begin(), used);
    }
  }

 private:
  struct Loaded {
    Frame frame;
    ByteReader rest;
  };

  void TakeBefore(ByteReader& rest, std::string_view limit, bool or_equal) {
    for (ByteReader in = rest; !in.empty(); rest = in) {
      const SortRecord record = SortRecord::ReadFrom(in);
      if (order_.Compare(record.key(), limit) >= static_cast<int>(or_equal)) return;
      ready_.push_back(record);
    }
  }

  const KeyOrder order_;
  const KeyRange range_;
  std::vector<std::vector<Loaded>> runs_;
  std::vector<Frame> spare_;
  std::vector<SortRecord> ready_;
  RecordSorter sorter_;
};

void MergeRange(TaskContext& task, FrameSource& source, std::vector<RunFrame> leaves,
                KeyOrder order, KeyRange range, const SortedBatchHandler& consume) {
  std::vector<RunFrame> frames = FindFrames(source, std::move(leaves), order, range);
  if (frames.empty()) return;
  const size_t runs = frames.back().run + 1;
  std::ranges::stable_sort(frames, [&](const RunFrame& a, const RunFrame& b) {
    return order.Compare(a.first_key, b.first_key) < 0;
  });
  source.Request(RefsOf(frames));

  Merger merger(order, range, runs);
  const size_t round_bytes = std::max(kRoundBytes, runs * kRoundBytesPerRun);
  Reservation reservation(task.memory);
  reservation.Resize(2 * round_bytes + runs * frames.front().ref.extent.length);
  for (size_t next = 0; next < frames.size();) {
    for (size_t bytes = 0; next < frames.size() && bytes < round_bytes; ++next) {
      merger.Load(source, frames[next]);
      bytes += frames[next].ref.extent.length;
    }
    merger.EmitBefore(next < frames.size() ? &frames[next] : nullptr, consume);
  }
}

}  // namespace

void MergeSortedRuns(TaskContext& task, int stage, KeyOrder order,
                     const std::vector<std::string>& bounds, int partition,
                     const SortedBatchHandler& consume) {
  if (partition > bounds.size()) return;
  const KeyRange range{partition > 0 ? &bounds[partition - 1] : nullptr,
                       partition < bounds.size() ? &bounds[partition] : nullptr};
  if (range.lower != nullptr && range.upper != nullptr && *range.lower == *range.upper) return;

  ShuffleReader reader(task, {.stage = stage});
  const std::vector<FrameRef> roots = reader.ListFrames();
  reader.Request(roots);
  std::vector<RunFrame> leaves;
  // Numbered in the order of the input.
  size_t runs = 0;
  Frame frame;
  for (const FrameRef& root : roots) {
    reader.Next(frame);
    for (Directory& run : internal::Deserialize<std::vector<Directory>>(frame.payload())) {
      AddEntries(std::move(run), runs++, root, leaves);
    }
  }
  MergeRange(task, reader, std::move(leaves), order, range, [&](auto records, auto sorted) {
    task.metrics.shuffle_read_rows += std::ssize(sorted);
    consume(records, sorted);
  });
}

void MergeSortedRuns(TaskContext& task, FrameSource& source, std::vector<Directory> root,
                     KeyOrder order, const SortedBatchHandler& consume) {
  std::vector<RunFrame> leaves;
  for (size_t run = 0; run < root.size(); ++run) AddEntries(std::move(root[run]), run, {}, leaves);
  MergeRange(task, source, std::move(leaves), order, {}, consume);
}

}  // namespace minispark
