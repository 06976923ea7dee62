#include <numeric>

#include "driver/api/context.h"
#include "driver/connect/execution.h"
#include "driver/connect/trees.h"
#include "executor/rdd/action_kernels.h"
#include "executor/sql/formats/arrow_stream.h"

namespace minispark::connect {
namespace {

constexpr int kFirstTasksPerCore = 4;
constexpr int kMostGrowth = 16;

// The start of a field whose `size` bytes follow.
std::string FieldStart(int number, size_t size) {
  constexpr int kLengthDelimited = 2;
  ByteWriter out;
  out.PutVarint(number << 3 | kLengthDelimited);
  out.PutVarint(size);
  return std::string(out.view());
}

class Sender {
 public:
  Sender(const sql::Schema& schema, Operation& operation)
      : schema_(schema), operation_(operation) {}

  void Send(int64_t rows, rpc::Reply stream) {
    using ArrowBatch = pb::ExecutePlanResponse::ArrowBatch;
    // Each response costs the client a call, so the schema goes with the first rows.
    pb::ExecutePlanResponse response;
    if (!std::exchange(has_sent_, true)) Fill(Type::Struct(schema_), *response.mutable_schema());
    ArrowBatch batch;
    batch.set_row_count(rows);
    batch.set_start_offset(std::exchange(rows_, rows_ + rows));
    const std::string inner =
        batch.SerializeAsString() + FieldStart(ArrowBatch::kDataFieldNumber, stream.size);
    const std::string outer =
        FieldStart(pb::ExecutePlanResponse::kArrowBatchFieldNumber, inner.size() + stream.size);
    operation_.Send({response.SerializeAsString() + outer + inner, std::move(stream)});
  }

  void Send(const std::vector<sql::Batch>& batches) {
    const auto stream = std::make_shared<ByteWriter>();
    sql::WriteArrowStream(schema_, batches, *stream);
    Send(batches.empty() ? 0 : batches[0].rows, {stream, stream->data(), stream->size()});
  }

  void SendResultOfTask(const SharedBytes& result) {
    for (ByteReader in(result); in.remaining() > 0;) {
      const auto header = in.Get<sql::ArrowResultKernel::Header>();
      Send(header.rows, {result.owner, in.Take(header.bytes).data(), header.bytes});
    }
  }

  // The client needs a batch, if only for its columns.
  void Finish() {
    if (!has_sent_) Send({});
  }

 private:
  const sql::Schema& schema_;
  Operation& operation_;
  int64_t rows_ = 0;
  bool has_sent_ = false;
};

}  // namespace

// The last stage runs in waves of about a buffer's worth, so a slow client holds up the query.
void SendRows(const sql::DataFrame& frame, Operation& operation) {
  const sql::Schema schema = frame.Schema();
  Sender sender(schema, operation);
  const sql::PlanPtr plan = AnalyzedOf(frame)->plan;
  if (plan->As<sql::node::Values>() != nullptr) {
    for (const sql::Batch& batch : frame.CollectBatches()) sender.Send({batch});
    return sender.Finish();
  }
  RunQuery(frame, [&](internal::ActionRun& action, const internal::NodePtr& node) {
    const int64_t cores = frame.session()->context().DefaultParallelism();
    for (int64_t next = 0, wave = kFirstTasksPerCore * cores; next < node->partitions;) {
      operation.StopIfCancelled();
      std::vector<int> partitions(std::min(wave, node->partitions - next));
      std::iota(partitions.begin(), partitions.end(), next);
      next += std::ssize(partitions);
      action.ForgetResults();
      int64_t bytes = 1;
      for (SharedBytes& result : action.Run(node, internal::kKernelId<sql::ArrowResultKernel>,
                                            internal::Serialize(schema), partitions)) {
        bytes += std::ssize(result);
        sender.SendResultOfTask(std::exchange(result, {}));
      }
      wave = std::clamp(wave * operation.buffer_bytes() / bytes, cores, wave * kMostGrowth);
    }
  });
  sender.Finish();
}

void RunAndDiscard(const sql::DataFrame& frame) {
  RunQuery(frame, [](internal::ActionRun& action, const internal::NodePtr& node) {
    action.RunAll(node, internal::kKernelId<internal::CountKernel<sql::Batch>>);
  });
}

}  // namespace minispark::connect
