#include "driver/shared_variables.h"

#include "common/error.h"
#include "driver/api/broadcast.h"
#include "driver/runtime.h"

namespace minispark::internal {

BroadcastRef SharedVariables::AddBroadcast(ByteWriter bytes) {
  const uint64_t size = bytes.size();
  return {blobs_.Add(std::move(bytes)), size};
}

void SharedVariables::DestroyBroadcast(int64_t id) {
  const std::lock_guard lock(mutex_);
  blobs_.Remove(id);
  decoded_.erase(id);
}

const SharedValue& SharedVariables::BroadcastValue(BroadcastRef ref, SharedValueDecoder decode) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const SharedValue>& value = decoded_[ref.id];
  if (value == nullptr) {
    const absl::StatusOr<rpc::Reply> bytes = blobs_.Read(ref.id, 0, ref.size);
    if (!bytes.ok()) throw Error(kDestroyedBroadcast);
    value = decode(std::string(bytes->data, bytes->size));
  }
  return *value;
}

int64_t SharedVariables::Register(Registered accumulator) {
  const std::lock_guard lock(mutex_);
  accumulators_.emplace(next_accumulator_, std::move(accumulator));
  return next_accumulator_++;
}

SharedVariables::Registered* SharedVariables::Find(int64_t accumulator) {
  if (accumulator < 0 || accumulator >= next_accumulator_) {
    throw Error("The accumulator does not belong to this Context.");
  }
  const auto found = accumulators_.find(accumulator);
  return found == accumulators_.end() ? nullptr : &found->second;
}

int64_t SharedVariables::AddAccumulator(std::unique_ptr<AccumulatorTotal> total) {
  return Register({std::move(total)});
}

int64_t SharedVariables::AddHiddenAccumulator(std::unique_ptr<AccumulatorTotal> total) {
  return Register({std::move(total), /*is_hidden=*/true});
}

std::vector<int> SharedVariables::JobsOf(int64_t accumulator) {
  const std::lock_guard lock(mutex_);
  return accumulators_.at(accumulator).jobs;
}

void SharedVariables::RemoveAccumulator(int64_t accumulator) {
  const std::lock_guard lock(mutex_);
  accumulators_.erase(accumulator);
}

size_t SharedVariables::accumulator_count() {
  const std::lock_guard lock(mutex_);
  return accumulators_.size();
}

void SharedVariables::Accumulate(int64_t accumulator, std::string_view update) {
  WithAccumulator(accumulator, [&](AccumulatorTotal& total) { total.Merge(update); });
}

void SharedVariables::WithAccumulator(int64_t accumulator,
                                      const std::function<void(AccumulatorTotal&)>& use) {
  const std::lock_guard lock(mutex_);
  if (Registered* found = Find(accumulator)) use(*found->total);
}

std::vector<proto::Event> SharedVariables::DescribeAccumulators(
    int job, const std::vector<proto::AccumulatorUpdate>& updates) {
  std::set<int64_t> ids;
  for (const proto::AccumulatorUpdate& update : updates) ids.insert(update.accumulator());
  std::vector<proto::Event> events;
  for (const int64_t id : ids) {
    const std::lock_guard lock(mutex_);
    Registered* found = Find(id);
    if (found == nullptr) continue;
    if (found->is_hidden) {
      found->jobs.push_back(job);
      continue;
    }
    auto& changed = *events.emplace_back().mutable_accumulator_changed();
    changed.set_id(id);
    changed.set_name(found->total->name);
    changed.set_where(FormatWhere(found->total->where));
    changed.set_job(job);
    changed.set_value(found->total->Describe());
  }
  return events;
}

const SharedValue& LoadBroadcast(BroadcastRef ref, SharedValueDecoder decode) {
  if (TaskContext* task = TaskContext::Current()) return PinBroadcast(*task, ref, decode);
  return Runtime::Active()->shared_variables().BroadcastValue(ref, decode);
}

void ReleaseBroadcast(BroadcastRef ref, bool destroy) {
  if (TaskContext::Current() != nullptr)
    throw PermanentError("Only the driver can release a broadcast.");
  const std::shared_ptr<Runtime> runtime = Runtime::Active();
  if (destroy) runtime->shared_variables().DestroyBroadcast(ref.id);
  runtime->Tell([id = ref.id](Coordinator& coordinator) { coordinator.ReleaseBroadcast(id); });
}

void WithAccumulatorTotal(int64_t accumulator, const std::function<void(AccumulatorTotal&)>& use) {
  if (TaskContext::Current() != nullptr) {
    throw PermanentError("Tasks may only add to an accumulator. Read its value in the driver.");
  }
  Runtime::Active()->shared_variables().WithAccumulator(accumulator, use);
}

}  // namespace minispark::internal
