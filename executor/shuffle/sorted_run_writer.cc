#include <algorithm>

#include "common/serialization/hash.h"
#include "common/units.h"
#include "executor/shuffle/sorted_runs.h"

namespace minispark {
namespace {

constexpr size_t kEntriesPerLeaf = 64;
constexpr int64_t kSamplesPerPartition = 100;
// A bound need not be a whole key.
constexpr size_t kMaxSampleBytes = 1024;

// A reducer reads up to one needless frame of each run, so more reducers call for longer runs and
// shorter frames.
size_t RunBytes(int64_t memory, int reducers) {
  return std::max(256 * kKiB, std::min(std::max(8 * kMiB, reducers * 64 * kKiB), memory / 2));
}

size_t FrameBytes(size_t run_bytes, int reducers) {
  return std::clamp<size_t>(run_bytes / std::max(128, 4 * reducers), 4 * kKiB, 64 * kKiB);
}

// A fraction in [0, 1) that differs between tasks, so that their samples interleave.
double Phase(uint64_t seed) { return (internal::HashWord(seed) >> 11) * 0x1p-53; }

// Sorts the samples, and picks those at `count` even steps of weight, the first at `phase` steps.
std::vector<KeySample> Quantiles(std::vector<KeySample> samples, KeyOrder order, size_t count,
                                 double phase) {
  std::ranges::sort(samples, [&](const KeySample& a, const KeySample& b) {
    return order.Compare(a.key, b.key) < 0;
  });
  double total = 0;
  for (const KeySample& sample : samples) total += sample.weight;
  const double step = total / count;
  std::vector<KeySample> picked;
  double passed = 0;
  for (const KeySample& sample : samples) {
    passed += sample.weight;
    while (picked.size() < count && (picked.size() + phase) * step < passed) {
      picked.push_back({sample.key, step});
    }
  }
  return picked;
}

}  // namespace

SortedRunWriter::SortedRunWriter(TaskContext& task, KeyOrder order, int maps, int reducers)
    : SortedRunWriter(task, order, FrameWriter::ForShuffle(task), /*holds=*/false, reducers,
                      kSamplesPerPartition * std::max(1, reducers / maps)) {}

SortedRunWriter::SortedRunWriter(TaskContext& task, KeyOrder order, Use use)
    : SortedRunWriter(task, order, FrameWriter::ForSpill(task), use == kSort, 1, 0) {}

SortedRunWriter::SortedRunWriter(TaskContext& task, KeyOrder order, FrameWriter file, bool holds,
                                 int reducers, size_t sample_size)
    : task_(task),
      order_(order),
      reservation_(task.memory),
      run_bytes_(RunBytes(reservation_.limit(), reducers)),
      frame_bytes_(FrameBytes(run_bytes_, reducers)),
      sample_size_(sample_size),
      store_(task, std::move(file), holds),
      sorter_(order) {
  reservation_.Resize(run_bytes_);
}

void SortedRunWriter::WriteRun() {
  task_.StopIfKilled();
  const std::span<const uint64_t> order = sorter_.Sort(records_);
  Directory frames;
  ByteWriter frame;
  uint32_t rows = 0;
  const auto end_frame = [&] {
    frames.back().frame = store_.Append(frame.view(), std::exchange(rows, 0));
    frame.Clear();
  };
  frame.Reserve(std::min(frame_bytes_, text_.used()) * 2);
  ForEachInOrder(records_, order, [&](const SortRecord& record) {
    if (rows++ == 0) frames.push_back({std::string(record.key())});
    record.WriteTo(frame);
    if (frame.size() >= frame_bytes_) end_frame();
  });
  if (rows > 0) end_frame();

  Directory& leaves = root_.emplace_back();
  for (size_t begin = 0; begin < frames.size(); begin += kEntriesPerLeaf) {
    const Directory leaf(frames.begin() + begin,
                         frames.begin() + std::min(frames.size(), begin + kEntriesPerLeaf));
    leaves.push_back({leaf.front().first_key, store_.Append(internal::Serialize(leaf), 1)});
  }
  if (sample_size_ > 0) SampleRun(order);
  records_.clear();
  text_.Clear();
}

void SortedRunWriter::SampleRun(std::span<const uint64_t> order) {
  // Only a shuffle's runs are sampled.
  task_.metrics.shuffle_write_rows += std::ssize(order);
  const size_t count = std::min(order.size(), sample_size_);
  const double step = static_cast<double>(order.size()) / count;
  const double phase = Phase(uint64_t{root_.size()} << 32 | task_.info.partition);
  for (size_t i = 0; i < count; ++i) {
    const size_t rank = std::min<size_t>((i + phase) * step, order.size() - 1);
    const std::string_view key = records_[order[rank]].key();
    samples_.push_back(
        {std::string(order_.custom != nullptr ? key : key.substr(0, kMaxSampleBytes)), step});
  }
}

void SortedRunWriter::Commit() {
  if (!records_.empty()) WriteRun();
  if (root_.empty()) return;
  const Extent root = store_.Append(internal::Serialize(root_), 1);
  store_.file().Close();
  task_.map_output_digest = store_.file().digest();
  task_.map_output.push_back({.reducer = 0, .extent = root, .bytes = root.length});
  if (samples_.size() > sample_size_) {
    samples_ = Quantiles(std::move(samples_), order_, sample_size_, Phase(task_.info.partition));
  }
  internal::Write(task_.result, samples_);
}

void SortedRunWriter::Merge(const SortedBatchHandler& consume) {
  if (root_.empty()) return consume(records_, sorter_.Sort(records_));
  if (!records_.empty()) WriteRun();
  records_.shrink_to_fit();
  text_ = Arena();
  reservation_.Resize(0);
  MergeSortedRuns(task_, store_, std::move(root_), order_, consume);
}

std::vector<std::string> ChooseBounds(const std::vector<std::string>& summaries, KeyOrder order,
                                      int partitions) {
  std::vector<KeySample> samples;
  for (const std::string& summary : summaries) {
    if (summary.empty()) continue;
    std::ranges::move(internal::Deserialize<std::vector<KeySample>>(summary),
                      std::back_inserter(samples));
  }
  std::vector<std::string> bounds;
  for (KeySample& first : Quantiles(std::move(samples), order, partitions, 0)) {
    bounds.push_back(std::move(first.key));
  }
  if (!bounds.empty()) bounds.erase(bounds.begin());
  return bounds;
}

}  // namespace minispark
