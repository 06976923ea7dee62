#pragma once

#include "common/file.h"
#include "executor/python/workers.h"
#include "executor/task_context.h"

namespace minispark::python {

// What a task's error holds when the user's Python code raised it.
inline constexpr const char* kRaisedMark = "Python code raised an exception";

// A user's function, as the driver ships it.
struct Function {
  WorkerKind worker;
  // For errors: "the UDF clean".
  std::string label;
  // A JSON object, for the worker's module.
  std::string description;
  // Pickled.
  std::string code;
  // Takes the pickled updates of all Python accumulators. Negative if there is none.
  int64_t accumulator = -1;
};

// One run of a function in a worker. The two take turns: the worker asks for each frame of input,
// and is served while the task waits for it. Errors are thrown.
class Run {
 public:
  // `emit` gets each frame of output. `input_types` is JSON, or empty.
  Run(TaskContext& task, const Function& function, int partition, const ComputeScope& scope,
      std::function<void(std::string)> emit, const std::string& input_types = "");
  // A worker that has not finished is killed.
  ~Run();

  // Serves the worker until it asks for input. False if it wants none of this one any more.
  bool Wants(int input);
  // After `Wants`: a frame, or the end of that input.
  void Give(std::string_view frame);
  void EndInput();

 private:
  void Serve(Message message);
  void Reply(Kind kind, std::string_view bytes = {});
  void Accumulate(const std::string& update);
  [[noreturn]] void FailCrashed();

  TaskContext& task_;
  const std::string label_;
  const int64_t accumulator_;
  const ComputeScope scope_;
  const std::function<void(std::string)> emit_;
  std::unique_ptr<Worker> worker_;
  std::optional<int> wanted_;
  bool finished_ = false;
  File spill_file_;
  std::vector<Extent> spilled_;
  std::vector<uint64_t> checksums_;
};

}  // namespace minispark::python
