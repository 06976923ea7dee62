// Plans one join. The side that looks smaller runs first. Its real size then decides whether it is
// broadcast, and its keys filter the scans of the other side.

#include <array>
#include <numeric>

#include "common/config.h"
#include "common/sql_settings.h"
#include "common/units.h"
#include "driver/sql/optimizer/print.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/planner/join_strategy.h"
#include "driver/sql/planner/planner.h"
#include "driver/sql/planner/read_ranges.h"
#include "driver/sql/planner/repeatable.h"
#include "driver/sql/tables/rdd_tables.h"
#include "executor/sql/display.h"
#include "executor/sql/operators/join.h"

namespace minispark::sql {
namespace {

using node::JoinHint;
using node::JoinType;

// A side that is expected to be smaller is written without being partitioned.
constexpr double kLikelyBroadcastBytes = 512 * kMiB;
// The broadcast tables of a stage may take this share of an executor's budget.
constexpr double kBroadcastShare = 0.4;
// A runtime filter is made of keys that are at most this share of those that the other side has.
constexpr double kFilterShare = 0.6;
constexpr int64_t kMostFilterKeys = 32 << 20;

// A table of less is not worth a stage to make it smaller.
constexpr double kTrivialTableBytes = kMiB;

constexpr int kLeft = 0;
constexpr int kRight = 1;

bool Has(const Attributes& columns, ColumnId id) {
  return std::ranges::count(columns, id, &Attribute::id) > 0;
}

class JoinPlanner {
 public:
  JoinPlanner(Planner& planner, const Plan& plan, const Attributes& kept,
              const RuntimeFilters& filters)
      : planner_(planner),
        stages_(planner.stages()),
        plan_(plan),
        join_(*plan.As<node::Join>()),
        kept_(kept),
        threshold_(static_cast<double>(stages_.config().Number(settings::kBroadcastThreshold))) {
    sides_[kLeft] = {.plan = plan.inputs[kLeft], .is_preserved = PreservesLeft(join_.type)};
    sides_[kRight] = {.plan = plan.inputs[kRight], .is_preserved = PreservesRight(join_.type)};
    SplitCondition();
    for (const RuntimeFilter& filter : filters) PassDown(filter);
  }

  Stream Run() {
    if (is_not_in_) return IsRepeatable(sides_[kRight].plan) ? RunNotIn() : RunNotInByJoins();
    if (planner_.is_single_task() && !matches_null_.empty()) return InOneTask();
    const std::optional<int> planned = PlannedBroadcast();
    const int first = ChooseFirst(planned);
    const int second = 1 - first;
    Finish(first, /*whole=*/planned || MayBeBroadcast(first));
    FilterBy(first);
    const bool is_in_doubt = IsFarLargerThanOther(first);
    if (!is_in_doubt && CanBroadcast(first, planned == first)) return Broadcast(first);
    Finish(second,
           /*whole=*/planned == second || (MayBeBroadcast(second) && !sides_[second].is_preserved));
    const int smaller =
        is_in_doubt && ExpectedBytes(first) < ExpectedBytes(second) ? first : second;
    if (CanBroadcast(smaller, planned == smaller)) return Broadcast(smaller);
    return Partition();
  }

 private:
  struct Side {
    PlanPtr plan;
    bool is_preserved = false;
    Exprs keys;
    RuntimeFilters filters;
    // Each from when it is first needed.
    std::optional<Stream> stream;
    std::vector<ColumnId> key_columns;
    std::optional<Stage> stage;
  };

  bool IsOf(int side, const Expr& expr) const {
    const std::vector<ColumnId> columns = ColumnsOf(expr);
    return !columns.empty() &&
           std::ranges::all_of(columns, std::bind_front(Has, std::cref(sides_[side].plan->output)));
  }

