// The hosts that store the input of a source's partitions, such as the data nodes of HDFS.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/storage/file_system.h"
#include "driver/lineage.h"

namespace minispark {

struct InputPiece {
  FileInfo file;
  ByteRange range;
};

// For each partition, the hosts that store most of its pieces, as the `resource` of the source's
// node. Null if no host is nearer than another.
std::shared_ptr<void> LocateInput(const std::vector<std::vector<InputPiece>>& partitions);

// The hosts of each of these partitions of `last`, by the source that they read. Empty if unknown.
std::vector<std::vector<std::string>> InputHostsOf(const internal::Node& last,
                                                   const std::vector<int>& partitions);

}  // namespace minispark
