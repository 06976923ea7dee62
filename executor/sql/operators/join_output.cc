#include "executor/sql/operators/join_output.h"

#include "common/columnar/sql_error.h"

namespace minispark::sql {
namespace {

// The text of a build side up to this size goes on as a dictionary, which later operators gain
// from.
constexpr int kDictionaryRows = 512;

using Kind = JoinSpec::Kind;

}  // namespace

JoinOutput::JoinOutput(const JoinSpec& spec, int batch_rows, const Emit& emit)
    : spec_(spec),
      emit_(emit),
      settles_at_once_(spec.tests_existence() && spec.condition == nullptr),
      probe_rows_(batch_rows),
      build_rows_(batch_rows) {
  if (spec.condition == nullptr) return;
  condition_.emplace(spec.condition);
  condition_places_ = ColumnsOf(*spec.condition);
}

void JoinOutput::Begin(const Batch& probe) {
  probe_ = probe;
  if (spec_.kind != Kind::kInner) probe_matched_.assign(probe.rows, 0);
}

void JoinOutput::SetBuild(const Batch& build, uint8_t* matched) {
  FlushPairs();
  build_ = build;
  build_matched_ = matched;
}

void JoinOutput::AddDistinctPairs(Indexes probe_rows, Indexes build_rows) {
  if (!probe_rows.empty()) TakePairs(probe_rows, build_rows, probe_rows.size() == probe_.rows);
}

void JoinOutput::FlushPairs() {
  const size_t count = std::exchange(pairs_, 0);
  if (count > 0)
    TakePairs({probe_rows_.data(), count}, {build_rows_.data(), count}, /*is_all_of_probe=*/false);
}

Vector JoinOutput::Gather(size_t place, Indexes probe_rows, Indexes build_rows,
                          bool is_all_of_probe) const {
  if (place < probe_.columns.size())
    return is_all_of_probe ? probe_.columns[place] : probe_.columns[place].Take(probe_rows);
  const Vector& column = build_.columns[place - probe_.columns.size()];
  if (column.type().layout() != Layout::kText || column.size() > kDictionaryRows ||
      !column.is_flat())
    return column.Take(build_rows);
  Vector dictionary = Vector::Dictionary(column, static_cast<int>(build_rows.size()));
  std::ranges::copy(build_rows, dictionary.mutable_codes());
  return dictionary;
}

void JoinOutput::TakePairs(Indexes probe_rows, Indexes build_rows, bool is_all_of_probe) {
  if (condition_) {
    Batch pairs{static_cast<int>(probe_rows.size()),
                std::vector<Vector>(spec_.probe_types.size() + spec_.build_types.size())};
    for (const int place : condition_places_)
      pairs.columns[place] = Gather(place, probe_rows, build_rows, is_all_of_probe);
    const Indexes passed = condition_->Select(pairs);
    passed_probe_rows_.resize(passed.size());
    passed_build_rows_.resize(passed.size());
    for (size_t i = 0; i < passed.size(); ++i) {
      passed_probe_rows_[i] = probe_rows[passed[i]];
      passed_build_rows_[i] = build_rows[passed[i]];
    }
    is_all_of_probe &= passed.size() == probe_rows.size();
    probe_rows = passed_probe_rows_;
    build_rows = passed_build_rows_;
  }
  if (spec_.kind != Kind::kInner) {
    for (const uint32_t row : probe_rows) {
      if (std::exchange(probe_matched_[row], 1) != 0 && spec_.kind == Kind::kSingle) {
        throw SqlError("SCALAR_SUBQUERY_TOO_MANY_ROWS",
                       "A subquery that is used as a value gave more than one row.");
      }
    }
  }
  if (build_matched_ != nullptr) {
    for (const uint32_t row : build_rows) build_matched_[row] = 1;
  }
  if (spec_.tests_existence() || probe_rows.empty()) return;
  Batch out{static_cast<int>(probe_rows.size())};
  for (const int place : spec_.output)
    out.columns.push_back(Gather(place, probe_rows, build_rows, is_all_of_probe));
  emit_(out);
}

void JoinOutput::End() {
  FlushPairs();
  if (spec_.kind == Kind::kInner) return;
  if (spec_.kind != Kind::kMark)
    return EmitAlone(probe_, /*is_probe=*/true, probe_matched_.data(), spec_.kind == Kind::kSemi);
  Vector marks = Vector::Flat(TypeId::kBoolean, probe_.rows);
  std::ranges::copy(probe_matched_, marks.mutable_data<uint8_t>());
  Batch out{probe_.rows};
  for (const size_t place : spec_.output)
    out.columns.push_back(place < probe_.columns.size() ? probe_.columns[place] : marks);
  emit_(out);
}

void JoinOutput::AddUnmatchedBuild(const Batch& build, const uint8_t* matched) {
  EmitAlone(build, /*is_probe=*/false, matched, 0);
}

void JoinOutput::EmitAlone(const Batch& side, bool is_probe, const uint8_t* flags, uint8_t wanted) {
  const size_t probe_columns = spec_.probe_types.size();
  for (int row = 0; row < side.rows;) {
    size_t count = 0;
    for (; row < side.rows && count < probe_rows_.size(); ++row) {
      probe_rows_[count] = row;
      count += flags[row] == wanted;
    }
    if (count == 0) return;
    Batch out{static_cast<int>(count)};
    for (const size_t place : spec_.output) {
      const bool of_probe = place < probe_columns;
      const size_t own_place = of_probe ? place : place - probe_columns;
      if (of_probe != is_probe) {
        out.columns.push_back(
            Vector::Nulls((of_probe ? spec_.probe_types : spec_.build_types)[own_place], out.rows));
      } else {
        const Vector& column = side.columns[own_place];
        out.columns.push_back(out.rows == side.rows ? column
                                                    : column.Take({probe_rows_.data(), count}));
      }
    }
    emit_(out);
  }
}

Batch JoinKeysOf(const Batch& side, const JoinSpec& spec, bool is_probe) {
  Batch keys{side.rows};
  for (const JoinSpec::Key& key : spec.keys)
    keys.columns.push_back(side.columns[is_probe ? key.probe : key.build]);
  return keys;
}

std::optional<std::vector<uint32_t>> RowsWithKeys(const Batch& keys, const JoinSpec& spec) {
  std::vector<const Vector*> nullable;
  for (size_t i = 0; i < spec.keys.size(); ++i) {
    if (!spec.keys[i].matches_null && keys.columns[i].nulls() != nullptr)
      nullable.push_back(&keys.columns[i]);
  }
  if (nullable.empty()) return std::nullopt;
  std::vector<uint32_t> rows;
  for (int row = 0; row < keys.rows; ++row) {
    if (std::ranges::none_of(nullable, [&](const Vector* key) { return key->IsNull(row); }))
      rows.push_back(row);
  }
  if (rows.size() == keys.rows) return std::nullopt;
  return rows;
}

}  // namespace minispark::sql
