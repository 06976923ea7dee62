#include "deploy/inspect/trace.h"

#include <absl/strings/str_cat.h>

#include "deploy/inspect/timeline.h"

namespace minispark::inspect {
namespace {

// Viewers take process and thread 0 for the kernel's, and want thread ids to differ everywhere.
constexpr int kDriverPid = 1;
constexpr int kFirstExecutorPid = 2;
constexpr int kFirstTid = 1'000'000;

class TraceWriter {
 public:
  void NameProcess(int pid, const std::string& name) { Name("process_name", pid, pid, name); }

  int AddThread(int pid, const std::string& name) {
    Name("thread_name", pid, next_tid_, name);
    return next_tid_++;
  }

  void AddSlice(int pid, int tid, const char* category, const std::string& name, int64_t start,
                int64_t end, Record args) {
    Add({{"ph", nullptr, "X"},
         {"pid", nullptr, pid},
         {"tid", nullptr, tid},
         {"cat", nullptr, category},
         {"name", nullptr, name},
         {"ts", nullptr, start},
         {"dur", nullptr, end - start},
         {"args", nullptr, Field::Object{std::move(args)}}});
  }

  std::string Finish() && { return std::move(text_) + "\n]}\n"; }

 private:
  void Name(const char* what, int pid, int tid, const std::string& name) {
    Add({{"ph", nullptr, "M"},
         {"pid", nullptr, pid},
         {"tid", nullptr, tid},
         {"name", nullptr, what},
         {"args", nullptr, Field::Object{{{"name", nullptr, name}}}}});
  }

  void Add(const Record& event) {
    absl::StrAppend(&text_, std::exchange(separator_, ",\n"), JsonText(event));
  }

  std::string text_ = R"({"displayTimeUnit":"ms","traceEvents":[)";
  const char* separator_ = "\n";
  int next_tid_ = kFirstTid;
};

// Slices of one thread must not overlap, so what runs at once goes on several of the driver's.
class DriverTrack {
 public:
  DriverTrack(TraceWriter& writer, const AppHistory& app, const char* category)
      : writer_(writer), app_(app), category_(category) {}

  void Add(int id, const std::string& name, int64_t start, int64_t end, const std::string& state) {
    auto thread =
        std::ranges::find_if(threads_, [&](const Thread& each) { return each.end <= start; });
    if (thread == threads_.end()) {
      thread =
          threads_.insert(thread, {writer_.AddThread(kDriverPid, absl::StrCat(category_, "s"))});
    }
    thread->end = end;
    writer_.AddSlice(kDriverPid, thread->tid, category_,
                     absl::StrCat(category_, " ", id, ": ", name), start - app_.start_time,
                     end - app_.start_time, {{"state", nullptr, state}});
  }

 private:
  struct Thread {
    int tid = 0;
    int64_t end = 0;
  };

  TraceWriter& writer_;
  const AppHistory& app_;
  const char* const category_;
  std::vector<Thread> threads_;
};

Record ArgsOf(const AppHistory& app, const Task& task) {
  Record args = {{"task", nullptr, task.partition},
                 {"attempt", nullptr, task.attempt},
                 {"state", nullptr, app.StateOf(task)}};
  for (const Metric& metric : kMetrics) {
    if (metric.of(task) != 0) args.push_back({metric.key, nullptr, metric.of(task), metric.unit});
  }
  if (!task.error.empty()) args.push_back({"error", nullptr, task.error});
  return args;
}

}  // namespace

std::string TraceOf(const AppHistory& app) {
  TraceWriter writer;
  writer.NameProcess(kDriverPid, "Driver of " + app.started.name());
  DriverTrack jobs(writer, app, "Job");
  for (const auto& [id, job] : app.jobs) {
    jobs.Add(id, job.name, job.start_time, job.end_time.value_or(app.Horizon()), app.StateOf(job));
  }
  DriverTrack stages(writer, app, "Stage");
  for (const auto& [id, stage] : app.stages) {
    if (!stage.start_time) continue;
    stages.Add(id, stage.outline.name(), *stage.start_time, *stage.start_time + app.TimeOf(stage),
               app.StateOf(stage));
  }
  for (const Lane& lane : LanesOf(app, app.SortedTasks(std::nullopt))) {
    const int pid = kFirstExecutorPid + lane.executor;
    if (lane.slot == 0) writer.NameProcess(pid, absl::StrCat("Executor ", lane.executor));
    const int tid = writer.AddThread(pid, absl::StrCat("Core ", lane.slot));
    for (const auto& [start, end, task] : lane.spans) {
      writer.AddSlice(
          pid, tid, "Task",
          absl::StrCat("Stage ", task->stage, ": ", app.stages.at(task->stage).outline.name()),
          start, end, ArgsOf(app, *task));
    }
  }
  return std::move(writer).Finish();
}

}  // namespace minispark::inspect
