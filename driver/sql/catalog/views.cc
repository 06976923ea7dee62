#include "driver/sql/catalog/views.h"

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/analyzer/scope.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

// For each of the view's columns, its place in the query.
std::vector<size_t> PlacesIn(const Attributes& output, const std::string& view,
                             const ast::Names& names, bool is_case_sensitive) {
  std::vector<size_t> places;
  for (const std::string& name : names) {
    const auto is_it = [&](const std::string& other) {
      return is_case_sensitive ? name == other : SameLetters(name, other);
    };
    std::vector<size_t> found;
    for (size_t place = 0; place < output.size(); ++place) {
      if (is_it(output[place].name)) found.push_back(place);
    }
    // The name that an expression gets by itself may depend on settings, or on the version.
    const bool is_made_up = name.find('(') != std::string::npos;
    if (std::ssize(found) == std::ranges::count_if(names, is_it)) {
      places.push_back(found[std::count_if(names.data(), &name, is_it)]);
    } else if (is_made_up && output.size() == names.size()) {
      places.push_back(places.size());
    } else {
      throw SqlError("INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
                     "The query of the view `" + view + "` now has " +
                         std::to_string(found.size()) + " columns named " + QuotedName({name}) +
                         ". Create the view again.");
    }
  }
  return places;
}

ExprPtr AsColumn(const Attribute& given, const std::string& view, const Field& column,
                 const Config& config) try {
  return ResolveCast(given.AsExpr(), column.type, config, CastMode::kStore);
} catch (const SqlError&) {
  throw SqlError("CANNOT_UP_CAST_DATATYPE",
                 "The column `" + column.name + "` of the view `" + view + "` is " +
                     column.type.ToString() + ", but its query now gives " + given.type.ToString() +
                     ". Create the view again.");
}

}  // namespace

AnalyzedPtr AsViewColumns(const AnalyzedPtr& query, const std::string& view, const Schema& columns,
                          ast::Names query_columns, const Config& config) {
  const Attributes& given = query->plan->output;
  for (size_t place = query_columns.size(); place < columns.size(); ++place) {
    query_columns.push_back(given.size() == columns.size() ? given[place].name
                                                           : columns[place].name);
  }
  Exprs exprs;
  for (const size_t place :
       PlacesIn(given, view, query_columns, config.Flag(settings::kCaseSensitive))) {
    exprs.push_back(AsColumn(given[place], view, columns[exprs.size()], config));
  }
  Attributes output = OutputFor(exprs, query->plan);
  for (size_t place = 0; place < output.size(); ++place) {
    const Attribute* same = FindAttribute(given, output[place].id);
    output[place].name = columns[place].name;
    output[place].metadata =
        columns[place].metadata.empty() && same ? same->metadata : columns[place].metadata;
  }
  const auto is_same = [](const Attribute& a, const Attribute& b) {
    return a.id == b.id && a.name == b.name && a.metadata == b.metadata;
  };
  if (std::ranges::equal(output, given, is_same)) return query;
  const auto scope = std::make_shared<Scope>(
      Scope::Of(MakePlan(node::Project{std::move(exprs)}, {query->plan}, std::move(output))));
  scope->hint = query->scope->hint;
  scope->lineage = query->scope->lineage;
  scope->depth = query->scope->depth + 1;
  return std::make_shared<Analyzed>(Analyzed{scope->plan, scope});
}

}  // namespace minispark::sql
