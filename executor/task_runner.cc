#include "executor/task_runner.h"

#include <cxxabi.h>

#include <chrono>

#include "common/error.h"
#include "common/logging.h"
#include "executor/cpu_meter.h"
#include "executor/crash_report.h"
#include "executor/print_capture.h"

namespace minispark {
namespace {

constexpr size_t kMaxErrorBytes = 16 << 10;

std::string CurrentExceptionType() {
  const char* mangled = abi::__cxa_current_exception_type()->name();
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return name != nullptr ? name.get() : mangled;
}

void RecordCurrentException(proto::TaskReport& report) {
  std::string message;
  try {
    throw;
  } catch (const PermanentError& error) {
    report.set_permanent(true);
    message = error.what();
  } catch (const Error& error) {
    message = error.what();
  } catch (const std::bad_alloc&) {
    message = "Out of memory. Raise spark.executor.memory, or use more partitions.";
  } catch (const std::exception& error) {
    message = CurrentExceptionType() + ": " + error.what();
  } catch (const std::string& text) {
    message = text;
  } catch (const char* text) {
    message = text;
  } catch (...) {
    message = "The task threw a value of type " + CurrentExceptionType();
  }
  if (message.size() > kMaxErrorBytes) message.replace(kMaxErrorBytes, std::string::npos, " [cut]");
  report.set_outcome(proto::TaskReport::FAILED);
  report.set_error(message);
}

void RecordSuccess(const TaskContext& task, proto::TaskReport& report) {
  report.set_result_size(task.result.size());
  if (!task.map_output.empty()) report.mutable_map_output()->set_digest(task.map_output_digest);
  for (const BlockEntry& block : task.map_output) {
    proto::MapOutput& output = *report.mutable_map_output();
    output.add_reducers(block.reducer);
    output.add_offsets(block.extent.offset);
    output.add_lengths(block.extent.length);
    output.add_bytes(block.bytes);
  }
  for (const auto& cell : task.accumulator_cells) {
    proto::AccumulatorUpdate& update = *report.add_accumulator_updates();
    update.set_accumulator(cell->accumulator);
    update.set_node(cell->scope.node);
    update.set_partition(cell->scope.partition);
    update.set_additions(cell->additions);
    update.set_value(cell->Serialize());
  }
}

void RecordMetrics(const TaskContext& task, proto::TaskMetrics& out) {
  const TaskMetrics& metrics = task.metrics;
  out.set_input_rows(metrics.input_rows);
  out.set_input_bytes(metrics.input_bytes);
  out.set_output_rows(metrics.output_rows);
  out.set_output_bytes(metrics.output_bytes);
  out.set_shuffle_local_bytes(metrics.shuffle_local_bytes);
  out.set_shuffle_remote_bytes(metrics.shuffle_remote_bytes);
  out.set_shuffle_write_bytes(metrics.shuffle_write_bytes);
  out.set_spill_bytes(metrics.spill_bytes);
  out.set_broadcast_fetches(metrics.broadcast_fetches);
  out.set_broadcast_driver_bytes(metrics.broadcast_driver_bytes);
  out.set_cache_memory_bytes(metrics.cache_memory_bytes);
  out.set_cache_disk_bytes(metrics.cache_disk_bytes);
  out.set_fetch_wait_micros(metrics.fetch_wait_micros);
  out.set_shuffle_read_rows(metrics.shuffle_read_rows);
  out.set_shuffle_write_rows(metrics.shuffle_write_rows);
  out.set_peak_memory(task.memory.peak);
}

}  // namespace

const internal::TaskKernel& StageProgram::Root() {
  const std::lock_guard lock(mutex_);
  while (kernels_.size() < plan_.nodes_size()) {
    const proto::PlanNode& node = plan_.nodes(kernels_.size());
    internal::KernelArgs args{.node = node.id(),
                              .payload = ByteReader(node.payload()),
                              .shuffles = {node.shuffles().begin(), node.shuffles().end()}};
    for (const int parent : node.parents()) args.parents.push_back(kernels_.at(parent).get());
    kernels_.push_back(internal::MakeKernel(node.kernel(), args));
  }
  return static_cast<const internal::TaskKernel&>(*kernels_.at(kernels_.size() - 1));
}

proto::TaskReport RunTask(StageProgram& program, TaskContext& task,
                          std::chrono::steady_clock::time_point queued) {
  const auto start = std::chrono::steady_clock::now();
  const TaskTag tag{task.info.stage, task.info.partition, task.info.attempt};
  SetLogTag(&tag);
  proto::TaskReport report;
  try {
    const PrintCapture capture;
    const CrashScope crash_scope(tag);
    program.Root().Run(task, task.info.partition);
  } catch (...) {
    RecordCurrentException(report);
  }
  SetLogTag(nullptr);

  if (const auto& failure = task.fetch_failure()) {
    report.set_outcome(proto::TaskReport::FETCH_FAILED);
    report.set_error(failure->message);
    report.set_missing_stage(failure->stage);
    if (failure->map_task) report.set_missing_task(*failure->map_task);
  } else if (task.killed()) {
    report.Clear();
    report.set_outcome(proto::TaskReport::KILLED);
  } else if (report.outcome() == proto::TaskReport::SUCCEEDED) {
    RecordSuccess(task, report);
  }
  report.set_task(task.info.id);
  for (const CacheUpdate& update : task.cache_updates) {
    proto::CacheUpdate& reported = *report.add_cache_updates();
    reported.set_cache(update.block.cache);
    reported.set_partition(update.block.partition);
    reported.set_held(update.held);
    reported.set_memory_bytes(update.memory_bytes);
    reported.set_disk_bytes(update.disk_bytes);
  }
  proto::TaskMetrics& metrics = *report.mutable_metrics();
  RecordMetrics(task, metrics);
  metrics.set_queue_micros((start - queued) / std::chrono::microseconds(1));
  metrics.set_run_micros((std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1));
  metrics.set_cpu_micros(CpuMicrosOfLastTask(metrics.run_micros()));
  return report;
}

}  // namespace minispark
