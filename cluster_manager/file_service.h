#pragma once

#include <filesystem>

#include "common/rpc/server.h"

namespace minispark {

// Has the server answer reads of the shuffle and broadcast files under `work_dir`, and of
// executors' logs. The worker serves them, so they outlive the executor that wrote them.
void ServeFiles(rpc::Server& server, const std::filesystem::path& work_dir);

}  // namespace minispark
