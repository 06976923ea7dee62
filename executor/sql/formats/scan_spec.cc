#include "executor/sql/formats/scan_spec.h"

#include <set>

#include "common/columnar/sql_error.h"

namespace minispark::sql {

std::vector<int> ScanSpec::StoredColumnsUsed() const {
  std::set<int> used(columns.begin(), columns.end());
  for (const ExprPtr& filter : filters) {
    for (const int column : ColumnsOf(*filter)) used.insert(column);
  }
  for (const KeyFilterSpec& filter : key_filters) used.insert(filter.column);
  return {used.begin(), used.lower_bound(static_cast<int>(stored.size()))};
}

void ThrowUnreadable(const std::string& path, const std::string& cause,
                     const std::string& subcondition) {
  throw SqlError("FAILED_READ_FILE." + subcondition, "Cannot read " + path + ". " + cause);
}

}  // namespace minispark::sql
