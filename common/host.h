// Facts about this machine and process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace minispark {

// The cores that this process may run on.
int HostCores();
int64_t HostMemory();
std::string HostName();

// Nothing if the variable is unset or empty.
std::optional<std::string> GetEnv(const char* name);

}  // namespace minispark
