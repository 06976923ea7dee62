// The lines of an application's logs that a page shows.
#pragma once

#include "common/ids.h"
#include "deploy/inspect/record.h"
#include "deploy/ui/query.h"

namespace minispark::ui {

// Takes "stage", "task", "executor", the text "q", "level", "limit" and "offset". Without an
// offset, it gives the last lines.
inspect::Record SearchLogs(AppId app, const Query& query);

}  // namespace minispark::ui
