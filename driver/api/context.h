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

  // Rows of a file's path and its whole content: decompressed text, or the bytes as they are.
  Rdd<std::pair<std::string_view, std::string_view>> WholeTextFiles(
      const std::string& path, std::optional<int> min_partitions = {},
      internal::Where where = internal::Where::current()) const;
  Rdd<std::pair<std::string_view, std::string_view>> BinaryFiles(
      const std::string& path, std::optional<int> min_partitions = {},
      internal::Where where = internal::Where::current()) const;

  // What `SaveAsObjectFile` wrote, in the same partitions. T must have the shape that was saved.
  template <class T>
  Rdd<T> ObjectFile(const std::string& path,
                    internal::Where where = internal::Where::current()) const {
    return Rdd<T>(SourceNode(
        internal::ObjectFileSpec(path, internal::ObjectReaderOf<T>(), "ObjectFile", where)));
  }

  // Every executor must see this folder at the same path.
  void SetCheckpointDir(const std::string& path) const;
  // What `Checkpoint(name)` wrote, in this application or an earlier one.
  template <class T>
  Rdd<T> OpenCheckpoint(const std::string& name,
                        internal::Where where = internal::Where::current()) const {
    return Rdd<T>(SourceNode(internal::ObjectFileSpec(internal::CheckpointPathFor(*runtime_, name),
                                                      internal::ObjectReaderOf<T>(),
                                                      "OpenCheckpoint", where)));
  }

  // From `start` up to but without `end`.
  Rdd<int64_t> Range(int64_t start, int64_t end, int64_t step = 1,
                     std::optional<int> partitions = {},
                     internal::Where where = internal::Where::current()) const;
  Rdd<int64_t> Range(int64_t end, internal::Where where = internal::Where::current()) const {
    return Range(0, end, 1, {}, where);
  }

  // As `Rdd::Union`, of any number.
  template <class T>
  Rdd<T> Union(const std::vector<Rdd<T>>& rdds,
               internal::Where where = internal::Where::current()) const {
    std::vector<internal::NodePtr> nodes;
    nodes.reserve(rdds.size());
    for (const Rdd<T>& rdd : rdds) nodes.push_back(rdd.node());
    return Rdd<T>(internal::UnionNode(std::move(nodes),
                                      internal::kKernelId<internal::ConcatKernel<T>>, where));
  }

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
                                 std::move(slices), std::move(bytes), where));
  }
  template <class T>
  auto Parallelize(std::initializer_list<T> items, std::optional<int> partitions = {},
                   internal::Where where = internal::Where::current()) const {
    return Parallelize<std::initializer_list<T>>(items, partitions, where);
  }

  // Shares a copy of the value with all tasks.
  template <class T>
  auto Broadcast(const T& value) const {
    ByteWriter bytes;
    internal::Write<false, internal::BoundType<T>>(bytes, value);
    return minispark::Broadcast<internal::BoundType<T>>(AddBroadcast(std::move(bytes)));
  }

  // Unless T is named, a whole number starts an int64_t and any other number a double.
  template <class T = void, class Rule = SumRule,
            class Initial = std::conditional_t<std::is_void_v<T>, int64_t, T>>
  auto Accumulator(Initial initial = {}, internal::Where where = internal::Where::current()) const {
    using Number = std::conditional_t<std::is_integral_v<Initial>, int64_t, double>;
    using Deduced =
        std::conditional_t<std::is_arithmetic_v<Initial>, Number, internal::BoundType<Initial>>;
    using Handle = minispark::Accumulator<std::conditional_t<std::is_void_v<T>, Deduced, T>, Rule>;
    return Handle(
        AddAccumulator(std::make_unique<typename Handle::Total>(std::move(initial), where)));
  }
  template <class T>
  minispark::ListAccumulator<T> ListAccumulator(
      internal::Where where = internal::Where::current()) const {
    return Accumulator<std::vector<T>, ListRule>({}, where);
  }

  // Puts the actions that this thread starts from now on into a group.
  void SetJobGroup(const std::string& group) const;
  // The actions that are under way throw Cancelled, and their tasks are stopped. Later ones run.
  void CancelJobGroup(const std::string& group) const;
  void CancelAllJobs() const;

  // spark.default.parallelism, else the cores that the application started with.
  int DefaultParallelism() const;
  // What `--conf KEY=VALUE` set.
  std::optional<std::string> Conf(const std::string& key) const;
  std::string AppId() const;

 private:
  internal::NodePtr CollectionNode(int kernel, internal::CollectionSlices slices, ByteWriter bytes,
                                   internal::Where where) const;
  internal::NodePtr SourceNode(internal::NodeSpec spec) const;
  std::vector<internal::TextSplit> Splits(const std::string& path,
                                          std::optional<int> min_partitions,
                                          bool whole_files) const;
  internal::NodePtr WholeFileNode(const std::string& path, std::optional<int> min_partitions,
                                  bool as_text, internal::Where where) const;
  internal::BroadcastRef AddBroadcast(ByteWriter bytes) const;
  int64_t AddAccumulator(std::unique_ptr<internal::AccumulatorTotal> total) const;

  const std::shared_ptr<internal::Runtime> runtime_;
};

}  // namespace minispark
