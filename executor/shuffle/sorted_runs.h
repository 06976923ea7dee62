// The shuffle behind every sort. It runs its input once, and needs little memory at any size.
//
// A map task sorts its rows in cache-sized runs, writes each run as frames with a directory of
// their first keys, and gives the driver a sample of keys. The driver then picks the partitions'
// bounds. A reducer finds in the directories the frames that overlap its range, and merges them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "executor/memory/arena.h"
#include "executor/shuffle/frame_store.h"
#include "executor/shuffle/record_sorter.h"

namespace minispark {

struct KeySample {
  std::string key;
  // The rows that it stands for.
  double weight = 0;
};

// The root of a map output's directory, which is its only block, holds these for each run. Each
// leads to a frame that holds such entries for the run's data frames.
struct DirectoryEntry {
  std::string first_key;
  Extent frame;
};
using Directory = std::vector<DirectoryEntry>;

// Records in order, as `records[order[i]]`, valid during the call. Equal keys keep the order of the
// input.
using SortedBatchHandler =
    std::function<void(std::span<const SortRecord> records, std::span<const uint64_t> order)>;

class SortedRunWriter {
 public:
  // For a shuffle: end with `Commit`.
  SortedRunWriter(TaskContext& task, KeyOrder order, int maps, int reducers);
  // For a sort within one task: end with `Merge`. A spill keeps no finished run in memory.
  enum Use { kSort, kSpill };
  SortedRunWriter(TaskContext& task, KeyOrder order, Use use = kSort);

  void Add(std::string_view key, std::string_view row) {
    if (row.size() > kMaxRowBytes || key.size() > kMaxRowBytes) ThrowRowTooLarge();
    const std::string_view copy = text_.Copy(row);
    records_.push_back({PlaceKey(key, row, copy), copy.data(), static_cast<uint32_t>(key.size()),
                        static_cast<uint32_t>(row.size())});
    if (text_.used() + records_.size() * kBytesPerRecord >= run_bytes_) WriteRun();
  }

  // Sets the task's map output, and its result to the sample.
  void Commit();
  // Gives all records in order.
  void Merge(const SortedBatchHandler& consume);

 private:
  static constexpr size_t kBytesPerRecord = sizeof(SortRecord) + sizeof(uint64_t);

  SortedRunWriter(TaskContext& task, KeyOrder order, FrameWriter file, bool holds, int reducers,
                  size_t sample_size);

  // A key that leads its row, or follows the length that does, is not stored twice.
  const char* PlaceKey(std::string_view key, std::string_view row, std::string_view copy) {
    if (key.data() == row.data() && key.size() <= row.size()) return copy.data();
    for (size_t offset = 1; offset < SortRecord::kApart && offset + key.size() <= row.size();
         ++offset) {
      if (!key.empty() && row[offset] == key[0] && row.substr(offset).starts_with(key)) {
        return copy.data() + offset;
      }
    }
    return text_.Copy(key).data();
  }

  void WriteRun();
  void SampleRun(std::span<const uint64_t> order);

  TaskContext& task_;
  const KeyOrder order_;
  Reservation reservation_;
  const size_t run_bytes_;
  const size_t frame_bytes_;
  const size_t sample_size_;
  FrameStore store_;
  RecordSorter sorter_;
  Arena text_;
  std::vector<SortRecord> records_;
  std::vector<Directory> root_;
  std::vector<KeySample> samples_;
};

// From the map tasks' results: the first key of each partition but the first. With no rows, none.
std::vector<std::string> ChooseBounds(const std::vector<std::string>& summaries, KeyOrder order,
                                      int partitions);

// Gives one partition of a sort's shuffle.
void MergeSortedRuns(TaskContext& task, int stage, KeyOrder order,
                     const std::vector<std::string>& bounds, int partition,
                     const SortedBatchHandler& consume);

// Gives all records of one task's runs.
void MergeSortedRuns(TaskContext& task, FrameSource& source, std::vector<Directory> root,
                     KeyOrder order, const SortedBatchHandler& consume);

}  // namespace minispark
