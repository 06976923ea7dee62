#pragma once

#include <string>

#include "deploy/inspect/app_history.h"

namespace minispark::inspect {

// The application in the JSON Trace Event Format, which Perfetto opens. The driver is a process
// with the jobs and stages, and each executor one with a thread for each core.
std::string TraceOf(const AppHistory& app);

}  // namespace minispark::inspect
