// Where Python and the `minispark` package are, and the settings for them.
#pragma once

#include <string>

#include "common/settings.h"

namespace minispark {

class Config;

namespace settings {

inline constexpr Setting kPython{
    "spark.pyspark.python", kText, "",
    "The Python of scripts and their tasks. By default `PYSPARK_PYTHON`, else that of a program "
    "that made its own `SparkContext`, else that of `build/venv` or of the wheel's environment, "
    "else `python3`."};
inline constexpr Setting kPyFiles{
    "spark.submit.pyFiles", kText, "",
    "Modules and zip files that a script and its tasks may import, separated by commas."};
inline constexpr Setting kPythonWorkerMemory{
    "spark.python.worker.memory", kBytes, "512m",
    "The size of a Python worker above which it spills what it groups or sorts."};

inline constexpr std::array kAllOfPython = {&kPython, &kPyFiles, &kPythonWorkerMemory};

}  // namespace settings

std::string PythonInterpreter(const Config& config);
// For PYTHONPATH: the folder of the package, and then what that has now.
std::string PythonPath();

}  // namespace minispark
