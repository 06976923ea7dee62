#pragma once

#include "deploy/ui/access.h"
#include "deploy/ui/api.h"

namespace minispark::ui {

// Answers any request to the web UI's port.
HttpResponse Respond(const HttpRequest& request, const Access& access, Api& api);

}  // namespace minispark::ui
