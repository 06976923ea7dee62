#include <numeric>

#include "common/columnar/builder.h"
#include "executor/sql/operators/exchange.h"
#include "executor/sql/operators/join_output.h"
#include "executor/sql/operators/key_bitmap.h"
#include "executor/sql/operators/key_index.h"
#include "executor/sql/operators/range_search.h"
#include "executor/sql/stage_shared.h"

namespace minispark::sql {
namespace {

constexpr int kBuildStep = 2048;
// Fewer stay in the cache in any order.
constexpr int kLeastClusteredRows = 100'000;
// Key filters of the same shuffle go by the places of their columns.
constexpr int kTablePurpose = -1;

// The build side's rows, and for each key the list of those that have it. Probing is thread-safe.
class JoinTable {
 public:
  JoinTable(const JoinSpec& spec, Batch rows)
      : rows_(std::move(rows)), ranges_(RangeSearch::For(spec, rows_)) {
    if (ranges_) return;
    Batch keys = JoinKeysOf(rows_, spec, /*is_probe=*/false);
    std::optional<KeyBounds> bounds;
    if (spec.keys.size() == 1 && !spec.keys[0].matches_null && HasWordKeys(keys.columns[0].type()))
      Include(keys.columns[0], bounds);
    DenseArray<uint32_t> members(rows_.rows + 1);
    DenseArray<uint32_t> ids(rows_.rows);
    const size_t distinct = bounds && KeyBitmap::Suits(*bounds, rows_.rows)
                                ? FillBitmap(keys.columns[0], *bounds, members, ids)
                                : FillIndex(spec, keys, members, ids);
    if (spec.tests_existence() && spec.condition == nullptr) return;
    ListRows(distinct, members, ids);
    keys = {};
    if (rows_.rows >= kLeastClusteredRows && members.size() >= 2 * distinct && !spec.keeps_build)
      Cluster();
  }

  const Batch& rows() const { return rows_; }

  void Probe(const JoinSpec& spec, const Batch& probe, std::vector<uint32_t>& scratch,
             JoinOutput& output) const {
    if (ranges_) return ranges_->Probe(probe, output);
    scratch.resize(2 * (probe.rows + 1));
    uint32_t* const found = scratch.data();
    uint32_t* const ids = found + probe.rows + 1;
    const size_t count = Find(spec, JoinKeysOf(probe, spec, /*is_probe=*/true), found, ids);
    output.Begin(probe);
    if (starts_.size() == 0) {
      for (size_t i = 0; by_key_.size() > 0 && i < count; ++i) ids[i] = by_key_[ids[i]];
      output.AddDistinctPairs({found, count}, {ids, count});
    } else {
      for (size_t i = 0; i < count; ++i) __builtin_prefetch(&starts_[ids[i]]);
      const uint32_t* const listed = by_key_.size() > 0 ? by_key_.data() : nullptr;
      for (size_t i = 0; i < count; ++i) {
        const uint32_t first = starts_[ids[i]];
        output.AddPairs(found[i], starts_[ids[i] + 1] - first, [=](uint32_t place) {
          return listed != nullptr ? listed[first + place] : first + place;
        });
      }
    }
    output.End();
  }

 private:
  // Both give the rows that have a key, the id of each one's key, and the number of keys.
  size_t FillBitmap(const Vector& keys, KeyBounds bounds, DenseArray<uint32_t>& members,
                    DenseArray<uint32_t>& ids) {
    bitmap_.emplace(bounds).Add(keys);
    const size_t distinct = bitmap_->Number();
    members.Resize(bitmap_->Select(keys, members.data()));
    bitmap_->IdsOf(keys, {members.data(), members.size()}, ids.data());
    return distinct;
  }

  size_t FillIndex(const JoinSpec& spec, const Batch& keys, DenseArray<uint32_t>& members,
                   DenseArray<uint32_t>& ids) {
    std::vector<Type> types;
    types.reserve(keys.columns.size());
    for (const Vector& column : keys.columns) types.push_back(column.type());
    index_.emplace(types);
    if (const std::optional<std::vector<uint32_t>> valid = RowsWithKeys(keys, spec)) {
      members.Resize(valid->size());
      std::ranges::copy(*valid, members.data());
    } else {
      members.Resize(keys.rows);
      std::iota(members.data(), members.data() + keys.rows, 0);
    }
    for (size_t first = 0; first < members.size(); first += kBuildStep) {
      index_->Insert(
          keys.Take({&members[first], std::min<size_t>(kBuildStep, members.size() - first)}),
          &ids[first]);
    }
    return index_->size();
  }

  void ListRows(size_t distinct, const DenseArray<uint32_t>& members,
                const DenseArray<uint32_t>& ids) {
    const size_t count = members.size();
    if (distinct == count && std::equal(members.data(), members.data() + count, ids.data())) return;
    by_key_ = DenseArray<uint32_t>(count);
    if (distinct == count) {
      for (size_t i = 0; i < count; ++i) by_key_[ids[i]] = members[i];
      return;
    }
    starts_ = DenseArray<uint32_t>(distinct + 2, /*zeroed=*/true);
    for (size_t i = 0; i < count; ++i) ++starts_[ids[i] + 2];
    std::partial_sum(starts_.data(), starts_.data() + starts_.size(), starts_.data());
    for (size_t i = 0; i < count; ++i) by_key_[starts_[ids[i] + 1]++] = members[i];
  }

