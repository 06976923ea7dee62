#include "executor/python/run.h"

#include <absl/strings/escaping.h>

#include <cstdio>

#include "common/python_home.h"
#include "common/serialization/hash.h"
#include "common/status.h"
#include "executor/blocks/shared_value.h"
#include "executor/environment.h"

namespace minispark::python {
namespace {

// A task may have several at once: one for each UDF, or each side of a cache or a union.
constexpr size_t kIdleWorkersPerSlot = 4;

struct Updates : AccumulatorCell {
  std::string Serialize() const override { return pickles; }
  // One after another.
  std::string pickles;
};

std::string_view BroadcastBytes(TaskContext& task, internal::BroadcastRef ref) {
  using Bytes = internal::Shared<std::string_view>;
  const auto decode = [](std::string bytes) -> std::shared_ptr<const internal::SharedValue> {
    return std::make_shared<Bytes>(std::move(bytes));
  };
  return static_cast<const Bytes&>(internal::PinBroadcast(task, ref, decode)).value();
}

}  // namespace

Run::Run(TaskContext& task, const Function& function, int partition, const ComputeScope& scope,
         std::function<void(std::string)> emit, const std::string& input_types)
    : task_(task),
      label_(function.label),
      accumulator_(function.accumulator),
      scope_(scope),
      emit_(std::move(emit)),
      worker_(Worker::Take(function.worker)) {
  const TaskInfo& info = task.info;
  Reply(Kind::kStart,
        absl::StrFormat(R"({"index":%d,"stage":%d,"partition":%d,"attempt":%d,"id":%d,"memory":%d,)"
                        R"("scratch":"%s","inputs":%s,"function":%s})",
                        partition, info.stage, info.partition, info.attempt, info.id,
                        task.env.config.Number(settings::kPythonWorkerMemory),
                        absl::BytesToHexString(task.env.scratch_dir.string()),
                        input_types.empty() ? "null" : input_types, function.description));
  Reply(Kind::kData, function.code);
}

Run::~Run() {
  if (finished_) Worker::GiveBack(std::move(worker_), kIdleWorkersPerSlot * task_.env.slots);
}

bool Run::Wants(int input) {
  while (!finished_ && !wanted_) {
    task_.StopIfKilled();
    std::optional<Message> message = worker_->channel().Receive([this] { task_.StopIfKilled(); });
    if (!message) FailCrashed();
    Serve(*std::move(message));
  }
  return wanted_ == input;
}

void Run::Give(std::string_view frame) { Reply(Kind::kData, frame); }

void Run::EndInput() { Reply(Kind::kEnd); }

void Run::Serve(Message message) {
  switch (message.kind) {
    case Kind::kNext:
      wanted_ = message.number;
      return;
    case Kind::kData:
      return emit_(std::move(message.bytes));
    case Kind::kEnd:
      finished_ = true;
      return;
    case Kind::kError:
      finished_ = true;
      throw Error(absl::StrFormat("%s in %s:\n%s", kRaisedMark, label_, message.bytes));
    case Kind::kPrint: {
      FILE* stream = message.number == 1 ? stdout : stderr;
      std::fwrite(message.bytes.data(), 1, message.bytes.size(), stream);
      std::fflush(stream);
      return;
    }
    case Kind::kGetBroadcast:
      return Reply(Kind::kData,
                   BroadcastBytes(task_, {message.number, std::stoull(message.bytes)}));
    case Kind::kAccumulate:
      return Accumulate(message.bytes);
    case Kind::kSpill:
      if (!spill_file_.is_open()) spill_file_ = task_.env.CreateSpillFile();
      spilled_.push_back({ValueOrThrow(spill_file_.Size()), message.bytes.size()});
      checksums_.push_back(Checksum(message.bytes));
      task_.metrics.spill_bytes += std::ssize(message.bytes);
      return ThrowIfError(spill_file_.Write(message.bytes));
    case Kind::kGetSpilled: {
      const Extent extent = spilled_.at(message.number);
      std::string block(extent.length, '\0');
      ThrowIfError(spill_file_.Read(extent.offset, block.data(), block.size()));
      if (Checksum(block) != checksums_[message.number])
        throw Error("A spill file in " + task_.env.scratch_dir.string() + " is damaged.");
      return Reply(Kind::kData, block);
    }
    default:
      throw Error("The Python worker of " + label_ + " sent an unknown message.");
  }
}

void Run::Reply(Kind kind, std::string_view bytes) {
  wanted_.reset();
  if (!worker_->channel().Send(kind, 0, bytes)) FailCrashed();
}

void Run::Accumulate(const std::string& update) {
  if (accumulator_ < 0) return;
  auto& cells = task_.accumulator_cells;
  auto cell = std::ranges::find_if(cells, [&](const auto& each) {
    return each->accumulator == accumulator_ && each->scope.serial == scope_.serial;
  });
  if (cell == cells.end()) cell = cells.insert(cell, std::make_unique<Updates>());
  auto& updates = static_cast<Updates&>(**cell);
  updates.accumulator = accumulator_;
  updates.scope = scope_;
  ++updates.additions;
  updates.pickles += update;
}

void Run::FailCrashed() {
  throw Error(absl::StrFormat("The Python worker that ran %s %s.", label_, worker_->End()));
}

}  // namespace minispark::python
