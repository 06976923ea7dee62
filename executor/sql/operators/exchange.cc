#include "executor/sql/operators/exchange.h"

#include <numeric>

#include "common/columnar/builder.h"
#include "common/columnar/keys.h"
#include "common/serialization/hash.h"
#include "executor/environment.h"
#include "executor/shuffle/bucket_writer.h"
#include "executor/sql/operators/key_bitmap.h"
#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {
namespace {

// Rows gather before they are dealt, so that each partition's share is worth a batch's overhead.
constexpr int kRowsPerShare = 512;
constexpr int kMostGatheredRows = 128 << 10;
constexpr int64_t kMostGatheredBytes = 8 << 20;

// Joins small batches, and passes large ones on as they are.
class Gatherer {
 public:
  Gatherer(int rows, int64_t bytes, Emit emit)
      : rows_(rows), bytes_(bytes), emit_(std::move(emit)) {}

  void Add(const Batch& batch) {
    if (batch.rows >= rows_ / 2) {
      Flush();
      return emit_(batch);
    }
    builder_.Append(batch);
    if (builder_.rows() >= rows_ / 2 || builder_.bytes() >= bytes_) Flush();
  }

  void Flush() {
    if (builder_.rows() > 0) emit_(builder_.Finish());
  }

 private:
  const int rows_;
  const int64_t bytes_;
  const Emit emit_;
  BatchBuilder builder_;
};

void Summarize(const Batch& batch, const std::vector<int>& keys, int64_t bytes,
               ExchangeSummary& summary) {
  summary.rows += batch.rows;
  summary.bytes += bytes;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Vector& column = batch.columns[keys[i]];
    ExchangeSummary::Key& key = summary.keys[i];
    if (HasWordKeys(column.type())) Include(column, key.bounds);
    for (int row = 0; column.nulls() != nullptr && !key.has_null && row < batch.rows; ++row)
      key.has_null = column.IsNull(row);
  }
}

template <class PartitionOfRow>
void DealBy(const Batch& batch, const PartitionOfRow& partition_of, int partitions, int most_rows,
            const std::function<void(int, const Batch&)>& consume) {
  std::vector<uint32_t> ends(partitions + 1);
  for (int row = 0; row < batch.rows; ++row) ++ends[partition_of(row) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<uint32_t> rows(batch.rows);
  for (int row = 0; row < batch.rows; ++row) rows[ends[partition_of(row)]++] = row;
  for (uint32_t partition = 0, next = 0; partition < partitions; ++partition) {
    while (next < ends[partition]) {
      const uint32_t count = std::min<uint32_t>(ends[partition] - next, most_rows);
      consume(static_cast<int>(partition), batch.Take(Indexes(rows).subspan(next, count)));
      next += count;
    }
  }
}

}  // namespace

void ExchangeSummary::Add(const ExchangeSummary& other) {
  rows += other.rows;
  bytes += other.bytes;
  memory_budget = std::min(memory_budget, other.memory_budget);
  slots = std::min(slots, other.slots);
  keys.resize(other.keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i].has_null |= other.keys[i].has_null;
    if (const std::optional<KeyBounds>& more = other.keys[i].bounds) {
      const KeyBounds known = keys[i].bounds.value_or(*more);
      keys[i].bounds = {std::min(known.least, more->least), std::max(known.most, more->most)};
    }
  }
}

void Deal(const Batch& batch, std::span<const uint64_t> hashes, int partitions, int most_rows,
          const std::function<void(int, const Batch&)>& consume) {
  const auto by_hash = [&](int row) { return internal::PartitionOf(hashes[row], partitions); };
  DealBy(batch, by_hash, partitions, most_rows, consume);
}

ExchangeWriter::ExchangeWriter(internal::KernelArgs& args)
    : TaskKernel(args), input_(args.Parent<BatchSource>()), spec_(args.Next<ExchangeSpec>()) {}

void ExchangeWriter::Run(TaskContext& task, int partition) const {
  ExchangeSummary summary{.keys = std::vector<ExchangeSummary::Key>(spec_.keys.size()),
                          .memory_budget = task.env.budget.total(),
                          .slots = task.env.slots};
  BucketWriter buckets(task, spec_.partitions);
  Reservation gathered(task.memory);
  gathered.Resize(std::min(kMostGatheredBytes, gathered.limit() / 8));
  const int batch_rows = BatchRows(task);

  const auto write = [&](const Batch& batch) {
    const int64_t bytes = batch.Bytes();
    const int64_t rows_before = summary.rows;
    Summarize(batch, spec_.keys, bytes, summary);
    const int most_rows = static_cast<int>(
        std::clamp<int64_t>(batch.rows * kMaxBatchBytes / (bytes + 1), 1, batch_rows));
    const auto add = [&](int bucket, const Batch& rows) {
      buckets.Add(bucket, [&](ByteWriter& out) { internal::Write(out, rows); });
    };
    if (spec_.partitions == 1 && batch.rows <= most_rows) return add(0, batch);
    if (spec_.by_number) {
      const auto by_number = [&numbers = batch.columns[spec_.keys[0]],
                              count = spec_.partitions](int row) {
        return numbers.IsNull(row) ? 0 : (numbers.At<int32_t>(row) % count + count) % count;
      };
      return DealBy(batch, by_number, spec_.partitions, most_rows, add);
    }
    if (!spec_.keys.empty() || spec_.partitions == 1) {
      std::vector<uint64_t> hashes(batch.rows);
      if (spec_.partitions > 1) HashRows(batch.Select(spec_.keys).columns, hashes);
      return Deal(batch, hashes, spec_.partitions, most_rows, add);
    }
    for (int first = 0; first < std::min(spec_.partitions, batch.rows); ++first) {
      std::vector<uint32_t> rows;
      for (int row = first; row < batch.rows; row += spec_.partitions) rows.push_back(row);
      EmitInSlices(batch.Take(rows), most_rows,
                   std::bind_front(add, (partition + rows_before + first) % spec_.partitions));
    }
  };
  const int64_t rows =
      spec_.partitions == 1
          ? batch_rows
          : std::min<int64_t>(int64_t{2} * kRowsPerShare * spec_.partitions, 2 * kMostGatheredRows);
  Gatherer gatherer(static_cast<int>(rows), gathered.bytes(), write);
  Pull(input_, task, partition, [&](const Batch& batch) { gatherer.Add(batch); });
  gatherer.Flush();
  buckets.Commit();
  internal::Write(task.result, summary);
}

ExchangeReader::ExchangeReader(internal::KernelArgs& args)
    : Operator(args),
      stage_(args.shuffles.at(0)),
      ranges_(args.Next<std::vector<ShuffleRange>>()) {}

void ExchangeReader::Produce(TaskContext& task, int partition, const Emit& emit) const {
  ShuffleRange range = ranges_.at(partition);
  range.stage = stage_;
  ShuffleReader reader(task, range);
  reader.Request(reader.ListFrames());
  Gatherer gatherer(BatchRows(task) / 4, kMaxBatchBytes, emit);
  ReadBatches(reader, [&](const Batch& batch) { gatherer.Add(batch); });
  gatherer.Flush();
}

void ReadBatches(FrameSource& frames, const Emit& consume) {
  for (Frame frame; frames.Next(frame);) {
    for (ByteReader in(frame.payload()); !in.empty();) consume(internal::Read<Batch>(in));
  }
}

}  // namespace minispark::sql
