#pragma once

#include <map>
#include <string>
#include <vector>

#include "deploy/inspect/app_history.h"
#include "deploy/inspect/record.h"

namespace minispark::inspect {

// Gathers a page in Prometheus's text format. docs/monitoring.md lists the metrics.
class PrometheusPage {
 public:
  // Of all applications.
  void AddAppStates(const std::vector<std::string>& states);
  void AddApp(const AppHistory& app);
  // What `minispark cluster status --json` prints, or null if the master does not answer.
  void AddCluster(const Record* status);

  std::string Text() const;

 private:
  using Labels = std::vector<std::pair<const char*, std::string>>;

  // It is a counter if `name` ends in "_total", and else a gauge.
  void Add(const std::string& name, const std::string& help, const Labels& labels, int64_t value,
           Field::Unit unit = Field::Unit::kPlain);
  void AddExecutor(const AppHistory& app, int id);

  // The lines of each metric, which must stand together.
  std::map<std::string, std::string> families_;
};

}  // namespace minispark::inspect