  bool AddKey(const ExprPtr& condition) {
    if ((!condition->IsCall("=") && !condition->IsCall("<=>")) || IsVolatile(*condition))
      return false;
    const Exprs& args = condition->args;
    const int left = IsOf(kLeft, *args[0]) ? 0 : 1;
    if (!IsOf(kLeft, *args[left]) || !IsOf(kRight, *args[1 - left]) ||
        args[0]->type != args[1]->type)
      return false;
    sides_[kLeft].keys.push_back(args[left]);
    sides_[kRight].keys.push_back(args[1 - left]);
    matches_null_.push_back(condition->IsCall("<=>"));
    return true;
  }

  void SplitCondition() {
    const ExprPtr& whole = join_.condition;
    is_not_in_ = join_.type == JoinType::kAnti && whole != nullptr && whole->IsCall("or") &&
                 whole->args.size() == 2 && whole->args[0]->IsCall("=") &&
                 whole->args[1]->IsCall("isnull") &&
                 IsSame(*whole->args[0], *whole->args[1]->args[0]) && AddKey(whole->args[0]);
    for (const ExprPtr& conjunct : is_not_in_ ? Exprs() : ConjunctsOf(whole)) {
      if (join_.hint == JoinHint::kNestedLoop || !AddKey(conjunct)) others_.push_back(conjunct);
    }
  }

  // A filter goes to its column's side, unless that may be padded with NULLs, and by an equal key
  // to the other side, unless that is kept.
  void PassDown(const RuntimeFilter& filter) {
    for (const int side : {kLeft, kRight}) {
      if (!Has(sides_[side].plan->output, filter.column) || sides_[1 - side].is_preserved) continue;
      sides_[side].filters.push_back(filter);
      for (size_t key = 0; key < matches_null_.size() && !is_not_in_; ++key) {
        const ExprPtr& own = sides_[side].keys[key];
        const ExprPtr& other = sides_[1 - side].keys[key];
        if (IsColumn(own) && own->id == filter.column && IsColumn(other))
          sides_[1 - side].filters.emplace_back(filter).column = other->id;
      }
    }
  }

  const ColumnEstimate& EstimateOf(int side, ColumnId column) {
    return planner_.EstimateOf(sides_[side].plan).columns.at(column);
  }

  double DomainOf(int side, ColumnId column) { return EstimateOf(side, column).domain; }

  // How much of the column's range lies between the bounds.
  double ShareWithin(const std::optional<KeyBounds>& bounds, int side, ColumnId id) {
    const ColumnEstimate& column = EstimateOf(side, id);
    if (!bounds || !column.least) return 1;
    return (std::min<double>(*column.most, bounds->most) -
            std::max<double>(*column.least, bounds->least) + 1) /
           std::max(1.0, *column.most - *column.least + 1);
  }

  double ExpectedBytes(int side) {
    if (const auto& stage = sides_[side].stage; stage && stage->summary)
      return static_cast<double>(stage->summary->bytes);
    double share = 1;
    for (const RuntimeFilter& filter : sides_[side].filters) {
      share = std::min(
          share, static_cast<double>(filter.source.summary->rows) / DomainOf(side, filter.column));
    }
    return share * planner_.EstimateOf(sides_[side].plan).bytes();
  }

  bool IsHintedBroadcast(int side) const {
    return join_.hint == (side == kLeft ? JoinHint::kBroadcastLeft : JoinHint::kBroadcastRight) &&
           !sides_[side].is_preserved;
  }

  bool IsHintedShuffle() const {
    return !matches_null_.empty() && join_.hint >= JoinHint::kSortMerge &&
           join_.hint <= JoinHint::kShuffleHashRight;
  }

  std::optional<int> PlannedBroadcast() {
    for (const int side : {kLeft, kRight}) {
      if (IsHintedBroadcast(side)) return side;
    }
    const JoinStrategy strategy =
        ChooseJoinStrategy(join_.type, ExpectedBytes(kLeft), ExpectedBytes(kRight), threshold_);
    if (IsHintedShuffle() || strategy == JoinStrategy::kSortMerge) return std::nullopt;
    return strategy == JoinStrategy::kBroadcastLeft ? kLeft : kRight;
  }

