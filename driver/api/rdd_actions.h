// The methods of Rdd<T> that run a job. Each blocks until it is done.
#pragma once

#include <limits>

#include "driver/api/partitioner.h"
#include "driver/api/save.h"
#include "executor/rdd/action_kernels.h"
#include "executor/rdd/text_sink.h"

namespace minispark {

template <class T>
class Rdd;

namespace internal {

// Appends the rows of a CollectKernel's result, at most up to a total of `limit`.
template <class T>
void AppendRows(std::string_view result, size_t limit, std::vector<T>& rows) {
  ByteReader in(result);
  for (auto count = in.Get<uint64_t>(); count > 0 && rows.size() < limit; --count) {
    rows.push_back(Read<T>(in));
  }
}

template <class T>
class RddActions {
 public:
  explicit RddActions(NodePtr node) : node_(std::move(node)) {}

  int NumPartitions() const { return node_->partitions; }
  const NodePtr& node() const { return node_; }

  // All rows in order, as a std::vector<Owned<T>>.
  auto Collect(Where where = Where::current()) const {
    constexpr uint64_t kAll = std::numeric_limits<uint64_t>::max();
    std::vector<std::string> results =
        ActionRun(*node_, "Collect", where)
            .RunAll(node_, kKernelId<CollectKernel<T>>, Serialize(kAll));
    size_t count = 0;
    for (const std::string& result : results) count += ByteReader(result).Get<uint64_t>();
    std::vector<Owned<T>> rows;
    rows.reserve(count);
    for (std::string& result : results) AppendRows(std::exchange(result, {}), kAll, rows);
    return rows;
  }

  int64_t Count(Where where = Where::current()) const {
    int64_t count = 0;
    for (const std::string& result :
         ActionRun(*node_, "Count", where).RunAll(node_, kKernelId<CountKernel<T>>)) {
      count += Deserialize<int64_t>(result);
    }
    return count;
  }

  // The first rows. It computes only as many partitions as that takes, and stops within them.
  auto Take(int64_t count, Where where = Where::current()) const {
    std::vector<Owned<T>> rows;
    ActionRun action(*node_, "Take", where);
    for (int scanned = 0; std::ssize(rows) < count && scanned < NumPartitions();) {
      const std::vector<int> next =
          NextPartitionsToTake(scanned, NumPartitions(), rows.size(), count);
      scanned += static_cast<int>(next.size());
      for (const std::string& result : action.Run(node_, kKernelId<CollectKernel<T>>,
                                                  Serialize<uint64_t>(count - rows.size()), next)) {
        AppendRows(result, count, rows);
      }
    }
    return rows;
  }

  // Writes the new folder `path`: a file of lines for each partition, and `_SUCCESS`. The folder
  // appears whole or not at all.
  void SaveAsTextFile(const std::string& path, Compression compression = Compression::kNone,
                      Where where = Where::current()) const {
    ActionRun action(*node_, "SaveAsTextFile", where);
    SaveParts(action, node_, kKernelId<SaveTextKernel<T>>, path, compression);
  }

 private:
  NodePtr node_;
};

}  // namespace internal
}  // namespace minispark
