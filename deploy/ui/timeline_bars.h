// The bars that the UI's timeline draws.
#pragma once

#include "deploy/inspect/app_history.h"
#include "deploy/inspect/record.h"
#include "deploy/ui/query.h"

namespace minispark::ui {

// Takes "stage" or "job", the window "from" and "to" in microseconds, and its "width" in bars.
inspect::Record Timeline(const inspect::AppHistory& app, const Query& query);

}  // namespace minispark::ui
