// The driver's side of object files and checkpoints.
#pragma once

#include <optional>
#include <string>

#include "driver/lineage.h"
#include "executor/rdd/object_file.h"

namespace minispark::internal {

struct ObjectReader {
  int kernel = 0;
  std::string type;
};

template <class T>
ObjectReader ObjectReaderOf() {
  return {kKernelId<ObjectSource<T>>, TypeSignature<T>()};
}

// A source with one partition for each file. Throws if a file holds another type, or if a folder
// lacks one of its files.
NodeSpec ObjectFileSpec(const std::string& path, const ObjectReader& reader, const char* operation,
                        Where where);

// Throws if no checkpoint folder is set, or the name is not that of a folder within it.
std::string CheckpointPathFor(Runtime& runtime, const std::string& name);

void WriteCheckpoint(const NodePtr& node, const std::string& name, const ObjectReader& reader,
                     int save_kernel, Where where);
std::optional<std::string> CheckpointPathOf(const Node& node);

}  // namespace minispark::internal
