#include "common/python_home.h"

#include <filesystem>

#include "common/config.h"
#include "common/host.h"

namespace minispark {
namespace {

// Not for executors, which run a copy of the binary.
std::filesystem::path Installation() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

}  // namespace

std::string PythonInterpreter(const Config& config) {
  if (std::string chosen = config.Text(settings::kPython); !chosen.empty()) return chosen;
  return GetEnv("PYSPARK_PYTHON").value_or(Installation() / "venv/bin/python");
}

std::string PythonPath() {
  const std::optional<std::string> rest = GetEnv("PYTHONPATH");
  return (Installation() / "python").string() + (rest ? ":" + *rest : "");
}

}  // namespace minispark
