// The records behind the pages of one job, stage or query.
#pragma once

#include "deploy/inspect/app_history.h"
#include "deploy/inspect/record.h"

namespace minispark::ui {

// The job, with a `graph` of its stages and their operations.
inspect::Record JobDetails(const inspect::AppHistory& app, int id);

// The stage, with how each metric is spread, histograms, and each executor's share.
inspect::Record StageDetails(const inspect::AppHistory& app, int id);

// The query, with the `steps` of its plan. The inputs of each are places before its own.
inspect::Record PlanDetails(const inspect::AppHistory& app, int id);

}  // namespace minispark::ui