  // A far smaller side goes ahead of the one that is to be broadcast, since its keys may shrink
  // that.
  int ChooseFirst(std::optional<int> planned) {
    constexpr double kFarSmaller = 16;
    const int smaller = ExpectedBytes(kLeft) < ExpectedBytes(kRight) ? kLeft : kRight;
    if (!planned) return smaller;
    const bool pays = MayReorder() && stages_.Adapts(settings::kRuntimeFilters) &&
                      ExpectedBytes(*planned) >
                          std::max(kTrivialTableBytes, kFarSmaller * ExpectedBytes(smaller));
    return pays ? smaller : *planned;
  }

  // Whether a side that has run looks like the wrong one to broadcast after all.
  bool IsFarLargerThanOther(int side) {
    const Side& other = sides_[1 - side];
    return MayReorder() && !other.is_preserved &&
           ExpectedBytes(side) >
               std::max(kTrivialTableBytes, 2 * planner_.EstimateOf(other.plan).bytes());
  }

  bool MayReorder() const {
    return MaySwitch() && join_.hint == JoinHint::kNone && !matches_null_.empty();
  }

  bool MaySwitch() const { return stages_.Adapts(settings::kSwitchJoins) && !IsHintedShuffle(); }

  bool MayBeBroadcast(int side) {
    return matches_null_.empty() ||
           (MaySwitch() && threshold_ >= 0 && join_.type != JoinType::kFull &&
            ExpectedBytes(side) < kLikelyBroadcastBytes);
  }

  int Partitions() {
    if (!partitions_)
      partitions_ =
          stages_.PartitionsFor(std::max(ExpectedBytes(kLeft), ExpectedBytes(kRight)) / 2);
    return *partitions_;
  }

  const Stream& StreamOf(int index) {
    Side& side = sides_[index];
    if (!side.stream) {
      side.stream = planner_.Build(side.plan, side.filters);
      side.key_columns = planner_.AddColumns(*side.stream, side.keys);
    }
    return *side.stream;
  }

  // Ends the side's stage. From then on its stream reads that.
  void Finish(int index, bool whole) {
    Side& side = sides_[index];
    const Stream stream = StreamOf(index);
    side.stage = stages_.End(stream, side.key_columns, whole ? 1 : Partitions());
    side.stream = side.stage->partitions == 1 ? stages_.ReadSpread(*side.stage)
                                              : stages_.ReadByKeys(*side.stage);
  }

  void FilterBy(int source) {
    const int target = 1 - source;
    const Stage& stage = *sides_[source].stage;
    const bool drops_unmatched = !sides_[target].is_preserved || join_.type == JoinType::kSemi;
    if (!drops_unmatched || !stages_.Adapts(settings::kRuntimeFilters)) return;
    for (size_t key = 0; key < matches_null_.size(); ++key) {
      const ExprPtr& column = sides_[target].keys[key];
      if (matches_null_[key] || !IsColumn(column) || column->type.is_nested() ||
          stage.summary->rows > kMostFilterKeys)
        continue;
      double keys = static_cast<double>(stage.summary->rows);
      // A sample of the column that refers to a table may have missed most of its keys.
      double domain = DomainOf(target, column->id);
      if (const ExprPtr& own = sides_[source].keys[key]; IsColumn(own)) {
        keys = std::min(keys, EstimateOf(source, own->id).distinct);
        domain = std::max(domain, std::min(DomainOf(source, own->id),
                                           planner_.EstimateOf(sides_[target].plan).rows));
      }
      if (keys < kFilterShare * domain ||
          ShareWithin(stage.summary->keys[key].bounds, target, column->id) < kFilterShare)
        sides_[target].filters.push_back(
            {column->id, stage, static_cast<int>(key), IsRepeatable(sides_[source].plan)});
    }
  }