  // Lays the rows of each key side by side, so that all partners of a row cost one cache miss.
  void Cluster() {
    const Indexes order(by_key_.data(), by_key_.size());
    if (std::ranges::is_sorted(order)) return;
    for (Vector& column : rows_.columns) column = column.Take(order);
    rows_.rows = static_cast<int>(order.size());
    by_key_ = DenseArray<uint32_t>();
  }

  // The table has no key with a NULL that must be equal, so such a probe row finds none.
  size_t Find(const JoinSpec& spec, const Batch& keys, uint32_t* found, uint32_t* ids) const {
    if (bitmap_) {
      const Vector flat = keys.columns[0].Flatten();
      const size_t count = bitmap_->Select(flat, found);
      if (!spec.tests_existence() || spec.condition != nullptr)
        bitmap_->IdsOf(flat, {found, count}, ids);
      return count;
    }
    index_->Find(keys, ids);
    size_t count = 0;
    for (int row = 0; row < keys.rows; ++row) {
      found[count] = row;
      ids[count] = ids[row];
      count += ids[count] != kNoId;
    }
    return count;
  }

  Batch rows_;
  // If there is one, it stands in for all below.
  const std::optional<RangeSearch> ranges_;
  // One of these numbers the keys.
  std::optional<KeyBitmap> bitmap_;
  std::optional<KeyIndex> index_;
  // The rows by their keys' ids. Empty if they lie in that order.
  DenseArray<uint32_t> by_key_;
  // Where each id's rows start in that. Empty if each has one.
  DenseArray<uint32_t> starts_;
};

void ProbeAll(const JoinSpec& spec, const JoinTable& table, const BatchSource& input,
              TaskContext& task, int partition, const Emit& emit) {
  const bool needs_partner =
      spec.kind == JoinSpec::Kind::kInner || spec.kind == JoinSpec::Kind::kSemi;
  if (table.rows().rows == 0 && needs_partner) return;
  JoinOutput output(spec, BatchRows(task), emit);
  std::vector<uint8_t> matched(spec.keeps_build ? table.rows().rows : 0);
  output.SetBuild(table.rows(), spec.keeps_build ? matched.data() : nullptr);
  std::vector<uint32_t> scratch;
  Pull(input, task, partition,
       [&](const Batch& batch) { table.Probe(spec, batch, scratch, output); });
  if (spec.keeps_build) output.AddUnmatchedBuild(table.rows(), matched.data());
}

// Holds its memory against the executor's budget, not a task's share.
class BroadcastTable : public JoinTable {
 public:
  BroadcastTable(const JoinSpec& spec, BatchBuilder& rows, int64_t bytes, MemoryBudget& budget)
      : JoinTable(spec, rows.Finish()), bytes_(bytes), budget_(budget) {
    budget_.Take(bytes_);
  }
  BroadcastTable(const BroadcastTable&) = delete;
  BroadcastTable& operator=(const BroadcastTable&) = delete;
  ~BroadcastTable() { budget_.Give(bytes_); }

 private:
  const int64_t bytes_;
  MemoryBudget& budget_;
};

}  // namespace

BroadcastJoinOperator::BroadcastJoinOperator(internal::KernelArgs& args)
    : UnaryOperator(args), shuffle_(args.shuffles.at(0)), spec_(args.Next<JoinSpec>()) {}

BroadcastJoinOperator::~BroadcastJoinOperator() { DropSharedOfShuffle(shuffle_); }

void BroadcastJoinOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  const auto build = [&](ShuffleReader& reader) {
    BatchBuilder rows(spec_.build_types);
    ReadBatches(reader, [&](const Batch& batch) { rows.Append(batch); });
    return std::make_shared<const BroadcastTable>(
        spec_, rows, JoinTableBytes(rows.rows(), rows.bytes()), task.memory.budget);
  };
  // Two joins of one stage may read the same shuffle by other keys.
  const auto table = std::static_pointer_cast<const BroadcastTable>(
      ShareInStage(task, shuffle_, kTablePurpose - node(), build));
  ProbeAll(spec_, *table, input(), task, partition, emit);
}

void ShuffledHashJoinOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  struct TooLarge {};
  Reservation reservation(task.memory);
  BatchBuilder rows(spec().build_types);
  try {
    Pull(build(), task, partition, [&](const Batch& batch) {
      rows.Append(batch);
      if (!reservation.TryResize(JoinTableBytes(rows.rows(), rows.bytes() * 3 / 2)))
        throw TooLarge();
    });
  } catch (const TooLarge&) {
    rows = {};
    reservation.Resize(0);
    return SortMergeJoinOperator::Produce(task, partition, emit);
  }
  ProbeAll(spec(), JoinTable(spec(), rows.Finish()), input(), task, partition, emit);
}

}  // namespace minispark::sql
