#pragma once

#include "driver/sql/delta/transaction.h"

namespace minispark::sql::delta {

// Whether two runs of the query may give other rows.
bool MayDiffer(const PlanPtr& query, const Config& config);

// Makes every use of a query see the same rows. The files that this takes go with it.
class SteadyRows {
 public:
  explicit SteadyRows(Transaction& transaction) : transaction_(transaction) {}
  SteadyRows(const SteadyRows&) = delete;
  SteadyRows& operator=(const SteadyRows&) = delete;
  ~SteadyRows();

  // The query itself, unless it may differ.
  AnalyzedPtr Of(const AnalyzedPtr& query);

 private:
  Transaction& transaction_;
  FileSystem& file_system_ = transaction_.log().file_system();
  std::vector<std::string> folders_;
};

}  // namespace minispark::sql::delta
