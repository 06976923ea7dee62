#include "executor/sql/operators/group_table.h"

#include <numeric>

#include "common/columnar/copies.h"

namespace minispark::sql {
namespace {

Batch FirstColumns(const Batch& batch, size_t count) {
  return {batch.rows,
          {batch.columns.begin(), batch.columns.begin() + static_cast<ptrdiff_t>(count)}};
}

}  // namespace

GroupTable::GroupTable(const AggregateSpec& spec)
    : spec_(spec), key_types_(TypesOf(spec.keys)), index_(key_types_), keys_(key_types_) {
  const bool takes_rows = spec.phase != AggregateSpec::Phase::kFinal;
  Exprs inputs = spec.keys;
  for (const AggregateCall& given : spec.calls) {
    Call& call = calls_.emplace_back(Call{Aggregator::For(given)});
    call.state_columns = call.aggregator->StateTypes().size();
    call.aggregator->GrowTo(size());
    if (given.filter == nullptr) {
      inputs.insert(inputs.end(), given.args.begin(), given.args.end());
    } else if (takes_rows) {
      call.filter.emplace(given.filter);
      call.own_args.emplace(given.args);
      call.own_columns = ColumnsOf(*MakeCall("", {}, given.args));
    }
  }
  if (takes_rows) inputs_.emplace(inputs);
}

const uint32_t* GroupTable::GroupsOf(const Batch& keys) {
  if (key_types_.empty()) return nullptr;
  groups_.resize(keys.rows);
  const std::vector<uint32_t> added = index_.InsertAndListNew(keys, groups_.data());
  if (added.empty()) return groups_.data();
  keys_.Append(added.size() == keys.rows ? keys : keys.Take(added));
  for (const Call& call : calls_) call.aggregator->GrowTo(index_.size());
  return groups_.data();
}

void GroupTable::AddRows(const Batch& rows) {
  const Batch inputs = inputs_->Evaluate(rows);
  Accumulate(rows, inputs, GroupsOf(FirstColumns(inputs, key_types_.size())));
}

Batch GroupTable::StatesOfRows(const Batch& rows) {
  const Batch inputs = inputs_->Evaluate(rows);
  groups_.resize(rows.rows);
  std::iota(groups_.begin(), groups_.end(), 0);
  for (const Call& call : calls_) call.aggregator->GrowTo(rows.rows);
  Accumulate(rows, inputs, groups_.data());
  Batch states = FirstColumns(inputs, key_types_.size());
  for (const Call& call : calls_) {
    std::ranges::move(call.aggregator->States(0, rows.rows), std::back_inserter(states.columns));
    call.aggregator->Clear();
  }
  return states;
}

void GroupTable::Accumulate(const Batch& rows, const Batch& inputs, const uint32_t* groups) {
  auto next = inputs.columns.begin() + std::ssize(key_types_);
  for (size_t i = 0; i < calls_.size(); ++i) {
    Call& call = calls_[i];
    if (!call.filter) {
      const size_t count = spec_.calls[i].args.size();
      call.aggregator->Add({std::exchange(next, next + count), count}, groups, rows.rows);
      continue;
    }
    const Indexes passed = call.filter->Select(rows);
    if (passed.empty()) continue;
    scratch_.resize(passed.size());
    for (size_t row = 0; groups != nullptr && row < passed.size(); ++row)
      scratch_[row] = groups[passed[row]];
    Batch used{static_cast<int>(passed.size()), std::vector<Vector>(rows.columns.size())};
    for (const int place : call.own_columns) used.columns[place] = rows.columns[place].Take(passed);
    const Batch args = call.own_args->Evaluate(used);
    call.aggregator->Add(args.columns, groups == nullptr ? nullptr : scratch_.data(),
                         static_cast<int>(passed.size()));
  }
}

void GroupTable::MergeStates(const Batch& states) {
  auto next = states.columns.begin() + std::ssize(key_types_);
  const uint32_t* groups = GroupsOf(FirstColumns(states, key_types_.size()));
  for (const Call& call : calls_) {
    call.aggregator->Merge({std::exchange(next, next + call.state_columns), call.state_columns},
                           groups, states.rows);
  }
}

void GroupTable::DrainStates(int batch_rows, const Emit& emit) {
  Drain(batch_rows, /*as_states=*/true, emit);
}

void GroupTable::DrainResults(int batch_rows, const Emit& emit) {
  Drain(batch_rows, /*as_states=*/false, emit);
}

void GroupTable::Drain(int batch_rows, bool as_states, const Emit& emit) {
  const int groups = static_cast<int>(size());
  const int step =
      static_cast<int>(std::clamp<int64_t>(groups * kMaxBatchBytes / (bytes() + 1), 1, batch_rows));
  index_ = KeyIndex(key_types_);
  Batch keys = keys_.Finish();
  for (int first = 0; first < groups; first += step) {
    Batch batch = keys.Slice(first, std::min(step, groups - first));
    for (Vector& column : batch.columns) column = WithOneZero(column);
    for (const Call& call : calls_) {
      if (as_states) {
        std::ranges::move(call.aggregator->States(first, batch.rows),
                          std::back_inserter(batch.columns));
      } else {
        batch.columns.push_back(call.aggregator->Results(first, batch.rows));
      }
    }
    emit(batch);
  }
  for (const Call& call : calls_) {
    call.aggregator->Clear();
    call.aggregator->GrowTo(size());
  }
}

int64_t GroupTable::bytes() const {
  int64_t bytes = index_.bytes() + keys_.bytes();
  for (const Call& call : calls_) bytes += call.aggregator->bytes();
  return bytes;
}

}  // namespace minispark::sql
