// A record's row is its cells one after another. Each is a byte that says whether it is NULL, and
// if not, the value: a number as in memory, a text after its length, or a nested value's parts
// after their count. Both directions go a column at a time, with a cursor for each row.
#include "executor/sql/operators/sorter.h"

namespace minispark::sql {
namespace {

// Rows go in blocks of about this size, so that a block is still in the cache for its last column.
constexpr int64_t kBlockBytes = 128 << 10;

using Length = uint32_t;

void WriteCell(const Vector& vector, int row, ByteWriter& out) {
  const bool is_null = vector.IsNull(row);
  out.Put(is_null);
  if (is_null) return;
  const Type& type = vector.type();
  if (type.layout() == Layout::kText) {
    out.Put(Length{vector.At<Text>(row).size()});
    return out.Append(vector.At<Text>(row).view());
  }
  if (!type.is_nested()) {
    const size_t width = WidthOf(type.layout());
    return out.Append({vector.data<char>() + vector.EntryOf(row) * width, width});
  }
  const Range range = type.is(TypeId::kStruct)
                          ? Range{static_cast<uint32_t>(vector.EntryOf(row)), 1}
                          : vector.At<Range>(row);
  out.PutVarint(range.size);
  for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
    for (size_t i = 0; i < type.children().size(); ++i) WriteCell(vector.child(i), item, out);
  }
}

void ReadCell(ByteReader& in, VectorBuilder& builder) {
  if (in.Get<bool>()) return builder.AppendNull();
  const Type& type = builder.type();
  if (type.layout() == Layout::kText) return builder.AppendText(in.Take(in.Get<Length>()));
  if (!type.is_nested())
    return VisitLayout(type.layout(), [&]<class T>(T) { builder.AppendElement(in.Get<T>()); });
  for (size_t left = in.GetVarint(); left > 0; --left) {
    for (size_t i = 0; i < type.children().size(); ++i) ReadCell(in, builder.child(i));
  }
  builder.EndNested();
}

// The cells of one column.
class CellWriter {
 public:
  explicit CellWriter(const Vector& column) : flat_(column.Flatten()) {
    if (!flat_.type().is_nested()) return;
    ends_.resize(flat_.size() + 1);
    for (int row = 0; row < flat_.size(); ++row) {
      WriteCell(flat_, row, nested_);
      ends_[row + 1] = nested_.size();
    }
  }

  void AddSizes(std::span<size_t> sizes) const {
    VisitLayout(flat_.type().layout(), [&]<class T>(T) {
      const T* values = flat_.data<T>();
      const uint8_t* nulls = flat_.nulls();
      for (size_t row = 0; row < sizes.size(); ++row) {
        if constexpr (std::is_same_v<T, Range>) {
          sizes[row] += ends_[row + 1] - ends_[row];
        } else if (nulls != nullptr && nulls[row] != 0) {
          ++sizes[row];
        } else if constexpr (std::is_same_v<T, Text>) {
          sizes[row] += 1 + sizeof(Length) + values[row].size();
        } else {
          sizes[row] += 1 + sizeof(T);
        }
      }
    });
  }

  // The rows from `first` on, each at its cursor.
  void Write(int first, std::span<char*> cursors) const {
    VisitLayout(flat_.type().layout(), [&]<class T>(T) {
      const T* values = flat_.data<T>();
      const uint8_t* nulls = flat_.nulls();
      for (size_t i = 0, row = first; i < cursors.size(); ++i, ++row) {
        char* out = cursors[i];
        const auto put = [&](const void* bytes, size_t size) {
          CopyBytes(out, static_cast<const char*>(bytes), size);
          out += size;
        };
        if constexpr (std::is_same_v<T, Range>) {
          put(nested_.data() + ends_[row], ends_[row + 1] - ends_[row]);
        } else if (nulls != nullptr && nulls[row] != 0) {
          *out++ = 1;
        } else if constexpr (std::is_same_v<T, Text>) {
          const Length size = values[row].size();
          *out++ = 0;
          put(&size, sizeof size);
          put(values[row].data(), size);
        } else {
          *out++ = 0;
          put(&values[row], sizeof(T));
        }
        cursors[i] = out;
      }
    });
  }

