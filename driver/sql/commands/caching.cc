// CACHE, UNCACHE and REFRESH.

#include "driver/sql/commands/command.h"
#include "driver/sql/parser/parser.h"

namespace minispark::sql {

void Command::Cache() {
  if (statement_.query != nullptr) CreateTempView();
  AnalyzeNamed();
  relations_.Cache(relations_.Resolve(statement_.name));
  if (statement_.lazy) return;
  const ast::RelationPtr count = ast::Make(ast::rel::Select{{ParseExpression("count(*)")}},
                                           {ast::Make(ast::rel::Named{statement_.name})});
  session_.Prepare(relations_.Analyze(count)->plan, where_)->Collect();
}

void Command::Uncache() {
  const CatalogName name = relations_.Resolve(statement_.name);
  const bool exists = relations_.FindTempView(name) || catalog_.Find(name);
  if (!exists && !statement_.if_exists) FailNotFound();
  const std::optional<TempView> view = relations_.FindTempView(name);
  if (const auto* frame = view && view->query ? view->query->As<ast::rel::Resolved>() : nullptr) {
    if (const auto cache = CacheReadBy(*frame->analyzed->plan)) cache->Unpersist();
  }
  relations_.Uncache(name);
}

void Command::Refresh() {
  if (statement_.name.empty()) return relations_.RefreshPath(statement_.location);
  relations_.Refresh(relations_.Resolve(statement_.name));
  Revisions used;
  AnalyzeNamed(&used);
  for (const auto& [name, revision] : used) relations_.Refresh(name);
}

}  // namespace minispark::sql
