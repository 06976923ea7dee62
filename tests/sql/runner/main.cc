// A job that runs the files in tests/sql/cases: sql_tests [FILTER...]

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <filesystem>

#include "common/columnar/sql_error.h"
#include "driver/api/run.h"
#include "driver/sql/api/session.h"
#include "driver/sql/parser/parser.h"
#include "executor/sql/display.h"
#include "tests/sql/runner/case_file.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

constexpr const char* kFolder = MINISPARK_SOURCE_DIR "/tests/sql/";

// Nothing if the case has passed.
using Failure = std::optional<std::string>;

struct Answer {
  std::string columns;
  Lines rows;
  // The values as they are, with a line for each row.
  std::string text;
};

Answer Ask(const sql::Session& session, const std::string& statement) {
  const sql::DataFrame result = session.Sql(statement);
  const sql::Schema schema = result.Schema();
  const std::string zone = *session.Conf("spark.sql.session.timeZone");
  Lines columns;
  for (const sql::Field& column : schema) {
    columns.push_back(column.name + ": " + column.type.ToString());
  }
  Answer answer{absl::StrJoin(columns, " | ")};
  for (const sql::Row& row : result.Collect()) {
    Lines cells;
    for (size_t at = 0; at < row.size(); ++at) {
      const std::string cell = sql::Display(row[at], schema[at].type, zone);
      cells.push_back(cell.empty() ? "(empty)" : cell);
    }
    const std::string line = absl::StrJoin(cells, " | ");
    answer.text += line + "\n";
    answer.rows.push_back(absl::StrReplaceAll(line, {{"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}}));
  }
  return answer;
}

Failure CheckContains(const std::string& text, const Lines& parts, bool in_order) {
  size_t from = 0;
  for (const std::string& part : parts) {
    if (part.starts_with("! ")) {
      if (text.find(part.substr(2)) == std::string::npos) continue;
      return "Did not expect '" + part.substr(2) + "' in:\n" + text;
    }
    const size_t found = text.find(part, from);
    if (found == std::string::npos) return absl::StrFormat("Expected '%s' in:\n%s", part, text);
    if (in_order) from = found + part.size();
  }
  return std::nullopt;
}

Failure CheckError(const SqlCase& test, const std::string& message) {
  const std::string condition = "[" + test.mode.substr(std::string_view("error ").size());
  if (!message.starts_with(condition + "]") && !message.starts_with(condition + ".")) {
    return "Expected " + condition + "], but got: " + message;
  }
  return CheckContains(message, test.expected, /*in_order=*/false);
}

Failure CheckAnswer(const SqlCase& test, const Answer& answer) {
  if (test.mode == "contains") return CheckContains(answer.text, test.expected, /*in_order=*/true);
  const bool has_columns = test.mode.empty() || test.mode == "unordered";
  if (!has_columns && test.mode != "rows" && test.mode != "unordered rows") {
    return "Expected " + test.mode + ", but got:\n" + answer.text;
  }
  Lines expected = test.expected;
  Lines got = answer.rows;
  if (has_columns) got.insert(got.begin(), answer.columns);
  for (Lines* lines : {&expected, &got}) {
    for (std::string& line : *lines) absl::StripTrailingAsciiWhitespace(&line);
    if (test.mode.starts_with("unordered") && !lines->empty()) {
      std::sort(lines->begin() + has_columns, lines->end());
    }
  }
  if (got == expected) return std::nullopt;
  return "Expected:\n" + absl::StrJoin(expected, "\n") + "\nGot:\n" + absl::StrJoin(got, "\n");
}

Failure RunCase(const SqlCase& test, const sql::Session& session, const TempDir& dir) {
  const std::string name = test.input.substr(test.input.find(' ') + 1);
  if (test.input.starts_with("file ")) {
    dir.Write(name, absl::StrJoin(test.expected, "\n") + (test.expected.empty() ? "" : "\n"));
    return std::nullopt;
  }
  if (test.input.starts_with("bytes ")) {
    std::string bytes;
    if (!absl::CUnescape(absl::StrJoin(test.expected, ""), &bytes)) return "An escape is wrong.";
    dir.Write(name, bytes);
    return std::nullopt;
  }
  sql::Script script = sql::SplitScript(test.input);
  if (!script.rest.empty()) script.statements.push_back(script.rest);
  Answer answer;
  for (const std::string& statement : script.statements) {
    try {
      answer = Ask(session, statement);
    } catch (const std::exception& error) {
      const bool is_expected =
          &statement == &script.statements.back() && test.mode.starts_with("error ");
      return is_expected ? CheckError(test, error.what()) : error.what();
    }
  }
  return test.has_expectation ? CheckAnswer(test, answer) : std::nullopt;
}

struct Tally {
  int cases = 0;
  int failures = 0;
};

void RunFile(const Context& context, const std::string& path, Tally& tally) {
  const TempDir dir;
  const sql::Session session(context, {{"spark.sql.warehouse.dir", dir / "warehouse"},
                                       {"spark.sql.session.timeZone", "UTC"}});
  const std::string text = absl::StrReplaceAll(
      Contents(path), {{"${dir}", dir.path()}, {"${data}", std::string(kFolder) + "data"}});
  for (const SqlCase& test : ParseCases(text)) {
    ++tally.cases;
    const Failure failure = RunCase(test, session, dir);
    if (!failure) continue;
    ++tally.failures;
    std::printf("%s:%d: %s\n%s\n\n", path.c_str(), test.line, test.input.c_str(), failure->c_str());
    std::fflush(stdout);
  }
}

int RunFiles(Context& context, Args filters) {
  Tally tally;
  const std::string cases = std::string(kFolder) + "cases/";
  for (const std::string& filter :
       filters.empty() ? Lines{""} : Lines(filters.begin(), filters.end())) {
    if (std::filesystem::is_regular_file(filter)) {
      RunFile(context, filter, tally);
      continue;
    }
    for (const std::string& name : NamesIn(cases)) {
      if (name.find(filter) != std::string::npos) RunFile(context, cases + name, tally);
    }
  }
  std::printf("%d of %d cases failed.\n", tally.failures, tally.cases);
  return tally.failures > 0 || tally.cases == 0 ? 1 : 0;
}

}  // namespace
}  // namespace minispark::test

int main(int argc, char** argv) { return minispark::Run(argc, argv, minispark::test::RunFiles); }
