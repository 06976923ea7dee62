// The jobs that tests submit, by name. A scenario's first argument is its own name.
#pragma once

#include <minispark.h>

#include <map>

namespace minispark::test {

using Scenarios = std::map<std::string, void (*)(Context&, Args)>;

// Stands for an executor's number when it is the driver that arrives at a gate.
inline constexpr int kDriver = -1;

// Each file of scenarios calls this before `main`, to initialize a constant.
bool AddScenarios(Scenarios scenarios) noexcept;

}  // namespace minispark::test
