#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/map_stage_result.h"
#include "proto/execution.pb.h"

namespace minispark {

// Where the blocks of one shuffle are. Memory grows with the blocks that hold rows, not with maps
// times reducers. Whether an entry is still good is the scheduler's to say.
class MapOutputs {
 public:
  explicit MapOutputs(int maps = 0) : outputs_(maps) {}

  // `worker` must outlive this object.
  void Set(int map, int64_t task, const proto::WorkerLocation& worker, proto::MapOutput blocks,
           std::string_view summary);

  // What an executor needs to copy the map's file, but for the stage.
  proto::OutputCopy DescribeFile(int map) const;
  void Relocate(int map, const proto::WorkerLocation& worker) { outputs_.at(map).worker = &worker; }

  proto::BlockLocations Locate(const proto::LocateBlocksRequest& request) const;
  MapStageResult Summarize() const;

 private:
  struct Output {
    int64_t task = 0;
    const proto::WorkerLocation* worker = nullptr;
    proto::MapOutput blocks;
    std::string summary;
  };

  std::vector<Output> outputs_;
};

}  // namespace minispark
