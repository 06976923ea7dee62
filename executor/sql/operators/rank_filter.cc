#include "executor/sql/operators/rank_filter.h"

#include "executor/sql/batch_store.h"
#include "executor/sql/operators/key_index.h"
#include "executor/sql/operators/key_maker.h"

namespace minispark::sql {
namespace {

constexpr Head kNoHead = ~Head{0};

// The least heads that each partition has had, ascending.
class Leaders {
 public:
  explicit Leaders(const RankFilterSpec& spec)
      : spec_(spec),
        partition_keys_(spec.partition_by),
        maker_(spec.order_by),
        index_(TypesOf(spec.partition_by)) {}

  // Gives the rows that are among the leaders, once the whole batch is in.
  Batch Add(const Batch& batch) {
    const Vector sort_keys = Locate(batch);
    const Text* keys = sort_keys.data<Text>();
    std::vector<uint32_t> kept = Leading(sort_keys);
    for (const uint32_t row : kept) {
      const Head head = HeadOf(keys[row]);
      Head* const last = LastOf(row);
      if (head > *last) continue;
      Head* const place = std::lower_bound(last + 1 - spec_.most_rank, last, head);
      if (spec_.is_dense && *place == head) continue;
      std::copy_backward(place, last, last + 1);
      *place = head;
    }
    std::erase_if(kept, [&](uint32_t row) { return HeadOf(keys[row]) > *LastOf(row); });
    return Only(batch, kept);
  }

  // Of rows that were added, those that no later ones have pushed out.
  Batch StillLeading(const Batch& batch) { return Only(batch, Leading(Locate(batch))); }

  int64_t bytes() const { return index_.bytes() + heads_.bytes(); }

 private:
  static Batch Only(const Batch& batch, const std::vector<uint32_t>& rows) {
    return rows.size() == batch.rows ? batch : batch.Take(rows);
  }

  // Finds each row's partition for `LastOf`, and gives the sort keys.
  Vector Locate(const Batch& batch) {
    groups_.assign(batch.rows, 0);
    if (!spec_.partition_by.empty()) index_.Insert(partition_keys_.Evaluate(batch), groups_.data());
    const size_t known = heads_.size();
    heads_.Resize(std::max<size_t>(index_.size(), 1) * spec_.most_rank);
    std::fill(heads_.data() + known, heads_.data() + heads_.size(), kNoHead);
    return maker_.KeysOf(batch);
  }

  Head* LastOf(uint32_t row) const {
    return &heads_[(groups_[row] + size_t{1}) * spec_.most_rank - 1];
  }

  // Without branches, so that many rows wait for memory at once.
  std::vector<uint32_t> Leading(const Vector& sort_keys) const {
    const Text* keys = sort_keys.data<Text>();
    std::vector<uint32_t> rows(groups_.size());
    size_t count = 0;
    for (uint32_t row = 0; row < groups_.size(); ++row) {
      rows[count] = row;
      count += HeadOf(keys[row]) <= *LastOf(row);
    }
    rows.resize(count);
    return rows;
  }

  const RankFilterSpec& spec_;
  Evaluator partition_keys_;
  KeyMaker maker_;
  KeyIndex index_;
  DenseArray<Head> heads_;
  std::vector<uint32_t> groups_;
};

}  // namespace

RankFilterOperator::RankFilterOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<RankFilterSpec>()) {}

void RankFilterOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  // It gives up on so many rows that mostly pass, and on a table that is far larger than the cache.
  constexpr int64_t kTrialRows = 256 << 10;
  constexpr int64_t kMostBytes = 64 << 20;
  // Rows wait up to this many bytes, since later ones push most of them out.
  constexpr int64_t kMostHeldBytes = 32 << 20;
  Reservation reservation(task.memory);
  std::optional<Leaders> leaders(spec_);
  BatchStore held(task);
  int64_t held_bytes = 0;
  const auto release = [&] {
    for (size_t i = 0; i < held.size(); ++i) {
      const Batch leading = leaders->StillLeading(held.Get(i));
      if (leading.rows > 0) emit(leading);
    }
    held.Clear();
    held_bytes = 0;
  };
  int64_t seen = 0;
  int64_t passed = 0;
  Pull(input(), task, partition, [&](const Batch& batch) {
    if (!leaders) return emit(batch);
    const Batch leading = leaders->Add(batch);
    seen += batch.rows;
    passed += leading.rows;
    if (leading.rows > 0) held.Add(leading);
    held_bytes += leading.Bytes();
    const bool gives_up = (seen >= kTrialRows && 10 * passed > 9 * seen) ||
                          leaders->bytes() > kMostBytes ||
                          !reservation.TryResize(2 * leaders->bytes());
    if (gives_up || held_bytes > kMostHeldBytes) release();
    if (gives_up) {
      leaders.reset();
      reservation.Resize(0);
    }
  });
  release();
}

}  // namespace minispark::sql