  static int64_t TableBytes(const Stage& stage) {
    return stage.summary ? JoinTableBytes(stage.summary->rows, stage.summary->bytes) : 0;
  }

  bool CanBroadcast(int side, bool planned) {
    const Stage& stage = *sides_[side].stage;
    if (sides_[side].is_preserved) return false;
    if (!stage.summary || IsHintedBroadcast(side)) return planned;
    const ExchangeSummary& summary = *stage.summary;
    if (!planned) {
      // Every executor reads and builds it all, where a shuffle would move both sides once.
      const double executors = std::max(1, stages_.cores() / summary.slots);
      const double bytes = static_cast<double>(summary.bytes);
      const bool pays =
          bytes <= threshold_ || bytes * (executors - 1) <= 2 * ExpectedBytes(1 - side);
      if (!matches_null_.empty() && (!MaySwitch() || threshold_ < 0 || !pays)) return false;
    }
    return static_cast<double>(TableBytes(stage) + StreamOf(1 - side).table_bytes) <=
           kBroadcastShare * static_cast<double>(summary.memory_budget);
  }

  // NOT IN is true of no row if the right has a NULL, and of a NULL only if the right is empty.
  Stream RunNotIn() {
    const bool planned = PlannedBroadcast().has_value();
    Finish(kRight, /*whole=*/planned || MayBeBroadcast(kRight));
    Stage& right = *sides_[kRight].stage;
    stages_.Run(right);
    if (right.summary && right.summary->rows > 0) {
      const ExprPtr passes = right.summary->keys[0].has_null
                                 ? MakeBoolean(false)
                                 : MakeCall("isnotnull", TypeId::kBoolean, {sides_[kLeft].keys[0]});
      sides_[kLeft].plan = MakePlan(node::Filter{passes}, sides_[kLeft].plan);
    }
    if (CanBroadcast(kRight, planned)) return Broadcast(kRight);
    Finish(kLeft, /*whole=*/false);
    return Partition();
  }

  // The same without the summary, which would be stale if the right changed. A first join meets at
  // most two rows, which say whether the right has NULLs and whether it has values.
  Stream RunNotInByJoins() {
    const ExprPtr& sought = sides_[kLeft].keys[0];
    const ExprPtr& key = sides_[kRight].keys[0];
    const PlanPtr keys = AsShared(MakePlan(node::Project{{key}}, {sides_[kRight].plan},
                                           {Attribute::New(key->name, key->type)}));
    const PlanPtr copy = WithNewIds(keys);
    const Attribute is_null = Attribute::New("is_null", TypeId::kBoolean, false);
    const PlanPtr kinds =
        MakePlan(node::Aggregate{{MakeTest("isnull", ExprsOf(copy->output))}}, {copy}, {is_null});
    const PlanPtr known =
        MakeJoin({JoinType::kAnti, MakeOr({MakeTest("isnull", {sought}), is_null.AsExpr()}),
                  JoinHint::kBroadcastRight},
                 sides_[kLeft].plan, kinds);
    const PlanPtr unmatched =
        MakeJoin({JoinType::kAnti, MakeTest("=", {sought, keys->output[0].AsExpr()}), join_.hint},
                 known, keys);
    return PlanJoin(planner_, *unmatched, kept_, sides_[kLeft].filters);
  }

