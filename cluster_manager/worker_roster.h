#pragma once

#include <map>
#include <memory>

#include "common/rpc/stream.h"
#include "proto/cluster.pb.h"

namespace minispark {

// How long a master waits for a worker that it is told of, but has not heard from.
inline constexpr absl::Duration kWorkerReturnPatience = absl::Seconds(5);

// The workers that are connected to a master, by their ids.
class WorkerRoster {
 public:
  struct Worker {
    std::shared_ptr<rpc::Stream> stream;
    // Without what it runs.
    proto::WorkerHello hello;
  };

  // Does nothing if the worker is not here.
  void Send(uint64_t id, const proto::MasterToWorker& message) const {
    if (const auto found = all.find(id); found != all.end()) found->second.stream->Send(message);
  }

  std::map<uint64_t, Worker> all;
};

}  // namespace minispark
