// The settings of Delta tables, by the names that Delta has for them. `SET` changes them.
#pragma once

#include "common/settings.h"

namespace minispark::settings {

inline constexpr Setting kDeltaAutoMerge{
    "spark.databricks.delta.schema.autoMerge.enabled", kBool, "false",
    "Whether a write by name or a `MERGE` gives a Delta table the columns that it lacks."};
inline constexpr Setting kDeltaRetentionCheck{
    "spark.databricks.delta.retentionDurationCheck.enabled", kBool, "true",
    "Whether `VACUUM` refuses to retain less than the table's property says."};
inline constexpr Setting kDeltaUserMetadata{
    "spark.databricks.delta.commitInfo.userMetadata", kText, "",
    "A note that `DESCRIBE HISTORY` shows for each version that the session makes."};

inline constexpr std::array kAllOfDelta = {&kDeltaAutoMerge, &kDeltaRetentionCheck,
                                           &kDeltaUserMetadata};

}  // namespace minispark::settings
