#include "deploy/inspect/task.h"

namespace minispark::inspect {
namespace {

using enum Field::Unit;
using Reported = proto::TaskMetrics;

template <int64_t (Reported::*Getter)() const>
int64_t Get(const Task& task) {
  return (task.metrics.*Getter)();
}

int64_t QueueMicros(const Task& task) { return task.start_time() - task.ready_time; }

int64_t ShuffleReadBytes(const Task& task) {
  return task.metrics.shuffle_local_bytes() + task.metrics.shuffle_remote_bytes();
}

int64_t CacheReadBytes(const Task& task) {
  return task.metrics.cache_memory_bytes() + task.metrics.cache_disk_bytes();
}

}  // namespace

constexpr std::array<Metric, kMetricCount> kMetrics = std::to_array<Metric>({
    {"cpu_seconds", nullptr, kMicros, Get<&Reported::cpu_micros>, "CPU time"},
    {"queue_seconds", nullptr, kMicros, QueueMicros, "Waiting for a slot"},
    {"fetch_wait_seconds", nullptr, kMicros, Get<&Reported::fetch_wait_micros>,
     "Waiting for shuffle data"},
    {"input_rows", nullptr, kPlain, Get<&Reported::input_rows>, "Input rows"},
    {"input_bytes", "INPUT", kBytes, Get<&Reported::input_bytes>, "Input"},
    {"shuffle_read_rows", nullptr, kPlain, Get<&Reported::shuffle_read_rows>, "Shuffle rows read"},
    {"shuffle_read_bytes", "SHUFFLE IN", kBytes, ShuffleReadBytes, "Shuffle read"},
    {"shuffle_remote_bytes", nullptr, kBytes, Get<&Reported::shuffle_remote_bytes>,
     "Shuffle read over the network"},
    {"shuffle_write_rows", nullptr, kPlain, Get<&Reported::shuffle_write_rows>,
     "Shuffle rows written"},
    {"shuffle_write_bytes", "SHUFFLE OUT", kBytes, Get<&Reported::shuffle_write_bytes>,
     "Shuffle written"},
    {"output_rows", nullptr, kPlain, Get<&Reported::output_rows>, "Output rows"},
    {"output_bytes", "OUTPUT", kBytes, Get<&Reported::output_bytes>, "Output"},
    {"spill_bytes", nullptr, kBytes, Get<&Reported::spill_bytes>, "Spilled to disk"},
    {"peak_memory", nullptr, kBytes, Get<&Reported::peak_memory>, "Peak memory", true},
    {"cache_memory_bytes", nullptr, kBytes, Get<&Reported::cache_memory_bytes>,
     "Cache read from memory"},
    {"cache_disk_bytes", nullptr, kBytes, Get<&Reported::cache_disk_bytes>, "Cache read from disk"},
    {"broadcast_fetches", nullptr, kPlain, Get<&Reported::broadcast_fetches>, "Broadcasts fetched"},
    {"broadcast_driver_bytes", nullptr, kBytes, Get<&Reported::broadcast_driver_bytes>,
     "Broadcast read from the driver"},
});

int64_t Task::size() const {
  const int64_t read = metrics.input_bytes() + ShuffleReadBytes(*this) + CacheReadBytes(*this);
  return read > 0 ? read : metrics.shuffle_write_bytes() + metrics.output_bytes();
}

const char* Task::locality() const {
  if (missed_cache || metrics.shuffle_remote_bytes() > 0) return "remote";
  if (metrics.shuffle_local_bytes() > 0) return "host";
  return CacheReadBytes(*this) > 0 ? "process" : "any";
}

void MetricTotals::Add(const Task& task) {
  run_micros += task.metrics.run_micros();
  for (size_t i = 0; i < kMetricCount; ++i) {
    const int64_t value = kMetrics[i].of(task);
    values[i] = kMetrics[i].is_peak ? std::max(values[i], value) : values[i] + value;
  }
}

void MetricTotals::AppendTo(Record& record) const {
  for (size_t i = 0; i < kMetricCount; ++i) {
    record.push_back({kMetrics[i].key, kMetrics[i].heading, values[i], kMetrics[i].unit});
  }
}

void Tally::Add(const Task& task) {
  succeeded += task.succeeded();
  failed += task.failed();
  totals.Add(task);
}

void Tally::AppendTo(Record& record) const {
  record.insert(record.end(), {{"succeeded", nullptr, succeeded},
                               {"failed_attempts", nullptr, failed},
                               {"task_seconds", nullptr, totals.run_micros, kMicros}});
  totals.AppendTo(record);
}

}  // namespace minispark::inspect
