#include "executor/sql/formats/schema_inference.h"

#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/csv/reader.h"
#include "executor/sql/formats/json/inference.h"
#include "executor/sql/formats/value_format.h"
#include "executor/sql/formats/xml/inference.h"
#include "executor/sql/formats/xml/reader.h"

namespace minispark::sql {

void InferFrom(const ScanSpec& spec, const FilePiece& piece, Schema& schema) {
  const auto infer = spec.format == Format::kCsv   ? InferCsv
                     : spec.format == Format::kXml ? InferXml
                                                   : InferJson;
  ReadUnlessIgnored(spec.files[piece.file].info, spec.options,
                    [&] { MergeInferred(spec, infer(spec, piece), schema); });
}

void MergeInferred(const ScanSpec& spec, const Schema& more, Schema& schema) {
  if (spec.format == Format::kJson) return MergeJsonFields(more, schema);
  if (spec.format == Format::kXml) return XmlInference(spec.options).Merge(more, schema);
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
  return VoidAsString(schema);
}

Schema VoidAsString(const Schema& schema) {
  const auto finish = [](const Type& type) {
    return type.is(TypeId::kNull) ? TypeId::kString : type;
  };
  return ConvertLeaves(Type::Struct(schema), finish).children();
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
