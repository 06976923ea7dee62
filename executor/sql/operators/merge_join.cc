#include "executor/sql/batch_store.h"
#include "executor/sql/operators/join_output.h"
#include "executor/sql/operators/sorter.h"

namespace minispark::sql {
namespace {

// Takes the sort keys, which RecordDecoder has put last, off the batch.
Vector PopKeys(Batch& batch) {
  Vector keys = std::move(batch.columns.back());
  batch.columns.pop_back();
  return keys;
}

// The sorted build side. A probe batch visits the stored batches whose keys overlap its own, so a
// key may have more rows on both sides than memory holds.
class SortedBuild {
 public:
  SortedBuild(TaskContext& task, bool tracks_matches)
      : batches_(task), tracks_matches_(tracks_matches) {}

  void Add(const Batch& batch) {
    const Vector& keys = batch.columns.back();
    batches_.Add(batch);
    entries_.push_back({std::string(keys.At<Text>(0).view()),
                        std::string(keys.At<Text>(batch.rows - 1).view()),
                        std::vector<uint8_t>(tracks_matches_ ? batch.rows : 0)});
  }

  // Probe batches come in the order of their keys.
  void Join(Batch probe, JoinOutput& output) {
    const Vector probe_keys = PopKeys(probe);
    const std::span<const Text> keys(probe_keys.data<Text>(), probe.rows);
    output.Begin(probe);
    while (first_ < entries_.size() && entries_[first_].last_key < keys.front().view()) ++first_;
    for (size_t i = first_; i < entries_.size() && entries_[i].first_key <= keys.back().view();
         ++i) {
      Batch build = batches_.Get(i);
      const Vector build_keys = PopKeys(build);
      output.SetBuild(build, tracks_matches_ ? entries_[i].matched.data() : nullptr);
      Merge(keys, {build_keys.data<Text>(), static_cast<size_t>(build.rows)}, output);
    }
    output.End();
  }

  void EmitUnmatched(JoinOutput& output) {
    for (size_t i = 0; i < entries_.size(); ++i)
      output.AddUnmatchedBuild(batches_.Get(i), entries_[i].matched.data());
  }

 private:
  struct Entry {
    std::string first_key;
    std::string last_key;
    std::vector<uint8_t> matched;
  };

  static void Merge(std::span<const Text> probe, std::span<const Text> build, JoinOutput& output) {
    uint32_t begin = 0;
    uint32_t end = 0;
    for (uint32_t row = std::ranges::lower_bound(probe, build.front()) - probe.begin();
         row < probe.size(); ++row) {
      if (begin == end || build[begin] != probe[row]) {
        for (begin = end; begin < build.size() && build[begin] < probe[row];) ++begin;
        if (begin == build.size()) return;
        for (end = begin; end < build.size() && build[end] == probe[row];) ++end;
      }
      output.AddPairs(row, end - begin, [=](uint32_t place) { return begin + place; });
    }
  }

  BatchStore batches_;
  const bool tracks_matches_;
  std::vector<Entry> entries_;
  size_t first_ = 0;
};

// Rows that cannot have a partner are not sorted, but go to `on_keyless` at once.
void SortSide(const JoinSpec& spec, bool is_probe, const BatchSource& input, TaskContext& task,
              int partition, const Emit& on_keyless, const Emit& on_sorted) {
  SortedRunWriter sorter(task, {});
  Pull(input, task, partition, [&](Batch batch) {
    if (const auto keyed = RowsWithKeys(JoinKeysOf(batch, spec, is_probe), spec)) {
      std::vector<uint32_t> keyless;
      for (uint32_t row = 0; row < batch.rows; ++row) {
        if (!std::ranges::binary_search(*keyed, row)) keyless.push_back(row);
      }
      on_keyless(batch.Take(keyless));
      batch = batch.Take(*keyed);
    }
    AddRecords(batch, SortKeysOf(JoinKeysOf(batch, spec, is_probe).columns, {}, batch.rows),
               sorter);
  });
  RecordDecoder decoder(task, is_probe ? spec.probe_types : spec.build_types, /*keeps_keys=*/true,
                        on_sorted);
  sorter.Merge(decoder.handler());
  decoder.Flush();
}

}  // namespace

SortMergeJoinOperator::SortMergeJoinOperator(internal::KernelArgs& args)
    : UnaryOperator(args), build_(args.Parent<BatchSource>(1)), spec_(args.Next<JoinSpec>()) {}

void SortMergeJoinOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  JoinOutput output(spec_, BatchRows(task), emit);
  SortedBuild build(task, spec_.keeps_build);
  const auto keep_build_rows = [&](const Batch& rows) {
    if (spec_.keeps_build) output.AddUnmatchedBuild(rows, std::vector<uint8_t>(rows.rows).data());
  };
  SortSide(spec_, /*is_probe=*/false, build_, task, partition, keep_build_rows,
           [&](const Batch& rows) { build.Add(rows); });
  const auto keep_probe_rows = [&](const Batch& rows) {
    output.Begin(rows);
    output.End();
  };
  SortSide(spec_, /*is_probe=*/true, input(), task, partition, keep_probe_rows,
           [&](const Batch& rows) {
             task.StopIfKilled();
             build.Join(rows, output);
           });
  if (spec_.keeps_build) build.EmitUnmatched(output);
}

}  // namespace minispark::sql
