#pragma once

#include <initializer_list>
#include <optional>

#include "driver/api/accumulator.h"
#include "driver/api/broadcast.h"
#include "driver/api/rdd.h"
#include "executor/rdd/collection_source.h"

namespace minispark {

// The way in to the cluster, as Spark's SparkContext. `Run` makes it. Several threads may use it.
// Everything in the API throws Error when it fails.
class Context {
 public:
  // Blocks until the runtime has executors.
  explicit Context(std::shared_ptr<internal::Runtime> runtime);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // The lines of a file, of a folder's files, or of what a glob matches; commas may separate
  // several of these. Files that end in .gz or .zst are decompressed. The files are listed now, and
  // must not change while they are in use.
  Rdd<std::string_view> TextFile(const std::string& path, std::optional<int> min_partitions = {},
                                 internal::Where where = internal::Where::current()) const;

  // A copy of the items, cut into even slices.
  template <class Items>
  auto Parallelize(const Items& items, std::optional<int> partitions = {},
                   internal::Where where = internal::Where::current()) const {
    using T = internal::BoundType<typename internal::RangeElement<Items>::type>;
    const int count =
        internal::CheckPartitions(partitions.value_or(DefaultParallelism()), "Parallelize");
    internal::CollectionSlices slices{.offsets = std::vector<uint64_t>(count + 1)};
    auto item = std::begin(items);
    for (auto counted = item; counted != std::end(items); ++counted) ++slices.rows;
    ByteWriter bytes;
    for (int partition = 0; partition < count; ++partition) {
      for (auto left = slices.RowsBefore(partition + 1) - slices.RowsBefore(partition); left > 0;
           --left, ++item) {
        internal::Write<false, T>(bytes, internal::ToRow(*item));
      }
      slices.offsets[partition + 1] = bytes.size();
    }
    return Rdd<T>(CollectionNode(internal::kKernelId<internal::CollectionSource<T>>,
                                 std::move(slices), bytes.view(), where));
  }
  template <class T>
  auto Parallelize(std::initializer_list<T> items, std::optional<int> partitions = {},
                   internal::Where where = internal::Where::current()) const {
    return Parallelize<std::initializer_list<T>>(items, partitions, where);
  }

  // Shares a copy of the value with all tasks.
  template <class T>
  minispark::Broadcast<T> Broadcast(const T& value) const {
    return minispark::Broadcast<T>(AddBroadcast(internal::Serialize(value)));
  }

  template <class T = int64_t, class Rule = SumRule>
  minispark::Accumulator<T, Rule> Accumulator(std::type_identity_t<T> initial = {}) const {
    using Handle = minispark::Accumulator<T, Rule>;
    return Handle(AddAccumulator(std::make_unique<typename Handle::Total>(std::move(initial))));
  }
  template <class T>
  minispark::ListAccumulator<T> ListAccumulator() const {
    return Accumulator<std::vector<T>, ListRule>();
  }

  // spark.default.parallelism, else the cores that the application started with.
  int DefaultParallelism() const;
  // What `--conf KEY=VALUE` set.
  std::optional<std::string> Conf(const std::string& key) const;
  std::string AppId() const;

 private:
  internal::NodePtr CollectionNode(int kernel, internal::CollectionSlices slices,
                                   std::string_view bytes, internal::Where where) const;
  internal::BroadcastRef AddBroadcast(std::string bytes) const;
  int64_t AddAccumulator(std::unique_ptr<internal::AccumulatorTotal> total) const;

  const std::shared_ptr<internal::Runtime> runtime_;
};

}  // namespace minispark
