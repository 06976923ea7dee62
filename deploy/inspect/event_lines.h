#pragma once

#include <optional>

#include "deploy/inspect/app_logs.h"

namespace minispark::inspect {

// An event in words, if it is worth a line. `app` has just applied it.
std::optional<LogEntry> DescribeEvent(const AppHistory& app, const proto::Event& event);

}  // namespace minispark::inspect
