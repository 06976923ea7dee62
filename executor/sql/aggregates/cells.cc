#include "executor/sql/aggregates/cells.h"

#include <algorithm>

#include "executor/sql/aggregates/aggregates.h"

namespace minispark::sql {
namespace {

void AppendFromBytes(std::string_view bytes, VectorBuilder& out) {
  const Layout layout = out.type().layout();
  ByteReader in(bytes);
  if (layout == Layout::kText) return out.AppendText(bytes);
  if (layout < Layout::kText)
    return VisitLayout(layout, [&]<class T>(T) { out.AppendElement(in.Get<T>()); });
  Value value;
  Read(in, value);
  out.Append(value);
}

}  // namespace

std::string_view BytesOfValue(const Vector& vector, int row, ByteWriter& scratch) {
  const Layout layout = vector.type().layout();
  if (layout == Layout::kText) return vector.At<Text>(row).view();
  if (layout < Layout::kText) {
    const size_t width = WidthOf(layout);
    return {vector.data<char>() + width * vector.EntryOf(row), width};
  }
  scratch.Clear();
  WriteValue(scratch, vector.ValueAt(row));
  return scratch.view();
}

Cells::Cells(Type type)
    : type_(std::move(type)),
      width_(type_.layout() < Layout::kText ? WidthOf(type_.layout()) : 0) {}

void Cells::GrowTo(size_t groups) {
  if (groups <= nulls_.size()) return;
  nulls_.resize(groups, 1);
  width_ > 0 ? fixed_.resize(groups * width_) : texts_.resize(groups);
}

void Cells::Set(size_t group, const Vector& vector, int row) {
  nulls_[group] = vector.IsNull(row);
  if (IsNull(group)) return;
  const std::string_view bytes = BytesOfValue(vector, row, scratch_);
  if (width_ > 0) return CopyBytes(&fixed_[group * width_], bytes.data(), width_);
  std::string& text = texts_[group];
  const size_t before = text.capacity();
  text = bytes;
  text_bytes_ += static_cast<int64_t>(text.capacity() - before);
}

Vector Cells::Slice(size_t first_group, int count) const {
  VectorBuilder out(type_);
  out.Reserve(count);
  for (size_t group = first_group; group < first_group + count; ++group) {
    if (IsNull(group)) {
      out.AppendNull();
    } else {
      AppendFromBytes(width_ > 0 ? std::string_view(&fixed_[group * width_], width_) : text(group),
                      out);
    }
  }
  return out.Finish();
}

int64_t Cells::bytes() const {
  return BytesOf(nulls_) + BytesOf(fixed_) + BytesOf(texts_) + text_bytes_;
}

}  // namespace minispark::sql
