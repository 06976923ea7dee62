// The model as records: the rows of the commands' tables, and the objects of all JSON.
// docs/monitoring.md lists the fields. Add to them, but never rename or remove one.
#pragma once

#include <vector>

#include "deploy/inspect/app_history.h"
#include "deploy/inspect/findings.h"
#include "deploy/inspect/record.h"

namespace minispark::inspect {

Record AppRecord(const AppHistory& app);
Record JobRecord(const AppHistory& app, int id);
// `findings` are all of the application's.
Record StageRecord(const AppHistory& app, int id, const std::vector<Finding>& findings);
Record TaskRecord(const AppHistory& app, const Task& task);
Record ExecutorRecord(const AppHistory& app, int id);
Record CacheRecord(const AppHistory& app, int id);
Record AccumulatorRecord(const AppHistory& app, int64_t id);
Record PlanRecord(const AppHistory& app, int id);
Record FindingRecord(const AppHistory& app, const Finding& finding);

// Those that were set, and then the other declared ones with their defaults.
std::vector<Record> SettingRecords(const AppHistory& app);

}  // namespace minispark::inspect
