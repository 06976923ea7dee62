// A stage's operations as a graph.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "proto/events.pb.h"

namespace minispark::inspect {

// Those that the user called, parents first. The steps without a name are left out, and the next
// one takes over their inputs.
std::vector<proto::Operation> NamedOperations(const proto::StageOutline& stage);

// The RDDs that the stage's tasks compute: all that its last operation needs, other than those that
// are `stored` and what only they need.
std::set<int> ComputedRdds(const proto::StageOutline& stage,
                           const std::function<bool(const proto::Operation&)>& stored);

}  // namespace minispark::inspect
