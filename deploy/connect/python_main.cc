// The driver that a Python SparkContext starts. Its standard input is the socket to that program,
// and MINISPARK_PYTHON_CONF holds the program's settings, one KEY=VALUE on each line.

#include <absl/strings/str_split.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/config.h"
#include "common/host.h"
#include "driver/api/run.h"
#include "driver/python/rdd_service.h"
#include "driver/sql/api/session_state.h"

namespace minispark::python {
namespace {

// As in Spark, a program may keep settings under "spark." that mean nothing to the engine.
void PassOnSettings() {
  const std::optional<std::string> given = GetEnv("MINISPARK_PYTHON_CONF");
  if (!given) return;
  std::string known;
  const std::vector<std::string> lines = absl::StrSplit(*given, '\n', absl::SkipEmpty());
  for (const std::string& line : lines) {
    if (!sql::SessionState::IsNote(line.substr(0, line.find('=')))) known += line + '\n';
  }
  setenv(Config().AsVariable().first.c_str(), known.c_str(), /*replace=*/1);
  unsetenv("MINISPARK_PYTHON_CONF");
}

int Main(Context& context, Args /*args*/) {
  return ServeRdds(context, Channel(dup(STDIN_FILENO))) ? 0 : 1;
}

}  // namespace
}  // namespace minispark::python

int main(int argc, char** argv) {
  // What embedded tasks print must not lag behind what the program prints.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  minispark::python::PassOnSettings();
  return minispark::Run(argc, argv, minispark::python::Main);
}
