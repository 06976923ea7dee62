#include "driver/api/context.h"

#include "common/status.h"
#include "common/units.h"
#include "driver/input_hosts.h"
#include "driver/runtime.h"
#include "driver/text_splits.h"
#include "executor/rdd/plain_sources.h"

namespace minispark {

using internal::Node;
using internal::NodePtr;
using internal::NodeSpec;

namespace {

std::shared_ptr<void> Located(const std::vector<internal::TextSplit>& splits) {
  std::vector<std::vector<InputPiece>> partitions;
  for (const internal::TextSplit& split : splits) {
    std::vector<InputPiece>& pieces = partitions.emplace_back();
    for (const internal::TextPiece& piece : split) {
      pieces.push_back({{piece.path}, {piece.begin, piece.end - piece.begin}});
    }
  }
  return LocateInput(partitions);
}

}  // namespace

Context::Context(std::shared_ptr<internal::Runtime> runtime) : runtime_(std::move(runtime)) {
  runtime_->Start();
}

NodePtr Context::SourceNode(NodeSpec spec) const {
  return std::make_shared<Node>(runtime_, std::move(spec));
}

std::vector<internal::TextSplit> Context::Splits(const std::string& path,
                                                 std::optional<int> min_partitions,
                                                 bool whole_files) const {
  const SplitPolicy policy{
      .cores = DefaultParallelism(),
      .max_bytes = runtime_->config().Number(settings::kMaxPartitionBytes),
      .min_partitions = internal::CheckPartitions(min_partitions.value_or(1), "Reading files"),
      .whole_files = whole_files};
  return ValueOrThrow(PlanTextSplits(ValueOrThrow(ListInputs(path)), policy));
}

Rdd<std::string_view> Context::TextFile(const std::string& path, std::optional<int> min_partitions,
                                        internal::Where where) const {
  const std::vector<internal::TextSplit> splits =
      Splits(path, min_partitions, /*whole_files=*/false);
  return Rdd<std::string_view>(SourceNode({.operation = "TextFile",
                                           .where = where,
                                           .partitions = static_cast<int>(splits.size()),
                                           .kernel = internal::kKernelId<internal::TextSource>,
                                           .payload = internal::Serialize(splits),
                                           .resource = Located(splits)}));
}

NodePtr Context::WholeFileNode(const std::string& path, std::optional<int> min_partitions,
                               bool as_text, internal::Where where) const {
  const std::vector<internal::TextSplit> splits =
      Splits(path, min_partitions, /*whole_files=*/true);
  return SourceNode({.operation = as_text ? "WholeTextFiles" : "BinaryFiles",
                     .where = where,
                     .partitions = static_cast<int>(splits.size()),
                     .kernel = internal::kKernelId<internal::WholeFileSource>,
                     .payload = internal::Serialize(splits, as_text),
                     .resource = Located(splits)});
}

Rdd<internal::WholeFileSource::Row> Context::WholeTextFiles(const std::string& path,
                                                            std::optional<int> min_partitions,
                                                            internal::Where where) const {
  return Rdd<internal::WholeFileSource::Row>(WholeFileNode(path, min_partitions, true, where));
}

Rdd<internal::WholeFileSource::Row> Context::BinaryFiles(const std::string& path,
                                                         std::optional<int> min_partitions,
                                                         internal::Where where) const {
  return Rdd<internal::WholeFileSource::Row>(WholeFileNode(path, min_partitions, false, where));
}

Rdd<int64_t> Context::Range(int64_t start, int64_t end, int64_t step, std::optional<int> partitions,
                            internal::Where where) const {
  if (step == 0) throw Error("Range needs a step other than 0.");
  const __int128_t length =
      __int128_t{end} - start + (step > 0 ? __int128_t{step} - 1 : __int128_t{step} + 1);
  const internal::RangeSpec spec{
      start, step, static_cast<uint64_t>(std::max<__int128_t>(0, length / step)),
      internal::CheckPartitions(partitions.value_or(DefaultParallelism()), "Range")};
  return Rdd<int64_t>(SourceNode({.operation = "Range",
                                  .where = where,
                                  .partitions = spec.partitions,
                                  .kernel = internal::kKernelId<internal::RangeSource>,
                                  .payload = internal::Serialize(spec)}));
}

void Context::SetCheckpointDir(const std::string& path) const {
  ThrowIfError(FileSystem::For(path).status());
  runtime_->set_checkpoint_dir(path);
}

void Context::SetJobGroup(const std::string& group) const { runtime_->SetJobGroup(group); }
void Context::CancelJobGroup(const std::string& group) const { runtime_->CancelJobs(group); }
void Context::CancelAllJobs() const { runtime_->CancelJobs(std::nullopt); }

NodePtr Context::CollectionNode(int kernel, internal::CollectionSlices slices, ByteWriter bytes,
                                internal::Where where) const {
  constexpr size_t kMaxInlineBytes = 1 << 20;
  NodeSpec spec{.operation = "Parallelize",
                .where = where,
                .partitions = static_cast<int>(slices.offsets.size() - 1),
                .kernel = kernel};
  if (bytes.size() <= kMaxInlineBytes) {
    slices.inline_bytes = bytes.view();
  } else {
    slices.blob = runtime_->blobs().Add(std::move(bytes));
    spec.resource = std::shared_ptr<void>(nullptr, [runtime = runtime_, blob = *slices.blob](
                                                       void*) { runtime->blobs().Remove(blob); });
  }
  spec.payload = internal::Serialize(slices);
  return SourceNode(std::move(spec));
}

internal::BroadcastRef Context::AddBroadcast(ByteWriter bytes) const {
  const int64_t limit = runtime_->config().Number(settings::kMaxBroadcastSize);
  if (bytes.size() > limit) {
    throw Error(absl::StrFormat(
        "A broadcast of %s is larger than %s, which is %s. Use a join, or raise the limit.",
        FormatBytes(bytes.size()), settings::kMaxBroadcastSize.name, FormatBytes(limit)));
  }
  return runtime_->shared_variables().AddBroadcast(std::move(bytes));
}

int64_t Context::AddAccumulator(std::unique_ptr<internal::AccumulatorTotal> total) const {
  return runtime_->shared_variables().AddAccumulator(std::move(total));
}

int Context::DefaultParallelism() const { return runtime_->default_parallelism(); }

std::optional<std::string> Context::Conf(const std::string& key) const {
  const auto& values = runtime_->config().values();
  const auto found = values.find(key);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::string Context::AppId() const { return FormatAppId(runtime_->id()); }

}  // namespace minispark
