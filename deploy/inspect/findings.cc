#include "deploy/inspect/findings.h"

#include <absl/strings/str_format.h>

#include <map>

#include "common/units.h"
#include "deploy/inspect/distribution.h"
#include "deploy/inspect/operations.h"

namespace minispark::inspect {
namespace {

// docs/monitoring.md states these rules.
constexpr int64_t kNoticeableMicros = 1'000'000;
constexpr int64_t kNoticeableBytes = 16 * kMiB;
constexpr int64_t kNoticeableRows = 10'000'000;
constexpr int64_t kSkewFactor = 4;
constexpr int64_t kStragglerFactor = 3;
constexpr int64_t kManyTasks = 1000;
constexpr int64_t kManyTasksPerCore = 50;
constexpr int64_t kTinyTaskMicros = 2000;

// A stage with what several checks need.
struct Subject {
  const AppHistory& app;
  const Stage& stage;
  Distribution time;
  Distribution size;

  int tasks() const { return stage.outline.tasks(); }

  // `Take` and `Lookup` run only some.
  bool RunsAllPartitions() const {
    const auto& operations = stage.outline.operations();
    return operations.empty() || operations.rbegin()->partitions() == tasks();
  }

  int64_t Total(const TaskFigure& figure) const {
    int64_t total = 0;
    for (const size_t place : stage.tasks) {
      if (app.tasks[place].counts) total += figure(app.tasks[place]);
    }
    return total;
  }
};

std::optional<Finding> Skew(const Subject& subject) {
  const Distribution& size = subject.size;
  if (!subject.stage.complete || size.max <= kSkewFactor * size.median) return std::nullopt;
  const Task& task = *size.greatest;
  if (size.max - size.median < kNoticeableBytes &&
      RunMicros(task) - subject.time.median < kNoticeableMicros) {
    return std::nullopt;
  }
  return Finding{
      "skew",
      absl::StrFormat("The data is skewed: task %d had %s and took %s, while the median task had "
                      "%s and took %s.",
                      task.partition, FormatBytes(size.max), FormatMicros(RunMicros(task)),
                      FormatBytes(size.median), FormatMicros(subject.time.median)),
      subject.stage.outline.parents().empty()
          ? "Split the largest input, which cannot be done for you if it is compressed, or call "
            "Repartition after reading."
          : "A few keys have most of the rows. Use ReduceByKey or AggregateByKey rather than "
            "GroupByKey, filter out a placeholder key, or add a random suffix to the hot keys.",
      task.partition};
}

std::optional<Finding> Straggler(const Subject& subject) {
  const Stage& stage = subject.stage;
  if (2 * std::ssize(stage.succeeded_partitions) < subject.tasks()) return std::nullopt;
  const Task* slowest = subject.time.greatest;
  for (const size_t place : stage.tasks) {
    const Task& task = subject.app.tasks[place];
    if (!task.outcome && subject.app.running && stage.running_since &&
        subject.app.TimeOf(task) > subject.app.TimeOf(*slowest)) {
      slowest = &task;
    }
  }
  const int64_t time = subject.app.TimeOf(*slowest);
  const int64_t median = subject.time.median;
  // More data would explain it.
  if (time < kStragglerFactor * median || time - median < 2 * kNoticeableMicros ||
      slowest->size() > 2 * subject.size.median) {
    return std::nullopt;
  }
  const std::string text =
      absl::StrFormat("Task %d is a straggler: it %s %s on executor %d, and the median task %s.",
                      slowest->partition, slowest->outcome ? "took" : "has run for",
                      FormatMicros(time), slowest->executor, FormatMicros(median));
  if (2 * slowest->metrics.cpu_micros() > time) {
    return Finding{
        "straggler", text + " It was computing, on no more data than the others.",
        "Look for rows that are costly for your function, and spread them with Repartition.",
        slowest->partition};
  }
  return Finding{"straggler", text,
                 "See in its log what it waits for, and check that host's load. With "
                 "spark.speculation=true, such a task is also tried on another executor.",
                 slowest->partition};
}

std::optional<Finding> Spill(const Subject& subject) {
  const auto spill = [](const Task& task) {
    return task.metrics.spill_bytes() - task.cached_on_disk;
  };
  const int64_t total = subject.Total(spill);
  if (total < kNoticeableBytes) return std::nullopt;
  return Finding{
      "spill",
      absl::StrFormat("Memory ran short: %d of %s spilled %s to disk.",
                      subject.Total([&](const Task& task) { return spill(task) > 0; }),
                      Plural(subject.tasks(), "task"), FormatBytes(total)),
      Skew(subject)
          ? "Even out the skew, or raise spark.executor.memory."
          : "Use more partitions, so that each is smaller, or raise spark.executor.memory.",
      DistributionOf(subject.app, subject.stage, spill).greatest->partition};
}

std::optional<Finding> TooFewPartitions(const Subject& subject) {
  const int cores = subject.stage.slots;
  if (2 * subject.tasks() > cores || subject.stage.shared_slots || !subject.RunsAllPartitions() ||
      subject.time.median < kNoticeableMicros) {
    return std::nullopt;
  }
  return Finding{
      "too_few_partitions",
      absl::StrFormat("There are too few partitions: %s left %d of %d cores without work for %s.",
                      Plural(subject.tasks(), "task"), cores - subject.tasks(), cores,
                      FormatMicros(subject.time.max)),
      absl::StrFormat(
          "Ask for at least %d where the data is read or shuffled, or call Repartition(%d).", cores,
          cores)};
}

std::optional<Finding> TooManyPartitions(const Subject& subject) {
  const int cores = std::max(1, subject.stage.slots);
  if (!subject.stage.complete ||
      subject.tasks() < std::max(kManyTasks, kManyTasksPerCore * cores) ||
      subject.time.p75 >= kTinyTaskMicros) {
    return std::nullopt;
  }
  return Finding{
      "too_many_partitions",
      absl::StrFormat("There are too many partitions: %d tasks for %s, and most took under %s. "
                      "Starting them and their files costs more than their work.",
                      subject.tasks(), Plural(cores, "core"), FormatMicros(kTinyTaskMicros)),
      absl::StrFormat("Ask for about %d where the data is read or shuffled, or call Coalesce(%d).",
                      4 * cores, 4 * cores)};
}

std::optional<Finding> Retries(const Subject& subject) {
  const Stage& stage = subject.stage;
  if (!stage.complete || !stage.last_failure) return std::nullopt;
  const Task& task = subject.app.tasks[*stage.last_failure];
  return Finding{
      "retries",
      absl::StrFormat("It succeeded only after %s, the last at task %d: %s",
                      Plural(stage.failed_attempts, "failed attempt"), task.partition,
                      task.error.substr(0, std::min<size_t>(task.error.find('\n'), 200))),
      "Read that task's log: a cause that recurs will fail the job.", task.partition};
}

// Sees the stages in order, and remembers which of them first computed each RDD.
class Recomputation {
 public:
  std::optional<Finding> Check(const Subject& subject) {
    const proto::StageOutline& outline = subject.stage.outline;
    if (!subject.stage.complete || !subject.RunsAllPartitions()) return std::nullopt;
    const std::set<int> computed = ComputedRdds(
        outline, [](const proto::Operation& each) { return !each.storage_level().empty(); });
    // The last is the one to cache. Reading a source again is no dearer than reading a copy.
    const proto::Operation* repeated = nullptr;
    for (const proto::Operation& operation : outline.operations()) {
      const bool is_source = operation.parents().empty() && operation.shuffles().empty();
      if (operation.name().empty() || is_source || !computed.contains(operation.rdd())) continue;
      if (!first_stage_.try_emplace(operation.rdd(), outline.stage()).second) repeated = &operation;
    }
    if (repeated == nullptr) return std::nullopt;
    const int64_t time = subject.stage.totals.run_micros;
    const int64_t rows = subject.Total([](const Task& task) {
      return task.metrics.input_rows() + task.metrics.shuffle_read_rows();
    });
    if (time < kNoticeableMicros && rows < kNoticeableRows) return std::nullopt;
    return Finding{
        "recomputed",
        absl::StrFormat("It computes the RDD of %s at %s again, as stage %d did, in tasks that "
                        "took %s together.",
                        repeated->name(), repeated->where(), first_stage_.at(repeated->rdd()),
                        FormatMicros(time)),
        "Call Cache() on that RDD before its first use."};
  }

