#include "driver/sql/planner/plan_record.h"

#include "driver/redaction.h"
#include "driver/runtime.h"

namespace minispark::sql {
namespace {

constexpr size_t kMostTextBytes = 4000;
constexpr size_t kMostDetailBytes = 1000;

thread_local std::string current_label;

std::string Shortened(const std::string& text, size_t size) {
  if (text.size() <= size) return text;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return text.substr(0, size) + "...";
}

// Gives the step's place, which comes after those of its inputs. A step that is shared has one.
int Add(const Step& step, const StepCosts& costs, std::map<const Step*, int>& places,
        proto::PlanRun& run) {
  if (const auto known = places.find(&step); known != places.end()) return known->second;
  proto::PlanRun::Step added;
  for (const StepPtr& input : step.inputs) added.add_inputs(Add(*input, costs, places, run));
  added.set_name(step.name);
  added.set_detail(Shortened(step.detail, kMostDetailBytes));
  added.set_starts_stage(step.starts_stage);
  if (const std::optional<OperatorCost> cost = OwnCost(step, costs)) {
    added.set_rows(cost->rows);
    added.set_micros(cost->nanos / 1000);
  }
  *run.add_steps() = std::move(added);
  return places[&step] = run.steps_size() - 1;
}

}  // namespace

QueryLabel::QueryLabel(const std::string& text)
    : outer_(std::exchange(current_label, Redacted("", Shortened(text, kMostTextBytes)))) {}

QueryLabel::~QueryLabel() { current_label = std::move(outer_); }

std::string QueryLabel::Current() { return current_label; }

void Record(const PlanRecord& record, internal::Runtime& runtime) {
  const auto event = std::make_shared<proto::Event>();
  proto::PlanRun& run = *event->mutable_plan_ended();
  run.set_text(record.label);
  run.set_where(FormatWhere(record.where));
  run.set_micros((std::chrono::steady_clock::now() - record.start) / std::chrono::microseconds(1));
  run.mutable_jobs()->Add(record.jobs.begin(), record.jobs.end());
  run.set_error(Shortened(record.error, kMostTextBytes));
  std::map<const Step*, int> places;
  for (const StepPtr& root : record.roots) Add(*root, record.costs, places, run);
  runtime.Tell([event](Coordinator& coordinator) { coordinator.Record(*event); });
}

}  // namespace minispark::sql
