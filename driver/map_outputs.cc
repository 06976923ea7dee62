#include "driver/map_outputs.h"

#include <algorithm>

namespace minispark {

void MapOutputs::Set(int map, int64_t task, const proto::WorkerLocation& worker,
                     proto::MapOutput blocks, std::string_view summary) {
  outputs_.at(map) = {task, &worker, std::move(blocks), std::string(summary)};
}

proto::OutputCopy MapOutputs::DescribeFile(int map) const {
  const Output& output = outputs_.at(map);
  proto::OutputCopy file;
  file.set_task(output.task);
  file.set_source_address(output.worker->address());
  // A frame that lists others comes after them.
  for (int block = 0; block < output.blocks.offsets_size(); ++block) {
    file.set_size(
        std::max(file.size(), output.blocks.offsets(block) + output.blocks.lengths(block)));
  }
  return file;
}

proto::BlockLocations MapOutputs::Locate(const proto::LocateBlocksRequest& request) const {
  proto::BlockLocations located;
  std::map<uint64_t, int> worker_indexes;
  const int end = std::min<int>(request.map_end(), outputs_.size());
  for (int map = std::max(0, request.map_begin()); map < end; ++map) {
    const Output& output = outputs_[map];
    const auto& reducers = output.blocks.reducers();
    for (int block = std::ranges::lower_bound(reducers, request.reducer_begin()) - reducers.begin();
         block < reducers.size() && reducers[block] < request.reducer_end(); ++block) {
      const auto [index, added] =
          worker_indexes.try_emplace(output.worker->id(), located.workers_size());
      if (added) *located.add_workers() = *output.worker;
      located.add_worker_indexes(index->second);
      located.add_tasks(output.task);
      located.add_offsets(output.blocks.offsets(block));
      located.add_lengths(output.blocks.lengths(block));
      located.add_bytes(output.blocks.bytes(block));
    }
  }
  return located;
}

MapStageResult MapOutputs::Summarize() const {
  MapStageResult result;
  std::vector<uint64_t>& sizes = result.bytes_per_reducer;
  for (const Output& output : outputs_) {
    result.summaries.push_back(output.summary);
    for (int block = 0; block < output.blocks.reducers_size(); ++block) {
      const size_t reducer = output.blocks.reducers(block);
      sizes.resize(std::max(sizes.size(), reducer + 1));
      sizes[reducer] += output.blocks.bytes(block);
    }
  }
  return result;
}

}  // namespace minispark
