// Rows as Arrow IPC streams, the form in which they pass to and from Python.
#pragma once

#include <optional>
#include <span>

#include "executor/sql/operator.h"

namespace minispark::sql {

// Appends a stream of one record batch. Fields of a struct that share a name are numbered, as
// PySpark expects.
void WriteArrowStream(const Schema& schema, std::span<const Batch> batches, ByteWriter& out);

struct ArrowRows {
  Schema schema;
  std::vector<Batch> batches;
};
// Checks every offset, since the bytes are a client's. The columns must suit what is `declared`.
ArrowRows ReadArrowStream(std::string_view bytes, const std::optional<Schema>& declared = {},
                          int batch_rows = 16'384);

// Gives `consume` the input's batches, as many at a time as suit one stream.
void PullInRuns(const BatchSource& input, TaskContext& task, int partition, int64_t most_rows,
                const std::function<void(std::span<const Batch>, int64_t rows)>& consume);

// The last kernel of a query whose payload is its schema. The result is a series of streams, each
// after its header.
class ArrowResultKernel : public internal::TaskKernel {
 public:
  struct Header {
    int64_t rows = 0;
    uint64_t bytes = 0;
  };

  explicit ArrowResultKernel(internal::KernelArgs& args)
      : TaskKernel(args), input_(args.Parent<BatchSource>()), schema_(args.Next<Schema>()) {}

  void Run(TaskContext& task, int partition) const override;

 private:
  const BatchSource& input_;
  const Schema schema_;
};

}  // namespace minispark::sql
