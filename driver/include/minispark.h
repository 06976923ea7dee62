// All that a job needs.
#pragma once

#include <absl/strings/str_format.h>

#include "common/error.h"
#include "driver/api/context.h"
#include "driver/api/run.h"
#include "executor/rdd/parse.h"
