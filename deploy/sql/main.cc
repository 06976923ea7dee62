// The job behind `minispark sql`, which has checked these arguments:
// minispark-sql [-e TEXT | -f FILE] [--format table|csv|json] [--timing]

#include <unistd.h>

#include <fstream>
#include <iostream>

#include "common/status.h"
#include "deploy/sql/shell.h"
#include "driver/api/run.h"

namespace minispark::sql {
namespace {

// It may be a pipe.
std::string ReadAll(std::istream& in, const std::string& name) {
  std::string text;
  for (std::string line; std::getline(in, line);) text.append(line) += '\n';
  if (!in.eof()) ThrowIfError(ErrnoError("read", name));
  return text;
}

void Main(Context& context, Args args) {
  OutputFlags flags;
  std::optional<std::string> text;
  std::string source;
  for (size_t at = 0; at < args.size(); ++at) {
    const std::string& flag = args[at];
    if (flag == "--timing") {
      flags.timing = true;
    } else if (flag == "--format") {
      flags.format = args[++at];
    } else if (flag == "-e") {
      text = args[++at];
    } else if (flag == "-f") {
      source = args[++at];
      std::ifstream file(source);
      text = ReadAll(file, source);
    } else {
      throw Error("The flag " + flag + " is unknown. See 'minispark sql --help'.");
    }
  }
  const Session session(context);
  if (!text && isatty(STDIN_FILENO) != 0) return RunShell(session, flags);
  RunScript(session, text ? *text : ReadAll(std::cin, "standard input"), source, flags);
}

}  // namespace
}  // namespace minispark::sql

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::sql::Main); }