 private:
  std::map<int, int> first_stage_;
};

}  // namespace

std::vector<Finding> FindProblems(const AppHistory& app) {
  std::vector<Finding> findings;
  Recomputation recomputation;
  for (const auto& [id, stage] : app.stages) {
    if (stage.succeeded_partitions.empty()) continue;
    const Subject subject{app, stage, DistributionOf(app, stage, RunMicros),
                          DistributionOf(app, stage, &Task::size)};
    for (const std::optional<Finding>& finding :
         {Skew(subject), Straggler(subject), Spill(subject), TooFewPartitions(subject),
          TooManyPartitions(subject), recomputation.Check(subject), Retries(subject)}) {
      if (finding) findings.emplace_back(*finding).stage = id;
    }
  }
  return findings;
}

std::vector<Finding> FoldRepeats(const AppHistory& app, const std::vector<Finding>& findings) {
  std::vector<Finding> folded;
  std::map<std::pair<std::string, std::string>, size_t> places;
  for (const Finding& finding : findings) {
    const auto [place, added] = places.try_emplace(
        {finding.kind, app.stages.at(finding.stage).outline.name()}, folded.size());
    if (added) {
      folded.push_back(finding);
    } else {
      folded[place->second].also_in.push_back(finding.stage);
    }
  }
  return folded;
}

}  // namespace minispark::inspect
