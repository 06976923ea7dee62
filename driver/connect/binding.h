// Spark Connect looks up a DataFrame's names again for each action, and classic PySpark only when
// the DataFrame is made. A binding gives a DataFrame of a Python program the classic meaning.
#pragma once

#include "driver/sql/api/session_state.h"

namespace minispark::connect {

struct Binding {
  // The query as it was first analyzed, if its names now mean something else: a view, a variable
  // or a function was replaced, dropped or hidden, or a table has other columns. Else it is
  // analyzed anew, to see new caches.
  sql::AnalyzedPtr Analyze(const sql::ast::RelationPtr& tree, sql::SessionState& session,
                           sql::Revisions& used) const;

  sql::AnalyzedPtr query;
  sql::Revisions sources;
};

}  // namespace minispark::connect
