#pragma once

namespace minispark {

// If a worker started this process as an executor, serves the driver and never returns.
void BecomeExecutorIfAsked();

}  // namespace minispark
