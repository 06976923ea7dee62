#include "driver/sql/planner/stages.h"

#include <numeric>

#include "common/columnar/sql_error.h"
#include "common/sql_settings.h"
#include "common/units.h"
#include "driver/runtime.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/planner/read_ranges.h"
#include "driver/sql/task_errors.h"
#include "executor/rdd/action_kernels.h"
#include "executor/shuffle/sorted_runs.h"
#include "executor/sql/operators/sort.h"

namespace minispark::sql {
namespace {

// Tasks cost microseconds, so partitions may be small enough for a core's cache.
constexpr double kPlannedPartitionBytes = 4 * kMiB;
constexpr int kLeastPartitions = 16;
constexpr int kMostPartitions = 256;
constexpr uint64_t kLeastTaskBytes = 256 * kKiB;
constexpr int kTasksPerCore = 4;

struct CostTotal : internal::AccumulatorTotal {
  void Merge(std::string_view update) override {
    const auto cost = internal::Deserialize<OperatorCost>(update);
    costs[cost.index].rows += cost.rows;
    costs[cost.index].nanos += cost.nanos;
  }
  std::string Describe() const override { return "Rows and time of a query's operators"; }

  StepCosts costs;
};

std::string Describe(const Stage& stage) {
  std::vector<std::string> keys;
  keys.reserve(stage.keys.size());
  for (const ColumnId key : stage.keys)
    keys.push_back(std::ranges::find(stage.columns, key, &Attribute::id)->name);
  std::string text = stage.partitions == 1
                         ? "whole"
                         : (keys.empty() ? "evenly" : "by " + Joined(keys, ", ")) + " into " +
                               std::to_string(stage.partitions);
  if (stage.summary) text += ", " + FormatBytes(stage.summary->bytes);
  return text;
}

}  // namespace

std::vector<Type> TypesOf(const Attributes& columns) {
  std::vector<Type> types;
  for (const Attribute& column : columns) types.push_back(column.type);
  return types;
}

std::vector<int> Stream::PlacesOf(const std::vector<ColumnId>& ids) const {
  const std::vector<ColumnId> own = IdsOf(columns);
  std::vector<int> places;
  places.reserve(ids.size());
  for (const ColumnId id : ids)
    places.push_back(BindToPlaces(MakeColumn(id, "#" + std::to_string(id), {}), own)->id);
  return places;
}

Stages::Stages(std::shared_ptr<internal::Runtime> runtime, const Config& config,
               internal::Where where, bool dry)
    : runtime_(std::move(runtime)),
      config_(config),
      where_(where),
      dry_(dry),
      accumulator_(
          dry ? -1
              : runtime_->shared_variables().AddHiddenAccumulator(std::make_unique<CostTotal>())) {}

Stages::~Stages() { runtime_->shared_variables().RemoveAccumulator(accumulator_); }

int Stages::cores() const { return runtime_->default_parallelism(); }

bool Stages::adapts() const { return !dry_ && config_.Flag(settings::kAdaptive); }

bool Stages::Adapts(const Setting& feature) const { return adapts() && config_.Flag(feature); }

OperatorTag Stages::NewTag() { return {accumulator_, next_index_++}; }

StepCosts Stages::Costs() const {
  StepCosts costs;
  if (dry_) return costs;
  runtime_->shared_variables().WithAccumulator(
      accumulator_,
      [&](internal::AccumulatorTotal& total) { costs = static_cast<CostTotal&>(total).costs; });
  return costs;
}

std::vector<int> Stages::Jobs() const { return runtime_->shared_variables().JobsOf(accumulator_); }

Stream Stages::AddKernel(Parts parts, int kernel, const std::string& payload) {
  const OperatorTag tag = NewTag();
  internal::NodeSpec spec{
      .operation = parts.name,
      .where = where_,
      .partitions = parts.inputs.empty() ? parts.partitions : parts.inputs[0].partitions(),
      .kernel = kernel,
      .payload = internal::Serialize(tag) + payload};
  Step step{parts.name, std::move(parts.detail), tag.index, /*starts_stage=*/parts.inputs.empty()};
  Stream stream{.columns = std::move(parts.columns)};
  for (const Stream& input : parts.inputs) {
    spec.parents.push_back(input.node);
    step.inputs.push_back(input.step);
    stream.table_bytes += input.table_bytes;
  }
  for (const Stage* stage : parts.shuffles) {
    spec.shuffles.push_back(stage->writer);
    step.inputs.push_back(step.starts_stage
                              ? stage->input
                              : std::make_shared<Step>(
                                    Step{"Broadcast", Describe(*stage), -1, true, {stage->input}}));
  }
  stream.node = std::make_shared<internal::Node>(runtime_, std::move(spec));
  stream.step = std::make_shared<Step>(std::move(step));
  return stream;
}

int Stages::PartitionsFor(double bytes) const {
  const int least = std::max(kLeastPartitions, 2 * cores());
  const double wanted = std::clamp<double>(bytes / kPlannedPartitionBytes, least,
                                           std::max(kMostPartitions, 4 * least));
  return static_cast<int>(
      config_.Number(settings::kShufflePartitions, static_cast<int64_t>(wanted)));
}

Stage Stages::End(const Stream& stream, std::vector<ColumnId> keys, int partitions,
                  bool by_number) {
  const ExchangeSpec spec{internal::CheckPartitions(partitions, "A shuffle"), stream.PlacesOf(keys),
                          by_number};
  Stage stage{internal::Derive({.operation = "Exchange",
                                .where = where_,
                                .partitions = stream.partitions(),
                                .kernel = internal::kKernelId<ExchangeWriter>,
                                .payload = internal::Serialize(spec),
                                .parents = {stream.node}}),
              stream.columns, std::move(keys), partitions, stream.step};
  if (adapts()) Run(stage);
  return stage;
}

void Stages::Run(Stage& stage) {
  if (dry_ || stage.summary) return;
  const MapStageResult result =
      WithSqlErrors([&] { return ActionFor(*stage.writer).RunMapStage(stage.writer); });
  stage.summary.emplace();
  for (const std::string& summary : result.summaries)
    stage.summary->Add(internal::Deserialize<ExchangeSummary>(summary));
  stage.reducer_bytes = result.bytes_per_reducer;
  stage.reducer_bytes.resize(stage.partitions);
}

Stream Stages::Read(const Stage& stage, const std::vector<ShuffleRange>& ranges,
                    const std::string& note) {
  return Add<ExchangeReader>({.name = "Exchange",
                              .detail = Describe(stage) + note,
                              .columns = stage.columns,
                              .shuffles = {&stage},
                              .partitions = static_cast<int>(ranges.size())},
                             ranges);
}

uint64_t Stages::TargetBytes(uint64_t total) const {
  const uint64_t even = std::max(total / (kTasksPerCore * cores()), kLeastTaskBytes);
  return std::min<uint64_t>(even, config_.Number(settings::kAdvisoryPartitionBytes));
}

Stream Stages::ReadByKeys(const Stage& stage, uint64_t most_bytes) {
  std::vector<uint64_t> bytes = stage.reducer_bytes;
  bytes.resize(stage.partitions);
  const bool coalesces = most_bytes > 0 && Adapts(settings::kCoalescePartitions);
  const auto ranges = CoalesceReducers(
      bytes,
      coalesces ? std::min(most_bytes, TargetBytes(std::reduce(bytes.begin(), bytes.end()))) : 0);
  Stream stream =
      Read(stage, ranges,
           ranges.size() < bytes.size() ? ", coalesced to " + std::to_string(ranges.size()) : "");
  stream.grouped_by = stage.keys;
  return stream;
}

Stream Stages::ReadSpread(const Stage& stage) {
  if (!stage.summary) return Read(stage, SplitByMaps({}, stage.maps(), stage.maps()));
  const uint64_t bytes = stage.summary->bytes;
  return Read(stage, SplitByMaps({}, stage.maps(), 1 + bytes / TargetBytes(bytes)));
}

Stream Stages::InOnePartition(const Stream& stream) {
  return stream.partitions() == 1 ? stream : Read(End(stream, {}, 1), {ShuffleRange()});
}

int Stages::PartitionsForSort(const Stream& stream, double bytes) const {
  return static_cast<int>(config_.Number(
      settings::kShufflePartitions,
      std::max<int64_t>(std::min(stream.partitions(), 2 * cores()),
                        std::min<double>(bytes / config_.Number(settings::kAdvisoryPartitionBytes),
                                         kMostPartitions))));
}

Stream Stages::SortAll(const Stream& stream, std::vector<SortKey> keys, const std::string& detail,
                       int partitions) {
  internal::CheckPartitions(partitions, "A shuffle");
  const std::vector<Type> types = TypesOf(stream.columns);
  const Stage stage{
      internal::Derive({.operation = "Sort",
                        .where = where_,
                        .partitions = stream.partitions(),
                        .kernel = internal::kKernelId<SortWriter>,
                        .payload = internal::Serialize(SortSpec{std::move(keys), types},
                                                       stream.partitions(), partitions),
                        .parents = {stream.node}}),
      stream.columns,
      {},
      partitions,
      stream.step};
  std::vector<std::string> bounds;
  if (!dry_)
    bounds = ChooseBounds(
        WithSqlErrors([&] { return ActionFor(*stage.writer).RunMapStage(stage.writer); }).summaries,
        {}, partitions);
  return Add<SortReader>({.name = "Sort",
                          .detail = detail + " into " + std::to_string(partitions),
                          .columns = stream.columns,
                          .shuffles = {&stage},
                          .partitions = partitions},
                         types, bounds);
}

std::vector<Batch> Stages::Collect(const Stream& stream) {
  std::vector<SharedBytes> results = WithSqlErrors([&] {
    return ActionFor(*stream.node)
        .RunAll(stream.node, internal::kKernelId<internal::CollectKernel<Batch>>,
                internal::Serialize(UINT64_MAX));
  });
  std::vector<Batch> batches;
  for (SharedBytes& result : results) {
    const SharedBytes bytes = std::move(result);
    ByteReader in(bytes);
    for (auto left = in.Get<uint64_t>(); left > 0; --left)
      batches.push_back(internal::Read<Batch>(in));
  }
  return batches;
}

// One for the whole query, so that cancelling also stops it between two stages.
internal::ActionRun& Stages::ActionFor(const internal::Node& node) {
  if (action_ == nullptr) action_ = std::make_unique<internal::ActionRun>(node, "Query", where_);
  return *action_;
}

}  // namespace minispark::sql
