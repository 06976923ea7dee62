// The families of scenarios, by name. A scenario's first argument is its own name.
#pragma once

#include <minispark.h>

#include <map>

namespace minispark::test {

using Scenarios = std::map<std::string, void (*)(Context&, Args)>;

// Stands for an executor's number when it is the driver that arrives at a gate.
inline constexpr int kDriver = -1;

Scenarios SchedulingScenarios();
Scenarios SharingScenarios();
Scenarios StorageScenarios();

}  // namespace minispark::test
