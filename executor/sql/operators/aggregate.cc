#include "executor/sql/operators/aggregate.h"

#include <array>

#include "common/columnar/sql_error.h"
#include "common/serialization/hash.h"
#include "common/units.h"
#include "executor/sql/operators/exchange.h"
#include "executor/sql/operators/group_table.h"
#include "executor/sql/operators/partial_aggregation.h"

namespace minispark::sql {
namespace {

// Finishes groups in bounded memory. A table that grows too large is spilled in parts by the hash
// of its keys, and each part is then finished alone.
class Finisher {
 public:
  Finisher(TaskContext& task, const AggregateSpec& spec, int depth)
      : task_(task), spec_(spec), depth_(depth), table_(spec), reservation_(task.memory) {}

  void Add(const Batch& batch, bool is_states) {
    is_states ? table_.MergeStates(batch) : table_.AddRows(batch);
    if (table_.TryCover(reservation_)) return;
    // Spilling cannot make a single group smaller, and a table of one batch needs no permission.
    if (table_.size() > 1 && depth_ < kDeepest &&
        (table_.bytes() > kAlwaysAllowedBytes || table_.size() > batch.rows))
      return Spill();
    if (table_.size() == 1 && table_.bytes() > task_.memory.budget.total()) {
      throw SqlError("SPILL_OUT_OF_MEMORY",
                     "A single group of an aggregate takes more than the executor's " +
                         FormatBytes(task_.memory.budget.total()) +
                         ". Raise spark.executor.memory, or collect less into one group.");
    }
    reservation_.Resize(table_.bytes());
  }

  void Finish(const Emit& emit) {
    if (!file_) return table_.DrainResults(BatchRows(task_), emit);
    Spill();
    reservation_.Resize(0);
    Frame frame;
    for (const std::vector<Extent>& part : parts_) {
      Finisher finisher(task_, spec_, depth_ + 1);
      for (const Extent extent : part) {
        task_.StopIfKilled();
        frame.Load(file_->FlushedFile(), extent);
        finisher.Add(internal::Deserialize<Batch>(frame.payload()), /*is_states=*/true);
      }
      finisher.Finish(emit);
    }
  }

 private:
  static constexpr int kParts = 16;
  static constexpr int kDeepest = 8;
  static constexpr int64_t kAlwaysAllowedBytes = kMiB;

  void Spill() {
    if (!file_) file_.emplace(FrameWriter::ForSpill(task_));
    const int batch_rows = BatchRows(task_);
    table_.DrainStates(batch_rows * kParts, [&](const Batch& states) {
      std::vector<uint64_t> hashes(states.rows);
      HashRows(std::span(states.columns).first(spec_.keys.size()), hashes);
      // The shuffle and each level before this have used the same hash.
      for (uint64_t& hash : hashes) hash = internal::HashWord(hash + depth_);
      Deal(states, hashes, kParts, batch_rows, [&](int part, const Batch& rows) {
        parts_[part].push_back(file_->Append(internal::Serialize(rows), rows.rows));
      });
    });
  }

  TaskContext& task_;
  const AggregateSpec& spec_;
  const int depth_;
  GroupTable table_;
  Reservation reservation_;
  std::optional<FrameWriter> file_;
  std::array<std::vector<Extent>, kParts> parts_;
};

}  // namespace

AggregateOperator::AggregateOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<AggregateSpec>()) {}

void AggregateOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  const auto pull = [&](const Emit& consume) { Pull(input(), task, partition, consume); };
  if (spec_.phase == AggregateSpec::Phase::kPartial)
    return AggregatePartially(task, spec_, pull, emit);
  Finisher finisher(task, spec_, /*depth=*/0);
  pull([&](const Batch& batch) {
    finisher.Add(batch, spec_.phase == AggregateSpec::Phase::kFinal);
  });
  finisher.Finish(emit);
}

}  // namespace minispark::sql
