// Tells whether a change of settings has changed what a cached DataFrame computes.
#pragma once

#include <string>

#include "driver/sql/plan.h"

namespace minispark {
class Config;
}

namespace minispark::connect {

// The values of the settings that become part of an analyzed plan.
std::string SettingsOfPlans(const Config& config);
// Differs for two analyses of one DataFrame if those settings have left different marks on them.
size_t MeaningOf(const sql::PlanPtr& plan);

}  // namespace minispark::connect
