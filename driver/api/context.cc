#include "driver/api/context.h"

#include "common/status.h"
#include "driver/runtime.h"
#include "driver/text_splits.h"

namespace minispark {

using internal::Node;
using internal::NodePtr;
using internal::NodeSpec;

Context::Context(std::shared_ptr<internal::Runtime> runtime) : runtime_(std::move(runtime)) {
  runtime_->Start();
}

Rdd<std::string_view> Context::TextFile(const std::string& path, std::optional<int> min_partitions,
                                        internal::Where where) const {
  const SplitPolicy policy{
      .cores = DefaultParallelism(),
      .max_bytes = runtime_->config().Number(settings::kMaxPartitionBytes),
      .min_partitions = internal::CheckPartitions(min_partitions.value_or(1), "TextFile")};
  const std::vector<internal::TextSplit> splits =
      ValueOrThrow(PlanTextSplits(ValueOrThrow(ListInputs(path)), policy));
  return Rdd<std::string_view>(
      std::make_shared<Node>(runtime_, NodeSpec{.operation = "TextFile",
                                                .where = where,
                                                .partitions = static_cast<int>(splits.size()),
                                                .kernel = internal::kKernelId<internal::TextSource>,
                                                .payload = internal::Serialize(splits)}));
}

NodePtr Context::CollectionNode(int kernel, internal::CollectionSlices slices,
                                std::string_view bytes, internal::Where where) const {
  constexpr size_t kMaxInlineBytes = 1 << 20;
  NodeSpec spec{.operation = "Parallelize",
                .where = where,
                .partitions = static_cast<int>(slices.offsets.size() - 1),
                .kernel = kernel};
  if (bytes.size() <= kMaxInlineBytes) {
    slices.inline_bytes = bytes;
  } else {
    slices.blob = runtime_->blobs().Add(std::string(bytes));
    spec.resource = std::shared_ptr<void>(nullptr, [runtime = runtime_, blob = *slices.blob](
                                                       void*) { runtime->blobs().Remove(blob); });
  }
  spec.payload = internal::Serialize(slices);
  return std::make_shared<Node>(runtime_, std::move(spec));
}

internal::BroadcastRef Context::AddBroadcast(std::string bytes) const {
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
