#include "common/python_home.h"

#include <filesystem>

#include "common/config.h"
#include "common/host.h"
#include "common/installation.h"

namespace minispark {

std::string PythonInterpreter(const Config& config) {
  if (std::string chosen = config.Text(settings::kPython); !chosen.empty()) return chosen;
  const std::filesystem::path own = Installation() / "venv/bin/python";
  return GetEnv("PYSPARK_PYTHON").value_or(std::filesystem::exists(own) ? own : "python3");
}

std::string PythonPath() {
  const std::optional<std::string> rest = GetEnv("PYTHONPATH");
  return (Installation() / "python").string() + (rest ? ":" + *rest : "");
}

}  // namespace minispark
