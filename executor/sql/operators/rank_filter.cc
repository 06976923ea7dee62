#include "executor/sql/operators/rank_filter.h"

#include "executor/sql/operators/key_index.h"
#include "executor/sql/operators/key_maker.h"

namespace minispark::sql {
namespace {

constexpr Head kNoHead = ~Head{0};

// The least heads that each partition has had, ascending.
class Leaders {
 public:
  explicit Leaders(const RankFilterSpec& spec) : spec_(spec), index_(TypesOf(spec.partition_by)) {}

  // The rows that are among the leaders, once the whole batch is in.
  std::vector<uint32_t> Add(const Batch& partition_keys, const Vector& sort_keys) {
    const int rows = sort_keys.size();
    std::vector<uint32_t> groups(rows);
    if (!spec_.partition_by.empty()) index_.Insert(partition_keys, groups.data());
    heads_.resize(std::max<size_t>(index_.size(), 1) * spec_.most_rank, kNoHead);
    const auto last_of = [&](uint32_t row) {
      return &heads_[(groups[row] + size_t{1}) * spec_.most_rank - 1];
    };
    const Text* keys = sort_keys.data<Text>();
    std::vector<uint32_t> kept;
    for (int row = 0; row < rows; ++row) {
      const Head head = HeadOf(keys[row]);
      Head* const last = last_of(row);
      if (head > *last) continue;
      kept.push_back(row);
      Head* const place = std::lower_bound(last + 1 - spec_.most_rank, last, head);
      if (spec_.is_dense && *place == head) continue;
      std::copy_backward(place, last, last + 1);
      *place = head;
    }
    std::erase_if(kept, [&](uint32_t row) { return HeadOf(keys[row]) > *last_of(row); });
    return kept;
  }

  int64_t bytes() const {
    return index_.bytes() + static_cast<int64_t>(heads_.capacity() * sizeof(Head));
  }

 private:
  const RankFilterSpec& spec_;
  KeyIndex index_;
  std::vector<Head> heads_;
};

}  // namespace

RankFilterOperator::RankFilterOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<RankFilterSpec>()) {}

void RankFilterOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  // It gives up on so many rows that mostly pass, and on a table that is far larger than the cache.
  constexpr int64_t kTrialRows = 256 << 10;
  constexpr int64_t kMostBytes = 64 << 20;
  Evaluator partition_keys(spec_.partition_by);
  KeyMaker maker(spec_.order_by);
  Reservation reservation(task.memory);
  std::optional<Leaders> leaders(spec_);
  int64_t seen = 0;
  int64_t passed = 0;
  Pull(input(), task, partition, [&](const Batch& batch) {
    if (!leaders) return emit(batch);
    const std::vector<uint32_t> kept =
        leaders->Add(partition_keys.Evaluate(batch), maker.KeysOf(batch));
    seen += batch.rows;
    passed += std::ssize(kept);
    if ((seen >= kTrialRows && 10 * passed > 9 * seen) || leaders->bytes() > kMostBytes ||
        !reservation.TryResize(2 * leaders->bytes())) {
      leaders.reset();
      reservation.Resize(0);
    }
    if (!kept.empty()) emit(kept.size() == batch.rows ? batch : batch.Take(kept));
  });
}

}  // namespace minispark::sql
