// A view keeps the columns that it was made with, whatever its query gives later.
#pragma once

#include "driver/sql/analyzer/analyzer.h"

namespace minispark::sql {

// What a view's query gives now, as the view's `columns`. `query_columns` are the names by which
// the query first gave them. A view that was stored without those goes by places for as long as
// their number fits.
AnalyzedPtr AsViewColumns(const AnalyzedPtr& query, const std::string& view, const Schema& columns,
                          ast::Names query_columns, const Config& config);

}  // namespace minispark::sql
