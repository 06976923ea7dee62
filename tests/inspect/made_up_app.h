#pragma once

#include <google/protobuf/text_format.h>

#include "common/status.h"
#include "deploy/inspect/app_history.h"

namespace minispark::test {

// From Protocol Buffers' text format.
inline proto::Event EventOf(const std::string& text) {
  proto::Event event;
  if (!google::protobuf::TextFormat::ParseFromString(text, &event)) throw Error(text);
  return event;
}

// Builds an application's model from events whose times the test chooses.
class MadeUpApp {
 public:
  struct Work {
    int64_t millis = 0;
    int64_t input_mib = 0;
    // More of TaskMetrics and of TaskEnded, as text.
    std::string metrics;
    std::string ended;
  };

  explicit MadeUpApp(int cores) {
    Apply("app_started { name: 'made up' }");
    Apply(absl::StrFormat("executor_added { cores: %d }", cores));
  }

  void Apply(const std::string& text) {
    proto::Event event = EventOf(text);
    event.set_unix_micros(now);
    app.Apply(event);
  }

  // A job of one stage, which gets the next number. `operations` are those of its outline.
  void StartStage(int tasks, const std::string& operations = "") {
    ++stage_;
    Apply(absl::StrFormat("job_started { job: %d new_stages { stage: %d %s } }", stage_, stage_,
                          operations));
    Apply(
        absl::StrFormat("stage_started { stage: %d job: %d name: 'Map at a.cc:1' partitions: %d }",
                        stage_, stage_, tasks));
  }

  // Gives the task's id.
  int64_t Launch(int partition, int executor = 0) {
    Apply(
        absl::StrFormat("task_started { launch { task: %d stage: %d partition: %d } executor: %d }",
                        next_task_, stage_, partition, executor));
    return next_task_++;
  }

  void End(int64_t task, const Work& work) {
    now += work.millis * 1000;
    Apply(
        absl::StrFormat("task_ended { task: %d metrics { run_micros: %d input_bytes: %d %s } %s }",
                        task, work.millis * 1000, work.input_mib << 20, work.metrics, work.ended));
  }

  void EndStage() {
    Apply(absl::StrFormat("stage_ended { stage: %d complete: true }", stage_));
    Apply(absl::StrFormat("job_ended { job: %d }", stage_));
  }

  void RunStage(const std::vector<Work>& tasks, const std::string& operations = "") {
    StartStage(tasks.size(), operations);
    for (int i = 0; i < tasks.size(); ++i) End(Launch(i), tasks[i]);
    EndStage();
  }

  inspect::AppHistory app;
  int64_t now = 1'000'000;

 private:
  int stage_ = -1;
  int64_t next_task_ = 0;
};

}  // namespace minispark::test
