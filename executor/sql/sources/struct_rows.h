// C++ values as SQL values. A record's fields are a row's columns, and any other value is one
// column.
#pragma once

#include "common/columnar/builder.h"
#include "common/columnar/sql_error.h"
#include "executor/rdd/batcher.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

template <class T>
concept MapLike = requires { typename T::mapped_type; };

template <class T>
Schema SchemaOf();

template <class T>
Field FieldOf(const std::string& name) {
  using enum TypeId;
  if constexpr (internal::Optional<T>) {
    return {name, FieldOf<typename T::value_type>(name).type, true};
  } else if constexpr (std::same_as<T, bool>) {
    return {name, kBoolean, false};
  } else if constexpr (std::signed_integral<T>) {
    constexpr size_t kSize = sizeof(T);
    return {name, kSize == 1 ? kByte : kSize == 2 ? kShort : kSize == 4 ? kInt : kLong, false};
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return {name, sizeof(T) == 4 ? kFloat : kDouble, false};
  } else if constexpr (internal::Text<T>) {
    return {name, kString, false};
  } else if constexpr (internal::Record<T>) {
    return {name, Type::Struct(SchemaOf<T>()), false};
  } else if constexpr (MapLike<T>) {
    const Field value = FieldOf<typename T::mapped_type>("");
    return {name, Type::Map(FieldOf<typename T::key_type>("").type, value.type, value.nullable),
            false};
  } else if constexpr (internal::Container<T>) {
    const Field element = FieldOf<typename T::value_type>("");
    return {name, Type::Array(element.type, element.nullable), false};
  } else {
    static_assert(internal::kAlwaysFalse<T>,
                  "SQL has no type for this. Use bool, signed integers, float, double, strings, "
                  "and optionals, containers, tuples and plain structs of these.");
  }
}

// Calls `visit(column, place)` on each of the row's columns.
template <class T, class Visit>
void ForEachColumn(T& row, Visit&& visit) {
  if constexpr (internal::Record<std::remove_const_t<T>>) {
    size_t place = 0;
    internal::ForEachPart(row, [&](auto& field) { visit(field, place++); });
  } else {
    visit(row, 0);
  }
}

// As in Spark, fields are named _1, _2 and so on, and a lone column is named value.
template <class T>
Schema SchemaOf() {
  Schema schema;
  const T row{};
  ForEachColumn(row, [&]<class Part>(const Part& /*column*/, size_t place) {
    schema.push_back(
        FieldOf<Part>(internal::Record<T> ? '_' + std::to_string(place + 1) : "value"));
  });
  return schema;
}

template <class T>
void AppendCell(const T& value, VectorBuilder& out) {
  if constexpr (internal::Optional<T>) {
    value ? AppendCell(*value, out) : out.AppendNull();
  } else if constexpr (std::is_arithmetic_v<T>) {
    out.AppendElement(value);
  } else if constexpr (internal::Text<T>) {
    out.AppendText(value);
  } else if constexpr (internal::Record<T>) {
    ForEachColumn(value, [&](const auto& part, size_t at) { AppendCell(part, out.child(at)); });
    out.EndNested();
  } else {
    for (const auto& item : value) {
      if constexpr (MapLike<T>) {
        AppendCell(item.first, out.child(0));
        AppendCell(item.second, out.child(1));
      } else {
        AppendCell<typename T::value_type>(item, out.child(0));
      }
    }
    out.EndNested();
  }
}

// The vector has the type that `FieldOf<T>` gives. Views point into it.
template <class T>
void ReadCell(const Vector& vector, int row, T& value) {
  if constexpr (internal::Optional<T>) {
    vector.IsNull(row) ? value.reset() : ReadCell(vector, row, value.emplace());
  } else if (vector.IsNull(row)) {
    throw SqlError("NOT_NULL_ASSERT_VIOLATION",
                   "A NULL of type " + vector.type().ToString() +
                       " cannot be read into a plain C++ value. Make it a std::optional.");
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = vector.At<T>(row);
  } else if constexpr (internal::Text<T>) {
    value = vector.At<Text>(row).view();
  } else if constexpr (internal::Record<T>) {
    const int entry = vector.EntryOf(row);
    ForEachColumn(value, [&](auto& part, size_t at) { ReadCell(vector.child(at), entry, part); });
  } else {
    const Range range = vector.At<Range>(row);
    value.clear();
    for (uint32_t at = range.offset; at < range.offset + range.size; ++at) {
      internal::Element<T> item{};
      if constexpr (MapLike<T>) {
        ReadCell(vector.child(0), at, item.first);
        ReadCell(vector.child(1), at, item.second);
      } else {
        ReadCell(vector.child(0), at, item);
      }
      value.insert(value.end(), std::move(item));
    }
  }
}

template <class T>
T ReadRow(const Batch& batch, int index) {
  T row{};
  ForEachColumn(row, [&](auto& part, size_t at) { ReadCell(batch.columns[at], index, part); });
  return row;
}

// Gathers rows into batches for `emit`.
template <class T>
class RowBatcher {
 public:
  RowBatcher(int most_rows, Emit emit) : most_rows_(most_rows), emit_(std::move(emit)) {
    std::vector<Type> types;
    for (const Field& field : SchemaOf<T>()) types.push_back(field.type);
    builder_ = BatchBuilder(types);
  }

  void Add(const T& row) {
    constexpr bool kVariesInSize = internal::OwnsHeap<T> || internal::HasViews<T>;
    ForEachColumn(row, [&](const auto& part, size_t at) { AppendCell(part, builder_.column(at)); });
    builder_.EndRow();
    if (builder_.rows() == most_rows_ || (kVariesInSize && builder_.bytes() >= kMaxBatchBytes)) {
      Flush();
    }
  }
  void Flush() {
    if (builder_.rows() > 0) emit_(builder_.Finish());
  }

 private:
  const int most_rows_;
  const Emit emit_;
  BatchBuilder builder_;
};

template <class T>
class RowsToBatches : public BatchSource {
 public:
  explicit RowsToBatches(internal::KernelArgs& args)
      : Source(args), input_(args.Parent<internal::Source<T>>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<Batch>& sink) const override {
    RowBatcher<T> batcher(BatchRows(task), [&](const Batch& batch) { sink.Push({&batch, 1}); });
    input_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) batcher.Add(row);
    });
    batcher.Flush();
  }

 private:
  const internal::Source<T>& input_;
};

template <class T>
class BatchesToRows : public internal::Source<T> {
 public:
  explicit BatchesToRows(internal::KernelArgs& args)
      : internal::Source<T>(args), input_(args.Parent<BatchSource>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<T>& sink) const override {
    internal::Batcher<T> rows(task, sink);
    Pull(input_, task, partition, [&](const Batch& batch) {
      for (int index = 0; index < batch.rows; ++index) rows.Add(ReadRow<T>(batch, index));
      rows.Flush();
    });
  }

 private:
  const BatchSource& input_;
};

}  // namespace minispark::sql
