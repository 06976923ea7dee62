// The aggregates that keep all of a group's values, or all distinct ones.
#include <algorithm>
#include <numeric>

#include "common/columnar/builder.h"
#include "executor/sql/aggregates/aggregates.h"
#include "executor/sql/aggregates/order_statistics.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/operators/key_index.h"

namespace minispark::sql {
namespace {

// Values are logged as they come, each with its group, and laid side by side when they are asked
// for.
class Collector final : public Aggregator {
 public:
  explicit Collector(const AggregateCall& call)
      : call_(call), list_type_(Type::Array(call.args[0]->type, false)), log_(call.args[0]->type) {
    Clear();
  }

  std::vector<Type> StateTypes() const override { return {list_type_}; }

  void GrowTo(size_t groups) override {
    Reopen();
    groups_ = std::max(groups, groups_);
    if (groups_ > 1) owners_.resize(log_.size());
  }

  void Clear() override {
    log_ = VectorBuilder(log_.type());
    owners_ = std::vector<uint32_t>();
    layout_.reset();
    groups_ = 0;
    if (call_.function == "collect_set")
      seen_.emplace(std::vector<Type>{TypeId::kInt, log_.type()});
  }

  void Add(std::span<const Vector> args, const uint32_t* groups, int rows) override {
    Reopen();
    const Vector values = seen_ ? WithOneZero(args[0]) : args[0];
    Vector owners = Vector::Flat(TypeId::kInt, rows);
    auto* owner = owners.mutable_data<uint32_t>();
    groups == nullptr ? std::fill_n(owner, rows, 0) : std::copy_n(groups, rows, owner);
    Batch batch{rows, {owners, values}};
    if (values.nulls() != nullptr) batch = WithoutNulls(batch, values);
    if (seen_) {
      std::vector<uint32_t> ids(batch.rows);
      const std::vector<uint32_t> added = seen_->InsertAndListNew(batch, ids.data());
      if (added.size() < batch.rows) batch = batch.Take(added);
    }
    const uint32_t* kept = batch.columns[0].data<uint32_t>();
    if (groups_ > 1) owners_.insert(owners_.end(), kept, kept + batch.rows);
    log_.Append(batch.columns[1]);
  }

  void Merge(std::span<const Vector> states, const uint32_t* groups, int) override {
    const Lists lists(states[0]);
    std::vector<uint32_t> owners = lists.Owners();
    for (uint32_t& owner : owners) owner = groups == nullptr ? 0 : groups[owner];
    for (int first = 0, size = lists.items().size(); first < size; first += kMergedAtOnce) {
      const Vector items = lists.items().Slice(first, std::min(kMergedAtOnce, size - first));
      Add({&items, 1}, &owners[first], items.size());
    }
  }

  std::vector<Vector> States(size_t first_group, int count) const override {
    if (!layout_) LayOut();
    const uint32_t* starts = &layout_->starts[first_group];
    Vector lists = Vector::Flat(list_type_, count);
    for (int i = 0; i < count; ++i)
      lists.mutable_data<Range>()[i] = {starts[i] - starts[0], starts[i + 1] - starts[i]};
    const Vector& values = layout_->values;
    const Indexes order = layout_->order;
    lists.SetChildren(
        {groups_ == 1 ? values : values.Take(order.subspan(starts[0], starts[count] - starts[0]))});
    return {lists};
  }

  Vector Results(size_t first_group, int count) const override {
    Vector arrays = States(first_group, count)[0];
    if (call_.function.starts_with("collect_")) return arrays;
    if (call_.function == "mode") return Modes(Lists(arrays), call_.args[1]->value.integer() != 0);
    return Percentiles(Lists(arrays), call_);
  }

  int64_t bytes() const override {
    const auto layout_bytes = static_cast<int64_t>(sizeof(uint32_t) * (groups_ + owners_.size()));
    return (layout_ ? layout_->value_bytes : log_.bytes()) + BytesOf(owners_) + layout_bytes +
           (seen_ ? seen_->bytes() : 0);
  }

 private:
  static constexpr int kMergedAtOnce = 4096;

  struct ByGroup {
    int64_t value_bytes;
    // What the log held.
    Vector values;
    // Its rows by group, and where each group's start in that.
    std::vector<uint32_t> order;
    std::vector<uint32_t> starts;
  };

  static Batch WithoutNulls(const Batch& batch, const Vector& values) {
    std::vector<uint32_t> rows;
    rows.reserve(batch.rows);
    for (int row = 0; row < batch.rows; ++row) {
      if (!values.IsNull(row)) rows.push_back(row);
    }
    return rows.size() == batch.rows ? batch : batch.Take(rows);
  }

  void LayOut() const {
    layout_ = ByGroup{log_.bytes(), log_.Finish(), std::vector<uint32_t>(owners_.size()),
                      std::vector<uint32_t>(groups_ + 2)};
    std::vector<uint32_t>& starts = layout_->starts;
    if (groups_ == 1) {
      starts[1] = layout_->values.size();
      return;
    }
    for (const uint32_t owner : owners_) ++starts[owner + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (uint32_t row = 0; row < owners_.size(); ++row)
      layout_->order[starts[owners_[row] + 1]++] = row;
  }

  void Reopen() {
    if (layout_) log_.Append(layout_->values);
    layout_.reset();
  }

  const AggregateCall call_;
  const Type list_type_;
  size_t groups_ = 0;
  mutable VectorBuilder log_;
  // Empty while there is only one group.
  std::vector<uint32_t> owners_;
  mutable std::optional<ByGroup> layout_;
  // Of a set: the pairs of a group and a value.
  std::optional<KeyIndex> seen_;
};

}  // namespace

AggregatorPtr MakeCollector(const AggregateCall& call) { return std::make_unique<Collector>(call); }

}  // namespace minispark::sql
