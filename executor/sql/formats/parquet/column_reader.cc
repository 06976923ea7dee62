#include "executor/sql/formats/parquet/column_reader.h"

#include <limits>

#include "common/columnar/builder.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/formats/parquet/chunk_decoder.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

// A leaf that lies in no list, and so has one entry for each row. It loads only the pages that hold
// a wanted row.
class SingleLeaf : public ColumnReader {
 public:
  SingleLeaf(const OpenRowGroup& group, const ParquetColumn& leaf, bool keeps_dictionary)
      : rebaser_(group.rebaser),
        leaf_(leaf),
        decoder_(group.file, group.footer, group.index, leaf, keeps_dictionary) {}

  Vector Read(const RowSet& rows, Levels* levels) override {
    Vector out;
    for (int done = 0; done < rows.count;) {
      if (rows[done] >= end_) LoadPageOf(rows[done]);
      if (done == 0) out = decoder_.NewVector(rows.count);
      const RowSet entries = rows.From(done).Within(begin_, end_);
      decoder_.Read(entries, out, done);
      if (levels != nullptr) decoder_.levels().AppendTo(*levels, entries);
      done += entries.count;
    }
    return rebaser_.Rebase(out, leaf_);
  }

 private:
  void LoadPageOf(int64_t row) {
    while (row >= end_) begin_ = std::exchange(end_, end_ + decoder_.NextPage());
    decoder_.LoadPage();
  }

  const Rebaser& rebaser_;
  const ParquetColumn& leaf_;
  ChunkDecoder decoder_;
  // The rows of the page.
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

// A leaf within a list. Only its levels tell where rows start, and a row may span pages.
class RepeatedLeaf : public ColumnReader {
 public:
  RepeatedLeaf(const OpenRowGroup& group, const ParquetColumn& leaf)
      : rebaser_(group.rebaser),
        leaf_(leaf),
        group_rows_(group.footer.groups[group.index].rows),
        decoder_(group.file, group.footer, group.index, leaf, /*keeps_dictionary=*/false) {}

  Vector Read(const RowSet& rows, Levels* levels) override {
    std::vector<Vector> parts;
    for (int done = 0;; LoadNextPage()) {
      if (rows[done] >= end_) continue;
      const RowSet part = rows.From(done).Within(begin_, end_);
      const RowSet entries = EntriesOf(part);
      decoder_.Read(entries, parts.emplace_back(decoder_.NewVector(entries.count)), 0);
      if (levels != nullptr) decoder_.levels().AppendTo(*levels, entries);
      done += part.count;
      if (rows[done - 1] == end_ - 1 && !decoder_.is_last_page()) --done;
      if (done == rows.count) return rebaser_.Rebase(Joined(parts), leaf_);
    }
  }

 private:
  void LoadNextPage() {
    const int entries = decoder_.NextPage();
    decoder_.LoadPage();
    const std::vector<uint8_t>& repetition = decoder_.levels().repetition();
    if (end_ == 0 && repetition[0] != 0) throw DamagedData("Its first page starts within a row.");
    const int64_t new_rows = std::ranges::count(repetition, 0);
    begin_ = end_ - 1;
    end_ += new_rows;
    if (end_ > group_rows_) throw DamagedData("Its pages hold more rows than the row group.");
    starts_.resize(new_rows + 2);
    uint32_t* next = &starts_[1];
    for (int entry = 0; entry < entries; ++entry) {
      *next = entry;
      next += repetition[entry] == 0 ? 1 : 0;
    }
    *next = entries;
  }

  RowSet EntriesOf(const RowSet& rows) {
    if (rows.span() == rows.count) {
      return {starts_[rows[0]], static_cast<int>(starts_[rows[0] + rows.count] - starts_[rows[0]])};
    }
    picks_.clear();
    ForEachRow(rows, [&](int, int64_t row) {
      for (uint32_t entry = starts_[row]; entry < starts_[row + 1]; ++entry) {
        picks_.push_back(entry);
      }
    });
    return {0, static_cast<int>(picks_.size()), picks_.data()};
  }

  Vector Joined(const std::vector<Vector>& parts) const {
    if (parts.size() == 1) return parts[0];
    VectorBuilder joined(leaf_.type);
    for (const Vector& part : parts) {
      if (part.size() > std::numeric_limits<int>::max() - joined.size()) ThrowRowTooLarge();
      joined.Append(part);
    }
    return joined.Finish();
  }

  const Rebaser& rebaser_;
  const ParquetColumn& leaf_;
  const int64_t group_rows_;
  ChunkDecoder decoder_;
  // The rows of the page. The first is the last of the page before, and may have no entry here.
  int64_t begin_ = 0;
  int64_t end_ = 0;
  // The first entry of each, and then the page's end.
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> picks_;
};

std::unique_ptr<ColumnReader> OpenPart(const OpenRowGroup& group, const ParquetColumn& column,
                                       const Type& wanted, bool is_whole);

// A struct, an array or a map. Its NULLs and ranges follow from the levels of its first leaf.
class NestedColumn : public ColumnReader {
 public:
  NestedColumn(const OpenRowGroup& group, const ParquetColumn& column, const Type& wanted)
      : column_(column) {
    if (column.children.empty()) throw DamagedData("It has a struct without fields.");
    const bool is_alike = wanted.id() == column.type.id();
    const Schema& stored = column.type.children();
    std::vector<const Type*> wanted_parts(stored.size());
    for (size_t i = 0; i < (is_alike ? wanted.children() : stored).size(); ++i) {
      const Field& part = (is_alike ? wanted.children() : stored)[i];
      const std::optional<int> source =
          is_alike && wanted.is(TypeId::kStruct) ? FindField(stored, part.name) : i;
      if (!source) continue;
      // Two names may differ only in case, and then each wants its own parts of the same field.
      wanted_parts[*source] = wanted_parts[*source] ? &stored[*source].type : &part.type;
    }
    // Some leaf must tell where the struct itself is NULL.
    if (std::ranges::count(wanted_parts, nullptr) == std::ssize(stored)) {
      wanted_parts[0] = &stored[0].type;
    }
    for (size_t i = 0; i < stored.size(); ++i) {
      if (wanted_parts[i] == nullptr) continue;
      children_.push_back(OpenPart(group, column.children[i], *wanted_parts[i], false));
      fields_.push_back(stored[i]);
    }
  }

