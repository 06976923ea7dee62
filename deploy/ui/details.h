// The records behind the UI's pictures, and its search of the logs.
#pragma once

#include "deploy/inspect/app_history.h"
#include "deploy/inspect/record.h"
#include "deploy/ui/query.h"

namespace minispark::ui {

// The job, with a `graph` of its stages and their operations.
inspect::Record JobDetails(const inspect::AppHistory& app, int id);

// The stage, with how each metric is spread, histograms, and each executor's share.
inspect::Record StageDetails(const inspect::AppHistory& app, int id);

// The query, with the `steps` of its plan. The inputs of each are places before its own.
inspect::Record PlanDetails(const inspect::AppHistory& app, int id);

// Takes "stage" or "job", the window "from" and "to" in microseconds, and its "width" in bars.
inspect::Record Timeline(const inspect::AppHistory& app, const Query& query);

// Takes "stage", "task", "executor", the text "q", "level", "limit" and "offset". Without an
// offset, it gives the last lines.
inspect::Record SearchLogs(AppId app, const Query& query);

}  // namespace minispark::ui