  JoinSpec SpecFor(int build, const Attributes& probe_columns) {
    const Side& probe_side = sides_[1 - build];
    const Attributes& build_columns = StreamOf(build).columns;
    JoinSpec spec{.keeps_build = sides_[build].is_preserved,
                  .probe_types = TypesOf(probe_columns),
                  .build_types = TypesOf(build_columns)};
    switch (join_.type) {
      case JoinType::kSingle:
        spec.kind = JoinSpec::Kind::kSingle;
        break;
      case JoinType::kSemi:
        spec.kind = JoinSpec::Kind::kSemi;
        break;
      case JoinType::kAnti:
        spec.kind = JoinSpec::Kind::kAnti;
        break;
      case JoinType::kMark:
        spec.kind = JoinSpec::Kind::kMark;
        break;
      default:
        spec.kind = probe_side.is_preserved ? JoinSpec::Kind::kOuter : JoinSpec::Kind::kInner;
    }
    const std::vector<int> probe_keys =
        Stream{.columns = probe_columns}.PlacesOf(probe_side.key_columns);
    const std::vector<int> build_keys =
        Stream{.columns = build_columns}.PlacesOf(sides_[build].key_columns);
    for (size_t key = 0; key < matches_null_.size(); ++key)
      spec.keys.push_back({probe_keys[key], build_keys[key], matches_null_[key]});
    Stream both{.columns = probe_columns};
    both.columns.insert(both.columns.end(), build_columns.begin(), build_columns.end());
    if (join_.type == JoinType::kMark) both.columns.push_back(plan_.output.back());
    if (!others_.empty()) spec.condition = planner_.Bind(MakeAnd(others_), IdsOf(both.columns));
    spec.output = both.PlacesOf(IdsOf(kept_));
    return spec;
  }

  // "inner on (a = b), broadcast right: left 2.0 GiB, right 1.0 MiB".
  std::string Detail(const char* role, int side) {
    return NameOf(join_.type) +
           (join_.condition == nullptr ? "" : " on " + Display(*join_.condition)) + ", " + role +
           (side == kLeft ? " left" : " right") + ": left " + SizeOf(kLeft) + ", right " +
           SizeOf(kRight);
  }

  std::string SizeOf(int side) {
    return FormatBytes(static_cast<int64_t>(std::min(ExpectedBytes(side), 1e18)));
  }

  Stream Broadcast(int build) {
    const Stream probe = StreamOf(1 - build);
    const Stage& table = *sides_[build].stage;
    Stream stream = stages_.Add<BroadcastJoinOperator>(
        {matches_null_.empty() ? "BroadcastNestedLoopJoin" : "BroadcastHashJoin",
         Detail("broadcast", build),
         {probe},
         kept_,
         {&table}},
        SpecFor(build, probe.columns));
    stream.table_bytes += TableBytes(table);
    stream.grouped_by = probe.grouped_by;
    return stream;
  }

  int ChooseBuild() {
    if (join_.type > JoinType::kFull) return kRight;
    if (join_.hint == JoinHint::kShuffleHashLeft) return kLeft;
    if (join_.hint == JoinHint::kShuffleHashRight) return kRight;
    // Only a side that streams past one that is not kept can be split.
    const auto cost = [&](int side) {
      return ExpectedBytes(side) * (sides_[side].is_preserved ? 4 : 1);
    };
    return cost(kLeft) < cost(kRight) ? kLeft : kRight;
  }

  Stream InOneTask() {
    const int build = ChooseBuild();
    const Stream table = planner_.Coalesce(StreamOf(build), 1);
    const Stream probe = planner_.Coalesce(StreamOf(1 - build), 1);
    return stages_.Add<ShuffledHashJoinOperator>(
        {"HashJoin", Detail("build", build), {probe, table}, kept_}, SpecFor(build, probe.columns));
  }

