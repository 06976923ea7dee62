// What `--master slurm` and its workers tell each other through srun's standard streams. Slurm does
// not encrypt those, so no secret may pass here.
//
// 1. Each worker prints kHello, the number of workers, and the submitting host's address as its
//    node sees it.
// 2. All read one line, the master's URL.
// 3. Each prints kJoined. One that cannot, has kFailed and its node's name printed.
// 4. All stop when their input ends, which it does however the submitting process ends.
#pragma once

namespace minispark::slurm {

// A site's task prolog may print lines, too.
inline constexpr const char* kHello = "minispark-hello";
inline constexpr const char* kJoined = "minispark-joined";
inline constexpr const char* kFailed = "minispark-failed";

inline constexpr const char* kWorkerCommand = "slurm-worker";

}  // namespace minispark::slurm