 private:
  Vector flat_;
  // The cells of a nested column, and where each ends, after a first 0.
  ByteWriter nested_;
  std::vector<size_t> ends_;
};

void ReadColumn(std::span<const char*> cursors, std::span<const char* const> ends,
                VectorBuilder& builder) {
  VisitLayout(builder.type().layout(), [&]<class T>(T) {
    for (size_t i = 0; i < cursors.size(); ++i) {
      ByteReader in({cursors[i], ends[i]});
      if constexpr (std::is_same_v<T, Range>) {
        ReadCell(in, builder);
      } else if (in.Get<bool>()) {
        builder.AppendNull();
      } else if constexpr (std::is_same_v<T, Text>) {
        builder.AppendText(in.Take(in.Get<Length>()));
      } else {
        builder.AppendElement(in.Get<T>());
      }
      cursors[i] = in.position();
    }
  });
}

std::vector<Type> WithKeyIf(bool wanted, std::vector<Type> types) {
  if (wanted) types.emplace_back(TypeId::kBinary);
  return types;
}

}  // namespace

void AddRecords(const Batch& batch, const Vector& keys, SortedRunWriter& sorter) {
  std::vector<CellWriter> columns;
  columns.reserve(batch.columns.size());
  std::vector<size_t> sizes(batch.rows);
  for (const Vector& column : batch.columns) columns.emplace_back(column).AddSizes(sizes);
  ByteWriter block;
  std::vector<char*> cursors;
  for (int first = 0, end = 0; first < batch.rows; first = end) {
    size_t bytes = 0;
    while (end < batch.rows && bytes < kBlockBytes) bytes += sizes[end++];
    char* next = block.Reserve(bytes + 1);
    cursors.resize(end - first);
    for (int row = first; row < end; next += sizes[row++]) cursors[row - first] = next;
    for (const CellWriter& column : columns) column.Write(first, cursors);
    for (int row = first; row < end; ++row)
      sorter.Add(keys.data<Text>()[row].view(), {cursors[row - first] - sizes[row], sizes[row]});
  }
}

RecordDecoder::RecordDecoder(const TaskContext& task, std::vector<Type> types, bool keeps_keys,
                             Emit emit)
    : batch_rows_(BatchRows(task)),
      keeps_keys_(keeps_keys),
      emit_(std::move(emit)),
      builder_(WithKeyIf(keeps_keys, std::move(types))) {}

SortedBatchHandler RecordDecoder::handler() {
  return [this](std::span<const SortRecord> records, std::span<const uint64_t> order) {
    std::vector<const char*> cursors;
    std::vector<const char*> ends;
    int64_t block_bytes = 0;
    const auto read_block = [&] {
      for (size_t i = 0; i < builder_.column_count() - keeps_keys_; ++i)
        ReadColumn(cursors, ends, builder_.column(i));
      cursors.clear();
      ends.clear();
      bytes_ += std::exchange(block_bytes, 0);
      if (builder_.rows() == batch_rows_ || bytes_ >= kMaxBatchBytes) Flush();
    };
    ForEachInOrder(records, order, [&](const SortRecord& record) {
      cursors.push_back(record.row_data);
      ends.push_back(record.row_data + record.row_size);
      if (keeps_keys_) builder_.column(builder_.column_count() - 1).AppendText(record.key());
      builder_.EndRow();
      block_bytes += record.row_size;
      if (builder_.rows() == batch_rows_ || block_bytes >= kBlockBytes) read_block();
    });
    read_block();
  };
}

void RecordDecoder::Flush() {
  bytes_ = 0;
  if (builder_.rows() > 0) emit_(builder_.Finish());
}

}  // namespace minispark::sql
