#include "driver/connect/meaning.h"

#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/tables/rdd_tables.h"

namespace minispark::connect {

std::string SettingsOfPlans(const Config& config) {
  std::string values;
  for (const Setting* setting : {&settings::kAnsi, &settings::kCaseSensitive, &settings::kTimeZone,
                                 &settings::kMapKeyDedupPolicy, &settings::kTimeParserPolicy,
                                 &settings::kAllowPrecisionLoss}) {
    values += config.Text(*setting) + "\n";
  }
  return values;
}

size_t MeaningOf(const sql::PlanPtr& plan) {
  ByteWriter marks;
  const auto mark = [&](const sql::Expr& part) {
    marks.PutText(part.name);
    sql::WriteValue(marks, part.value);
    return false;
  };
  sql::ForEachNode(plan, [&](const sql::Plan& node) {
    for (const sql::ExprPtr& expr : sql::ExprsOf(node)) sql::AnyOf(*expr, mark);
    if (const auto* values = node.As<sql::node::Values>()) {
      for (const auto& row : values->rows) sql::WriteValue(marks, sql::Value::Items(row));
    }
    // Another cache, or the result of a function, is only the same if it is the same table.
    const auto* scan = node.As<sql::node::Scan>();
    if (scan != nullptr && !sql::HasFixedRows(*scan->table))
      marks.Put(reinterpret_cast<uintptr_t>(scan->table.get()));
  });
  return std::hash<std::string_view>()(marks.view());
}

}  // namespace minispark::connect
