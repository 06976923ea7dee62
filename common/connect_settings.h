// The settings of the Spark Connect server. They are fixed when it starts.
#pragma once

#include "common/settings.h"

namespace minispark::settings {

inline constexpr Setting kSessionTimeout{
    "spark.connect.session.manager.defaultSessionTimeout", kDuration, "60min",
    "How long a Connect session lives on with no request and no running query."};
inline constexpr Setting kDetachedTimeout{
    "spark.connect.execute.manager.detachedTimeout", kDuration, "5min",
    "How long a query and its results are kept for a client that has lost its connection."};
inline constexpr Setting kProgressInterval{"spark.connect.progress.reportInterval", kDuration, "2s",
                                           "How often a client hears how far its query is."};
inline constexpr Setting kResultBuffer{
    "spark.connect.execute.resultBufferSize", kBytes, "64m",
    "How far a query's results may run ahead of the client, and how much of what was sent is kept "
    "for sending again."};
inline constexpr Setting kMaxArtifactBytes{
    "spark.connect.session.maxArtifactSize", kBytes, "3g",
    "The most that a session may upload: local data and other artifacts together."};

inline constexpr std::array kAllOfConnect = {
    &kSessionTimeout, &kDetachedTimeout, &kProgressInterval, &kResultBuffer, &kMaxArtifactBytes};

}  // namespace minispark::settings
