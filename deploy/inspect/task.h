// One attempt at a task, and what is measured of it.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "deploy/inspect/record.h"
#include "proto/execution.pb.h"

namespace minispark::inspect {

// Times are in microseconds since 1970, by the driver's clock.
struct Task {
  bool succeeded() const { return outcome == proto::TaskReport::SUCCEEDED; }
  // Being killed is not a failure.
  bool failed() const { return outcome && !succeeded() && outcome != proto::TaskReport::KILLED; }
  // When its code began to run, as far as is known.
  int64_t start_time() const { return launch_time + metrics.queue_micros(); }
  // The bytes that it read or, if it read none, wrote.
  int64_t size() const;
  // Where its input was: "process", "host", "remote", or "any" if no place was better than another.
  const char* locality() const;

  int64_t id = 0;
  int stage = 0;
  int partition = 0;
  int attempt = 0;
  int executor = 0;
  // From when on it waited for a slot.
  int64_t ready_time = 0;
  // When it was sent to its executor.
  int64_t launch_time = 0;
  int64_t end_time = 0;
  // Nothing until it has ended.
  std::optional<proto::TaskReport::Outcome> outcome;
  // Whether its executor reported metrics.
  bool measured = false;
  // It is the first success at its partition, which a stage's figures go by.
  bool counts = false;
  // It computed a persisted partition that another executor held.
  bool missed_cache = false;
  // The part of its spill that is persisted partitions.
  int64_t cached_on_disk = 0;
  proto::TaskMetrics metrics;
  std::string error;
};

struct Metric {
  const char* key;
  // In the tables of `minispark stages` and `tasks`. Null if only JSON has it.
  const char* heading;
  Field::Unit unit;
  int64_t (*of)(const Task& task);
  const char* help;
  // Of several tasks, it is the greatest rather than the sum.
  bool is_peak = false;
};

inline constexpr size_t kMetricCount = 18;
extern const std::array<Metric, kMetricCount> kMetrics;

// The metrics of several tasks.
struct MetricTotals {
  void Add(const Task& task);
  void AppendTo(Record& record) const;

  int64_t run_micros = 0;
  // In the order of `kMetrics`.
  std::array<int64_t, kMetricCount> values = {};
};

// The attempts that one executor has ended.
struct Tally {
  void Add(const Task& task);
  void AppendTo(Record& record) const;

  int64_t succeeded = 0;
  int64_t failed = 0;
  MetricTotals totals;
};

}  // namespace minispark::inspect
