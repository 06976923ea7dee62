#include "executor/sql/formats/schema_inference.h"

#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/csv/reader.h"
#include "executor/sql/formats/json/inference.h"
#include "executor/sql/formats/value_format.h"

namespace minispark::sql {

void InferFrom(const ScanSpec& spec, const FilePiece& piece, Schema& schema) {
  MergeInferred(spec.format,
                spec.format == Format::kCsv ? InferCsv(spec, piece) : InferJson(spec, piece),
                schema);
}

void MergeInferred(Format format, const Schema& more, Schema& schema) {
  if (format == Format::kJson) return MergeJsonFields(more, schema);
  for (const Field& field : more) {
    if (const std::optional<int> known = FindField(schema, field.name)) {
      schema[*known].type = WiderType(schema[*known].type, field.type);
    } else {
      schema.push_back(field);
    }
  }
}

Schema FinishInference(const ScanSpec& spec, const Schema& schema) {
  if (spec.format == Format::kJson) return FinishJsonFields(schema, spec.options);
  Schema finished = schema;
  for (Field& field : finished) {
    if (field.type.is(TypeId::kNull)) field.type = TypeId::kString;
  }
  return finished;
}

SchemaSource::SchemaSource(internal::KernelArgs& args)
    : Kernel(args), spec_(args.Next<ScanSpec>()) {}

Schema SchemaSource::Infer(const TaskContext& task, int partition) const {
  Schema schema;
  for (const FilePiece& piece : spec_.splits[partition]) {
    task.StopIfKilled();
    InferFrom(spec_, piece, schema);
  }
  return schema;
}

void CollectSchema::Run(TaskContext& task, int partition) const {
  internal::Write(task.result, source_.Infer(task, partition));
}

}  // namespace minispark::sql
