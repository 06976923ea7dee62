#pragma once

#include <optional>

#include "driver/lineage.h"
#include "driver/sql/plan.h"
#include "driver/sql/planner/step.h"
#include "executor/sql/operators/exchange.h"

namespace minispark {
class Config;
struct Setting;
}  // namespace minispark

namespace minispark::sql {

// Operators of a stage that has not ended yet.
struct Stream {
  int partitions() const { return node->partitions; }
  // Throws if it has no such column.
  std::vector<int> PlacesOf(const std::vector<ColumnId>& ids) const;

  internal::NodePtr node;
  Attributes columns;
  StepPtr step;
  // If there are any, rows that agree in these are in one partition.
  std::vector<ColumnId> grouped_by;
  // What the stage's broadcast tables take in each executor.
  int64_t table_bytes = 0;
};

// A stream that ends in an exchange.
struct Stage {
  int maps() const { return writer->partitions; }

  internal::NodePtr writer;
  Attributes columns;
  std::vector<ColumnId> keys;
  int partitions = 1;
  StepPtr input;
  // Both are known once it has run.
  std::optional<ExchangeSummary> summary;
  std::vector<uint64_t> reducer_bytes;
};

// Turns one query's operators into lineage, and runs its stages. Errors are thrown.
class Stages {
 public:
  // With `dry`, it runs nothing.
  Stages(std::shared_ptr<internal::Runtime> runtime, const Config& config, internal::Where where,
         bool dry);
  ~Stages();

  const std::shared_ptr<internal::Runtime>& runtime() const { return runtime_; }
  const Config& config() const { return config_; }
  internal::Where where() const { return where_; }
  int cores() const;
  bool is_dry() const { return dry_; }
  // Whether stages run as soon as they are planned.
  bool adapts() const;
  bool Adapts(const Setting& feature) const;

  OperatorTag NewTag();
  StepCosts Costs() const;
  // Those in which an operator has run. Not for a dry run.
  std::vector<int> Jobs() const;

  // What a new operator is made of. Its partitions are those of its first input, unless it has
  // none.
  struct Parts {
    // A literal.
    const char* name = "";
    std::string detail;
    std::vector<Stream> inputs;
    Attributes columns;
    std::vector<const Stage*> shuffles;
    int partitions = 1;
  };
  template <class Kernel, class... Payload>
  Stream Add(Parts parts, const Payload&... payload) {
    return AddKernel(std::move(parts), internal::kKernelId<Kernel>,
                     internal::Serialize(payload...));
  }

  // For a shuffle of about that many bytes.
  int PartitionsFor(double bytes) const;
  // Runs it too, if the query adapts. With one partition, `keys` are only summarized.
  Stage End(const Stream& stream, std::vector<ColumnId> keys, int partitions,
            bool by_number = false);
  void Run(Stage& stage);

  Stream Read(const Stage& stage, const std::vector<ShuffleRange>& ranges,
              const std::string& note = "");
  // Whole reducers, coalesced to at most about `most_bytes`.
  Stream ReadByKeys(const Stage& stage, uint64_t most_bytes = UINT64_MAX);
  // Of a stage with one partition: all its rows in their order, over as many tasks as is
  // worthwhile.
  Stream ReadSpread(const Stage& stage);
  Stream InOnePartition(const Stream& stream);
  // What coalescing and splitting aim at.
  uint64_t TargetBytes(uint64_t total) const;

  // Each partition's keys lie before those of the next.
  Stream SortAll(const Stream& stream, std::vector<SortKey> keys, const std::string& detail,
                 int partitions);
  int PartitionsForSort(const Stream& stream, double bytes) const;
  std::vector<Batch> Collect(const Stream& stream);

 private:
  Stream AddKernel(Parts parts, int kernel, const std::string& payload);
  internal::ActionRun& ActionFor(const internal::Node& node);

  const std::shared_ptr<internal::Runtime> runtime_;
  const Config& config_;
  const internal::Where where_;
  const bool dry_;
  const int64_t accumulator_;
  int next_index_ = 0;
  std::unique_ptr<internal::ActionRun> action_;
};

std::vector<Type> TypesOf(const Attributes& columns);

}  // namespace minispark::sql
