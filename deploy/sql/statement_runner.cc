#include "deploy/sql/statement_runner.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "common/file.h"
#include "common/sql_settings.h"
#include "common/status.h"
#include "common/units.h"
#include "driver/sql/api/result_text.h"
#include "driver/sql/parser/lexer.h"
#include "driver/sql/parser/parser.h"
#include "driver/sql/planner/plan_record.h"

namespace minispark::sql {
namespace {

void Print(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void PrintResult(const Result& result, bool is_plan, const std::string& format) {
  if (result.schema.empty()) return;
  if (format == "json") return FormatJson(result, Print);
  if (format == "csv") {
    const bool is_terminal = isatty(STDOUT_FILENO) != 0;
    return FormatCsv(result, [&](const std::string& record) {
      Print(is_terminal ? Printable(record) : record);
    });
  }
  if (!is_plan) return Print(FormatTable(result, result.rows(), /*truncate=*/0));
  const std::string plan = Printable(result.batches.at(0).columns.at(0).ValueAt(0).bytes());
  Print(plan.ends_with('\n') ? plan : plan + '\n');
}

void RunAndPrint(const Session& session, const std::string& statement, const OutputFlags& flags) {
  const auto start = std::chrono::steady_clock::now();
  const QueryLabel label(statement);
  const DataFrame rows = session.Sql(statement);
  const Result result{rows.Schema(), rows.CollectBatches(),
                      *session.Conf(std::string(settings::kTimeZone.name))};
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  const bool is_plan = parsing::Scan(statement, 0).Is("explain");
  PrintResult(result, is_plan, flags.format);
  ThrowIfError(FlushStandardOutput());
  if (flags.timing) {
    absl::FPrintF(stderr, "Time: %.3f s, %s\n", taken.count(), Plural(result.rows(), "row"));
  }
}

}  // namespace

void RunScript(const Session& session, const std::string& text, const std::string& source,
               const OutputFlags& flags) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  size_t offset = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  Script script = SplitScript(text.substr(offset));
  if (!script.rest.empty()) script.statements.push_back(script.rest);
  for (std::string& statement : script.statements) {
    statement.erase(0, statement.find_first_not_of(" \t\r\n"));
    offset = std::min(text.find(statement, offset), text.size());
    try {
      RunAndPrint(session, statement, flags);
    } catch (const std::exception& error) {
      const int line = 1 + std::count(text.begin(), text.begin() + offset, '\n');
      const std::string place = source.empty() ? "" : absl::StrFormat("%s:%d: ", source, line);
      throw Error(Printable(place + error.what()));
    }
    offset += statement.size();
  }
}

}  // namespace minispark::sql
