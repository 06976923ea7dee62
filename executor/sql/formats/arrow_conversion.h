// Between Arrow's arrays and vectors. Values are copied. Types without a counterpart throw
// SqlError.
#pragma once

#include <memory>

#include "common/columnar/vector.h"

namespace arrow {
struct ArrayData;
class DataType;
class RecordBatch;
class Schema;
}  // namespace arrow

namespace minispark::sql {

// Unsigned integers widen, times become microseconds, and dictionaries are decoded.
Type TypeFromArrow(const arrow::DataType& type);
Vector VectorFromArrow(const arrow::ArrayData& array);

// A TIMESTAMP is in "UTC".
std::shared_ptr<arrow::DataType> TypeToArrow(const Type& type);
std::shared_ptr<arrow::Schema> SchemaToArrow(const Schema& schema);
// `type` is what `TypeToArrow` gives, or differs only by types with the same layout in memory.
std::shared_ptr<arrow::ArrayData> VectorToArrow(const Vector& vector,
                                                const std::shared_ptr<arrow::DataType>& type);
std::shared_ptr<arrow::RecordBatch> BatchToArrow(const Batch& batch,
                                                 const std::shared_ptr<arrow::Schema>& schema);

}  // namespace minispark::sql
