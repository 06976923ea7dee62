#include "driver/sql/delta/steady_rows.h"

#include "common/uuid.h"
#include "driver/sql/optimizer/optimizer.h"
#include "driver/sql/optimizer/rewrite.h"
#include "driver/sql/planner/repeatable.h"

namespace minispark::sql::delta {

bool MayDiffer(const PlanPtr& query, const Config& config) {
  return AnyTree(Optimize(query, config), [](const PlanPtr& tree) {
    return !IsRepeatable(tree) || AnyNode(tree, CallsPython);
  });
}

SteadyRows::~SteadyRows() {
  for (const std::string& folder : folders_) file_system_.Remove(folder).IgnoreError();
}

AnalyzedPtr SteadyRows::Of(const AnalyzedPtr& query) {
  SessionState& session = transaction_.session();
  if (!MayDiffer(query->plan, *session.config())) return query;
  const std::string& folder =
      folders_.emplace_back(transaction_.log().root() + "/stored-rows-" + NewUuid());
  Attributes columns;
  for (const Attribute& column : query->plan->output) {
    columns.push_back(Attribute::New("c" + std::to_string(columns.size()), column.type));
  }
  const node::Project renamed{ExprsOf(query->plan->output)};
  session.Write({"parquet", folder, ExactTimes()}, MakePlan(renamed, {query->plan}, columns),
                transaction_.where());
  const FileOptions all = {{"ignoreCorruptFiles", "false"}, {"ignoreMissingFiles", "false"}};
  return ReadingFrom(session.Open({"parquet", {folder}, all, SchemaOf(columns)}), *query);
}

}  // namespace minispark::sql::delta