  Stream Partition() {
    const int build = ChooseBuild();
    if (matches_null_.empty()) return NestLoops(build);
    for (const int side : {kLeft, kRight}) {
      if (sides_[side].stage->partitions != Partitions()) Finish(side, /*whole=*/false);
    }
    const Stage& probe_stage = *sides_[1 - build].stage;
    const Stage& build_stage = *sides_[build].stage;
    std::vector<ShuffleRange> probe_ranges;
    std::vector<ShuffleRange> build_ranges;
    const std::string note = ChooseRanges(probe_stage, build_stage, !sides_[build].is_preserved,
                                          probe_ranges, build_ranges);
    Stages::Parts parts{
        "SortMergeJoin",
        Detail("build", build),
        {stages_.Read(probe_stage, probe_ranges, note), stages_.Read(build_stage, build_ranges)},
        kept_};
    const JoinSpec spec = SpecFor(build, probe_stage.columns);
    const bool fits =
        MaySwitch() && TableBytes(build_stage) / Partitions() <
                           build_stage.summary->memory_budget / build_stage.summary->slots / 3;
    if (!fits && (!IsHintedShuffle() || join_.hint == JoinHint::kSortMerge))
      return stages_.Add<SortMergeJoinOperator>(parts, spec);
    parts.name = "ShuffledHashJoin";
    return stages_.Add<ShuffledHashJoinOperator>(parts, spec);
  }

  // Gives what EXPLAIN is to say about it.
  std::string ChooseRanges(const Stage& probe, const Stage& build, bool may_split,
                           std::vector<ShuffleRange>& probe_ranges,
                           std::vector<ShuffleRange>& build_ranges) {
    std::vector<uint64_t> bytes(Partitions());
    if (!stages_.adapts()) {
      build_ranges = probe_ranges = CoalesceReducers(bytes, 0);
      return "";
    }
    std::ranges::transform(probe.reducer_bytes, build.reducer_bytes, bytes.begin(), std::plus());
    const uint64_t share = build.summary->memory_budget / build.summary->slots;
    const uint64_t target =
        std::min(stages_.TargetBytes(std::reduce(bytes.begin(), bytes.end())), share / 16);
    const uint64_t skewed = may_split && stages_.Adapts(settings::kSkewJoin)
                                ? SkewThreshold(probe.reducer_bytes, target)
                                : UINT64_MAX;
    const auto ranges =
        CoalesceReducers(bytes, stages_.Adapts(settings::kCoalescePartitions) ? target : 0);
    int split = 0;
    for (const ShuffleRange& range : ranges) {
      const uint64_t most = *std::max_element(probe.reducer_bytes.begin() + range.reducer_begin,
                                              probe.reducer_bytes.begin() + range.reducer_end);
      const auto pieces = SplitByMaps(range, probe.maps(), most > skewed ? 1 + most / target : 1);
      probe_ranges.insert(probe_ranges.end(), pieces.begin(), pieces.end());
      build_ranges.resize(probe_ranges.size(), range);
      split += pieces.size() > 1;
    }
    return (ranges.size() < bytes.size() ? ", coalesced to " + std::to_string(ranges.size()) : "") +
           (split > 0 ? ", " + Plural(split, "skewed partition") + " split" : "");
  }

  // Each task keeps the whole build side, on disk if need be. If that is preserved, there is one.
  Stream NestLoops(int build) {
    const Stream probe = sides_[build].is_preserved
                             ? stages_.Read(*sides_[1 - build].stage, {ShuffleRange()})
                             : StreamOf(1 - build);
    const Stream all =
        stages_.Read(*sides_[build].stage, std::vector<ShuffleRange>(probe.partitions()));
    return stages_.Add<SortMergeJoinOperator>(
        {"NestedLoopJoin", Detail("build", build), {probe, all}, kept_},
        SpecFor(build, probe.columns));
  }

  Planner& planner_;
  Stages& stages_;
  const Plan& plan_;
  const node::Join& join_;
  const Attributes& kept_;
  const double threshold_;
  std::array<Side, 2> sides_;
  // For each key.
  std::vector<bool> matches_null_;
  // The rest of the condition.
  Exprs others_;
  bool is_not_in_ = false;
  std::optional<int> partitions_;
};

}  // namespace

Stream PlanJoin(Planner& planner, const Plan& join, const Attributes& kept,
                const RuntimeFilters& filters) {
  return JoinPlanner(planner, join, kept, filters).Run();
}

}  // namespace minispark::sql
