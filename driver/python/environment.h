#pragma once

#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "executor/blocks/broadcast_store.h"
#include "executor/python/run.h"

namespace minispark::python {

// A file that workers write to their disks before they run a function.
struct SharedFile {
  std::string name;
  // "files", "pyfiles" or "archives".
  std::string kind;
  internal::BroadcastRef content;
};

// What all Python functions of an application have in common. Thread-safe.
class Environment {
 public:
  // That of the running application.
  static Environment& Get();

  // `own_files` are those of one Connect session, which `owner` names.
  Function Prepare(std::string module, std::string label, nlohmann::json description,
                   std::string code, const std::vector<SharedFile>& own_files = {},
                   const std::string& owner = "") const;

  internal::BroadcastRef Broadcast(std::string_view bytes) const;
  void AddFile(SharedFile file);
  // Where workers also look for modules: the folder of the user's script.
  void AddImportPath(std::string folder);
  // The pickles that tasks have sent since the last call.
  std::string TakeAccumulatorUpdates();

 private:
  Environment();

  const WorkerKind worker_;
  const int64_t accumulator_;
  mutable std::mutex mutex_;
  std::vector<SharedFile> files_;
  std::vector<std::string> import_paths_;
};

}  // namespace minispark::python