  Vector Read(const RowSet& rows, Levels* levels) override {
    if (levels == nullptr) {
      levels = &own_levels_;
      levels->repetition.clear();
      levels->definition.clear();
    }
    std::vector<Vector> parts;
    for (const std::unique_ptr<ColumnReader>& child : children_) {
      parts.push_back(child->Read(rows, parts.empty() ? levels : nullptr));
      if (parts.back().size() != parts[0].size()) {
        throw DamagedData("Its parts disagree about the lengths of lists.");
      }
    }
    if (!type_.is_nested()) {
      for (size_t i = 0; i < parts.size(); ++i) fields_[i].type = parts[i].type();
      type_ = WithChildren(column_.type, fields_);
    }
    Vector out = type_.is(TypeId::kStruct) ? MakeStructs(*levels, parts[0].size())
                                           : MakeLists(*levels, parts[0]);
    out.SetChildren(std::move(parts));
    return out;
  }

 private:
  // The definition level of each element's first entry. Null if all are at least `level`.
  const uint8_t* DefinitionsBelow(int level, const Levels& levels) {
    uint8_t lowest = level;
    for (const uint8_t definition : levels.definition) lowest = std::min(lowest, definition);
    if (lowest == level) return nullptr;
    definitions_.resize(levels.definition.size() + 1);
    uint8_t* next = definitions_.data();
    const uint8_t* definition = levels.definition.data();
    const int depth = column_.repetition;
    for (const uint8_t repetition : levels.repetition) {
      *next = *definition++;
      next += repetition <= depth ? 1 : 0;
    }
    return definitions_.data();
  }

  void SetNulls(const uint8_t* definitions, Vector& out) const {
    const int level = column_.definition;
    const auto is_null = [level](uint8_t definition) { return definition < level; };
    if (std::none_of(definitions, definitions + out.size(), is_null)) return;
    std::transform(definitions, definitions + out.size(), out.mutable_nulls(), is_null);
  }

  Vector MakeStructs(const Levels& levels, int size) {
    Vector out = Vector::Flat(type_, size);
    if (const uint8_t* definitions = DefinitionsBelow(column_.definition, levels)) {
      SetNulls(definitions, out);
    }
    return out;
  }

  // `items` are the keys of a map.
  Vector MakeLists(const Levels& levels, const Vector& items) {
    const int depth = column_.repetition;
    if (starts_.size() <= levels.repetition.size()) starts_.resize(levels.repetition.size() + 1);
    uint32_t* next = starts_.data();
    uint32_t item = 0;
    for (const uint8_t repetition : levels.repetition) {
      *next = item;
      next += repetition <= depth ? 1 : 0;
      item += repetition <= depth + 1 ? 1 : 0;
    }
    *next = item;
    Vector out = Vector::Flat(type_, static_cast<int>(next - starts_.data()));
    const std::span ranges(out.mutable_data<Range>(), out.size());
    const uint32_t* starts = starts_.data();
    for (size_t i = 0; i < ranges.size(); ++i) ranges[i] = {starts[i], starts[i + 1] - starts[i]};
    const int has_items = column_.definition + 1;
    if (const uint8_t* definitions = DefinitionsBelow(has_items, levels)) {
      for (size_t i = 0; i < ranges.size(); ++i) ranges[i].size *= definitions[i] >= has_items;
      SetNulls(definitions, out);
    }
    if (type_.is(TypeId::kMap) && items.nulls() != nullptr) CheckKeys(ranges, items.nulls());
    return out;
  }

  static void CheckKeys(std::span<const Range> maps, const uint8_t* nulls) {
    for (const Range& map : maps) {
      if (std::memchr(nulls + map.offset, 1, map.size) != nullptr) {
        throw DamagedData("A map's key is NULL.");
      }
    }
  }

  const ParquetColumn& column_;
  std::vector<std::unique_ptr<ColumnReader>> children_;
  Schema fields_;
  // Set by the first read, since the children may lose fields too.
  Type type_;
  Levels own_levels_;
  std::vector<uint8_t> definitions_;
  std::vector<uint32_t> starts_;
};

std::unique_ptr<ColumnReader> OpenPart(const OpenRowGroup& group, const ParquetColumn& column,
                                       const Type& wanted, bool is_whole) {
  if (column.type.is_nested()) return std::make_unique<NestedColumn>(group, column, wanted);
  if (column.repetition > 0) return std::make_unique<RepeatedLeaf>(group, column);
  return std::make_unique<SingleLeaf>(group, column, /*keeps_dictionary=*/is_whole);
}

}  // namespace

std::unique_ptr<ColumnReader> ColumnReader::Open(const OpenRowGroup& group,
                                                 const ParquetColumn& column, const Type& wanted) {
  return OpenPart(group, column, wanted, /*is_whole=*/true);
}

}  // namespace minispark::sql
