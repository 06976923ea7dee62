#include "driver/connect/binding.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/catalog/origins.h"

namespace minispark::connect {
namespace {

// A table and a path stay themselves when they are written to.
bool IsDefinition(const sql::CatalogName& name, const sql::Catalog& catalog) {
  if (name.database.starts_with('/')) return false;
  return sql::IsTemporary(name) || catalog.Find(name).value_or(sql::TableEntry()).is_view();
}

sql::Type ColumnsOf(const sql::Analyzed& query) {
  return sql::Type::Struct(sql::SchemaOf(query.plan->output));
}

}  // namespace

sql::AnalyzedPtr Binding::Analyze(const sql::ast::RelationPtr& tree, sql::SessionState& session,
                                  sql::Revisions& used) const {
  const sql::Catalog& catalog = session.relations().catalog();
  const auto is_same = [&](const auto& before, const auto& now) {
    return before == now || (before.first == now.first && !IsDefinition(now.first, catalog));
  };
  sql::Revisions found = used;
  sql::AnalyzedPtr now;
  try {
    now = session.relations().Analyze(tree, &found);
  } catch (const sql::SqlError&) {
    now = nullptr;
  }
  if (now != nullptr && ColumnsOf(*now) == ColumnsOf(*query) &&
      std::ranges::equal(sources, found, is_same)) {
    used = std::move(found);
    return now;
  }
  sql::AnalyzedPtr first = sql::Renewed(query, session, &used);
  used.insert(sources.begin(), sources.end());
  return first;
}

}  // namespace minispark::connect
