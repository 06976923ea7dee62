// What the tasks of one stage on one executor build once from a whole shuffle: a join's table, or a
// key filter. It is dropped when a task of another stage starts.
#pragma once

#include <functional>
#include <memory>

#include "executor/shuffle/shuffle_reader.h"

namespace minispark::sql {

// `build` gets a reader that gives all frames of `shuffle`. `purpose` tells apart what is built
// from the same shuffle. Output that was made again is never taken for the old.
std::shared_ptr<const void> ShareInStage(
    TaskContext& task, int shuffle, int purpose,
    const std::function<std::shared_ptr<const void>(ShuffleReader&)>& build);

void DropSharedOfOtherStages(const TaskContext& task);
void DropSharedOfShuffle(int shuffle);

}  // namespace minispark::sql
