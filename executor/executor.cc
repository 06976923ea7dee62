#include "executor/executor.h"

#include <csignal>

#include "common/state_dir.h"
#include "common/status.h"
#include "executor/shuffle/output_copy.h"

namespace minispark {
namespace {

// A pipeline takes a few frames for each lineage step. Only the pages that it touches cost memory.
constexpr size_t kStackBytes = 256 << 20;
// How long a queued task may wait behind running ones, and a finished one for its report.
constexpr absl::Duration kQueuePatience = absl::Milliseconds(10);
constexpr size_t kLargeResultBytes = 256 << 10;

}  // namespace

Executor::Executor(Environment& env, rpc::EventLoop& loop, ReportHandler on_report)
    : env_(env), loop_(loop), on_report_(std::move(on_report)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const auto run_slot = [](void* self) -> void* {
    static_cast<Executor*>(self)->RunSlot();
    return nullptr;
  };
  int error = 0;
  while (error == 0 && slots_.size() < env.slots) {
    pthread_t thread = {};
    error = pthread_create(&thread, &attributes, run_slot, this);
    if (error == 0) slots_.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  janitor_ = std::thread([this] { RunJanitor(); });
  if (error != 0 && Stop(absl::Seconds(1))) {
    ThrowIfError(ErrnoError("start", absl::StrFormat("%d task threads", env.slots), error));
  }
}

void Executor::Handle(proto::ExecutorCommand& command) {
  for (proto::StagePlan& plan : *command.mutable_plans()) {
    const int stage = plan.stage();
    programs_[stage] = std::make_shared<StageProgram>(std::move(plan));
  }
  const auto now = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (const proto::TaskLaunch& launch : command.launches()) {
    queue_.push_back({{.stage = launch.stage(),
                       .partition = launch.partition(),
                       .attempt = launch.attempt(),
                       .executor = env_.executor,
                       .id = launch.task()},
                      programs_.at(launch.stage()),
                      now});
  }
  for (const int64_t task : command.kills()) Kill(task);
  QueueChores(command);
  const bool backlog = queue_.size() + running_.size() > env_.slots;
  lock.unlock();
  for (int i = 0; i < std::min(command.launches_size(), env_.slots); ++i) task_ready_.notify_one();
  if (backlog && !watching_) WatchQueue();
  for (const int stage : command.released_plans()) programs_.erase(stage);
}

void Executor::QueueChores(const proto::ExecutorCommand& command) {
  const auto add_chore = [this](std::function<void()> chore) {
    chores_.push_back(std::move(chore));
    chore_ready_.notify_one();
  };
  for (const proto::OutputCopy& copy : command.copies()) {
    add_chore([this, copy] {
      const bool succeeded = CopyMapOutput(env_, copy);
      const std::lock_guard lock(mutex_);
      proto::OutputCopied& copied = *parcels_.back().reports.add_copies();
      copied.set_task(copy.task());
      copied.set_succeeded(succeeded);
      if (!std::exchange(send_posted_, true)) loop_.Post([this] { SendReports(); });
    });
  }
  for (const int stage : command.released_shuffles()) {
    add_chore([dir = ShuffleDir(env_.scratch_dir, stage)] { RemoveTree(dir); });
  }
  for (const int cache : command.released_caches())
    add_chore([blocks = env_.cache.Drop(cache, true)] {});
  for (const int cache : command.stale_caches())
    add_chore([blocks = env_.cache.Drop(cache, false)] {});
  for (const int64_t id : command.released_broadcasts()) {
    add_chore([value = env_.broadcasts.Drop(id), dir = BroadcastDir(env_.scratch_dir, id)] {
      RemoveTree(dir);
    });
  }
}

void Executor::Kill(int64_t task) {
  if (const auto running = running_.find(task); running != running_.end()) running->second->Kill();
  const auto queued =
      std::ranges::find(queue_, task, [](const auto& each) { return each.info.id; });
  if (queued == queue_.end()) return;
  ReportUnstarted(*queued, proto::TaskReport::KILLED);
  queue_.erase(queued);
}

void Executor::ReportUnstarted(const QueuedTask& task, proto::TaskReport::Outcome outcome) {
  proto::TaskReport& report = *parcels_.back().reports.add_tasks();
  report.set_task(task.info.id);
  report.set_outcome(outcome);
  if (!std::exchange(send_posted_, true)) loop_.Post([this] { SendReports(); });
}

// Tasks are queued ahead in the belief that those before them are short. If none has started for a
// while, they go back to the driver, which may have an idle slot elsewhere.
void Executor::WatchQueue() {
  watching_ = true;
  const std::lock_guard lock(mutex_);
  loop_.After(kQueuePatience, [this, started_before = tasks_started_] {
    {
      const std::lock_guard lock(mutex_);
      if (tasks_started_ == started_before && running_.size() == env_.slots) {
        for (const QueuedTask& task : queue_) ReportUnstarted(task, proto::TaskReport::RETURNED);
        queue_.clear();
      }
      watching_ = !queue_.empty();
    }
    if (watching_) WatchQueue();
    SendReports();
  });
}

// A large result travels alone, so it is not copied.
void Executor::AddReport(proto::TaskReport report, ByteWriter& result) {
  result.Truncate(report.result_size());
  const bool is_large = result.size() > kLargeResultBytes;
  Parcel& parcel = is_large ? parcels_.emplace_back() : parcels_.back();
  if (parcel.results.empty()) std::swap(parcel.results, result);
  parcel.results.Append(result.view());
  *parcel.reports.add_tasks() = std::move(report);
  if (is_large) parcels_.emplace_back();
}

void Executor::SendReports() {
  std::vector<Parcel> parcels(1);
  {
    const std::lock_guard lock(mutex_);
    parcels.swap(parcels_);
    send_posted_ = false;
  }
  for (Parcel& parcel : parcels) {
    if (parcel.reports.tasks_size() + parcel.reports.copies_size() == 0) continue;
    const auto results = std::make_shared<const ByteWriter>(std::move(parcel.results));
    on_report_(parcel.reports, {results->view(), results});
  }
}

void Executor::RunSlot() {
  // A command of `Pipe` may stop reading. The write is then to fail, not to end the process.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::unique_lock lock(mutex_);
  while (true) {
    task_ready_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    const QueuedTask next = std::move(queue_.front());
    queue_.pop_front();
    ++tasks_started_;
    TaskContext task(env_, next.info);
    running_[next.info.id] = &task;

    lock.unlock();
    proto::TaskReport report = RunTask(*next.program, task, next.since);
    lock.lock();

    running_.erase(next.info.id);
    task_ended_.notify_all();
    AddReport(std::move(report), task.result);
    // Behind a backlog, reports go out in batches: once half of it is done, or on the watch's tick.
    const size_t backlog = queue_.size() - std::min(queue_.size(), env_.slots - running_.size());
    const bool is_due = parcels_.size() > 1 || parcels_[0].reports.tasks_size() >= backlog;
    if (is_due && !std::exchange(send_posted_, true)) {
      lock.unlock();
      loop_.Post([this] { SendReports(); });
      lock.lock();
    }
  }
}

void Executor::RunJanitor() {
  std::unique_lock lock(mutex_);
  while (true) {
    chore_ready_.wait(lock, [this] { return stopping_ || !chores_.empty(); });
    if (stopping_) return;
    std::function<void()> chore = std::move(chores_.front());
    chores_.pop_front();
    lock.unlock();
    std::exchange(chore, nullptr)();
    lock.lock();
  }
}

bool Executor::Stop(absl::Duration patience) {
  {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (const auto& [id, task] : running_) task->Kill();
    task_ready_.notify_all();
    chore_ready_.notify_all();
    if (!task_ended_.wait_for(lock, absl::ToChronoMilliseconds(patience),
                              [this] { return running_.empty(); })) {
      for (const pthread_t thread : slots_) pthread_detach(thread);
      janitor_.detach();
      return false;
    }
  }
  for (const pthread_t thread : slots_) pthread_join(thread, nullptr);
  janitor_.join();
  return true;
}

}  // namespace minispark
