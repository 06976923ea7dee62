#include "deploy/sql/shell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <clocale>
#include <condition_variable>
#include <csignal>
#include <set>
#include <thread>

#include "common/file.h"
#include "common/state_dir.h"
#include "deploy/sql/line_editor.h"
#include "driver/sql/api/result_text.h"
#include "driver/sql/api/session_state.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

std::atomic<bool> interrupted = false;

// While it lives, Ctrl-C cancels the session's jobs: again and again, since a query is several.
class Cancellation {
 public:
  explicit Cancellation(const SessionState& session) {
    interrupted = false;
    watcher_ = std::jthread([&session](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      while (!std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(20),
                                                     [&] { return stop.stop_requested(); })) {
        if (interrupted) session.CancelJobs();
      }
    });
  }

 private:
  std::jthread watcher_;
};

// Keywords, functions, tables, and the columns of the tables that `text` mentions.
std::vector<std::string> Completions(const Session& session, const std::string& prefix,
                                     const std::string& text) {
  std::set<std::string> found;
  const auto offer = [&](const std::string& word) {
    if (absl::StartsWithIgnoreCase(word, prefix)) found.insert(Printable(word));
  };
  const bool is_upper = absl::ascii_isupper(prefix.front());
  for (const std::vector<std::string>& words : {Keywords(), BuiltInFunctionNames()}) {
    for (const std::string& word : words) {
      offer(is_upper ? absl::AsciiStrToUpper(word) : Lower(word));
    }
  }
  const std::set<std::string> mentioned =
      absl::StrSplit(Lower(text), absl::ByAnyChar(" \t\n,.;()`"));
  try {
    for (const std::string& table : session.state().relations().VisibleNames()) {
      offer(table);
      if (!mentioned.contains(table)) continue;
      for (const std::string& column : session.Table('`' + table + '`').ColumnNames())
        offer(column);
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a query will report it.
  }
  return {found.begin(), found.end()};
}

bool AsksToLeave(const std::string& text) {
  const std::vector<std::string> words =
      absl::StrSplit(Lower(text), absl::ByAnyChar(" \t\n;"), absl::SkipEmpty());
  return words.size() == 1 && (words[0] == "exit" || words[0] == "quit");
}

void RunReportingErrors(const Session& session, const std::string& text, const OutputFlags& flags) {
  try {
    const Cancellation cancellation(session.state());
    RunScript(session, text, "", flags);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", interrupted ? "\nCancelled." : error.what());
  }
}

}  // namespace

void RunShell(const Session& session, const OutputFlags& flags) {
  std::setlocale(LC_CTYPE, "");
  std::signal(SIGINT, [](int /*signal*/) { interrupted = true; });
  // These end the reading of a line too, which puts the terminal back as it was.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    action.sa_flags &= ~SA_RESTART;
    sigaction(signal, &action, nullptr);
  }

  MakePrivateDirs(StateDir()).IgnoreError();
  std::string text;
  LineEditor editor(StateDir() / "sql_history",
                    [&](const std::string& prefix, const std::string& line) {
                      return Completions(session, prefix, text + line);
                    });
  std::puts("End a statement with a semicolon. Tab completes, Ctrl-C cancels and Ctrl-D leaves.");
  while (true) {
    const std::string prompt = "sql (" + session.state().relations().database() + ")> ";
    interrupted = false;
    if (!editor.Read(text.empty() ? prompt : std::string(prompt.size() - 2, ' ') + "> ", text)) {
      std::puts("");
      if (!interrupted) return;
      text.clear();
    }
    if (AsksToLeave(text)) return;
    const Script script = SplitScript(text);
    if (!script.rest.empty()) continue;
    if (!script.statements.empty()) {
      editor.Remember(std::string(absl::StripAsciiWhitespace(text)));
      RunReportingErrors(session, text, flags);
    }
    text.clear();
  }
}

}  // namespace minispark::sql
