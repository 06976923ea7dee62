#include "executor/sql/evaluator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "common/serialization/load.h"
#include "executor/sql/program.h"

namespace minispark::sql {
namespace {

// The values that comparisons with literals leave to a column of 32-bit or 64-bit integers.
struct Bounds {
  int column;
  Int128 least = INT64_MIN;
  Int128 greatest = INT64_MAX;
};

std::optional<Bounds> BoundsOf(const Expr& test) {
  if (test.kind != Expr::Kind::kCall || test.args.size() != 2) return std::nullopt;
  const bool flipped = test.args[0]->kind == Expr::Kind::kLiteral;
  const Expr& column = *test.args[flipped];
  const Expr& literal = *test.args[!flipped];
  const Layout layout = column.type.layout();
  const std::string& name = test.name;
  if (column.kind != Expr::Kind::kColumn || literal.kind != Expr::Kind::kLiteral ||
      literal.value.is_null() || (layout != Layout::kInt32 && layout != Layout::kInt64) ||
      (name != "=" && name != "<" && name != "<=" && name != ">" && name != ">=")) {
    return std::nullopt;
  }
  const int gap = name.back() == '=' ? 0 : 1;
  Bounds bounds{column.id};
  if (name == "=" || (name[0] == '>') != flipped) bounds.least = literal.value.integer() + gap;
  if (name == "=" || (name[0] == '<') != flipped) bounds.greatest = literal.value.integer() - gap;
  return bounds;
}

// For each set of eight bits, the places of those that are 1.
constexpr auto kPlacesOfBits = [] {
  std::array<std::array<uint32_t, 8>, 256> places{};
  for (int bits = 0; bits < 256; ++bits) {
    for (int place = 0, count = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) places[bits][count++] = place;
    }
  }
  return places;
}();

// The rows of a batch that have passed every test so far. No loop in it branches on a row's value.
class Selection {
 public:
  void Reset(int rows) {
    constexpr size_t kSlack = 8;
    if (rows_.size() < rows + kSlack) {
      rows_.resize(rows + kSlack);
      flags_.resize(rows + kSlack);
    }
    size_ = rows;
    untouched_ = true;
  }

  size_t size() const { return size_; }

  Indexes rows() {
    if (untouched_) std::iota(rows_.begin(), rows_.begin() + static_cast<int>(size_), 0);
    return {rows_.data(), size_};
  }

  // `passes(row)` gives 0 or 1.
  template <class Test>
  void Keep(const Test& passes) {
    if (untouched_) {
      uint8_t* __restrict flags = flags_.data();
      for (size_t row = 0, rows = size_; row < rows; ++row) flags[row] = passes(row);
      return KeepFlagged();
    }
    KeepListed([&](size_t, uint32_t row) { return passes(row); });
  }

  // `truths` is a vector of booleans for all rows of the batch, or for just the selected ones.
  void KeepTrue(const Vector& truths) {
    const uint8_t* data = truths.data<uint8_t>();
    const uint8_t* nulls = truths.nulls();
    const auto is_true = [=](size_t entry) -> uint8_t {
      return nulls == nullptr ? data[entry] : data[entry] & (nulls[entry] ^ 1);
    };
    if (truths.is_constant()) {
      if (is_true(0) == 0) Clear();
    } else if (const uint32_t* codes = truths.codes()) {
      Keep([=](size_t row) { return is_true(codes[row]); });
    } else if (untouched_ || truths.size() != size_) {
      Keep(is_true);
    } else {
      KeepListed([=](size_t i, uint32_t) { return is_true(i); });
    }
  }

  template <class T>
  void KeepWithin(const Vector& flat, const Bounds& bounds) {
    using Unsigned = std::make_unsigned_t<T>;
    const Int128 least = std::max<Int128>(bounds.least, std::numeric_limits<T>::min());
    const Int128 greatest = std::min<Int128>(bounds.greatest, std::numeric_limits<T>::max());
    if (least > greatest) return Clear();
    // What is below the least wraps around, so one comparison tests both ends.
    Keep([values = flat.data<Unsigned>(), first = static_cast<Unsigned>(least),
          width = static_cast<Unsigned>(greatest - least)](size_t row) -> uint8_t {
      return values[row] - first <= width;
    });
    if (const uint8_t* nulls = flat.nulls()) Keep([=](size_t row) { return nulls[row] ^ 1; });
  }

  bool untouched() const { return untouched_; }

 private:
  void Clear() { size_ = 0; }

  template <class Test>
  void KeepListed(const Test& passes) {
    uint32_t* rows = rows_.data();
    size_t kept = 0;
    for (size_t i = 0, size = size_; i < size; ++i) {
      const uint32_t row = rows[i];
      rows[kept] = row;
      kept += passes(i, row);
    }
    size_ = kept;
  }

  // Eight rows at a time: a multiplication packs their flags into one byte.
  void KeepFlagged() {
    static_assert(std::endian::native == std::endian::little);
    // Clang ignores an alignment that stands after the type.
    using Four [[gnu::may_alias, gnu::aligned(4)]] = uint32_t __attribute__((vector_size(16)));
    const uint8_t* flags = flags_.data();
    std::memset(flags_.data() + size_, 0, 8);
    uint32_t* next = rows_.data();
    Four first = {0, 0, 0, 0};
    for (size_t row = 0, rows = size_; row < rows; row += 8, first += 8) {
      const auto word = LoadAs<uint64_t>(flags + row);
      const auto* places =
          reinterpret_cast<const Four*>(kPlacesOfBits[word * 0x0102040810204080 >> 56].data());
      reinterpret_cast<Four*>(next)[0] = places[0] + first;
      reinterpret_cast<Four*>(next)[1] = places[1] + first;
      next += std::popcount(word);
    }
    const size_t kept = next - rows_.data();
    untouched_ = kept == size_;
    size_ = kept;
  }

  std::vector<uint32_t> rows_;
  std::vector<uint8_t> flags_;
  size_t size_ = 0;
  // Then the rows are the first `size_`, and `rows_` may not be written yet.
  bool untouched_ = true;
};

}  // namespace

class Evaluator::Impl {
 public:
  Program program;
  std::vector<Node*> outputs;
};

Evaluator::Evaluator(const Exprs& exprs) : impl_(std::make_unique<Impl>()) {
  for (const ExprPtr& expr : exprs) impl_->outputs.push_back(impl_->program.Add(expr));
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

Batch Evaluator::Evaluate(const Batch& input) {
  Frame frame(input);
  Batch output{input.rows};
  output.columns.reserve(impl_->outputs.size());
  for (Node* node : impl_->outputs) output.columns.push_back(frame.Evaluate(*node));
  return output;
}

class Predicate::Impl {
 public:
  // Bounds raise no error, so all those of a column can be tested where its first one stands.
  explicit Impl(const ExprPtr& condition) {
    for (const ExprPtr& conjunct : ConjunctsOf(condition)) {
      const std::optional<Bounds> bounds = BoundsOf(*conjunct);
      const auto same = std::ranges::find_if(tests_, [&](const Test& test) {
        return bounds && test.bounds && test.bounds->column == bounds->column;
      });
      if (same == tests_.end()) {
        tests_.push_back({conjunct, bounds});
        continue;
      }
      same->expr = MakeAnd({same->expr, conjunct});
      same->bounds->least = std::max(same->bounds->least, bounds->least);
      same->bounds->greatest = std::min(same->bounds->greatest, bounds->greatest);
    }
    for (Test& test : tests_) test.node = program_.Add(test.expr);
  }

  Indexes Select(const Batch& input) {
    selection_.Reset(input.rows);
    Frame frame(input);
    for (const Test& test : tests_) {
      if (selection_.size() == 0) break;
      const Vector* column = test.bounds ? &input.columns[test.bounds->column] : nullptr;
      if (column == nullptr || !column->is_flat()) {
        selection_.KeepTrue(Run(*test.node, frame));
      } else if (column->type().layout() == Layout::kInt32) {
        selection_.KeepWithin<int32_t>(*column, *test.bounds);
      } else {
        selection_.KeepWithin<int64_t>(*column, *test.bounds);
      }
    }
    return selection_.rows();
  }

 private:
  struct Test {
    ExprPtr expr;
    std::optional<Bounds> bounds;
    Node* node = nullptr;
  };

  Vector Run(Node& node, Frame& frame) {
    if (selection_.untouched()) return frame.Evaluate(node);
    const Vector truths = frame.EvaluateOnEntries(node, selection_.size());
    return truths.size() > 0 ? truths : frame.EvaluateAtLeast(node, selection_.rows());
  }

  Program program_;
  std::vector<Test> tests_;
  Selection selection_;
};

Predicate::Predicate(const ExprPtr& condition) : impl_(std::make_unique<Impl>(condition)) {}
Predicate::Predicate(Predicate&&) noexcept = default;
Predicate::~Predicate() = default;

Indexes Predicate::Select(const Batch& input) { return impl_->Select(input); }

Value EvaluateConstant(const ExprPtr& expr) {
  if (expr->kind == Expr::Kind::kLiteral) return expr->value;
  return Evaluator({expr}).Evaluate({.rows = 1}).columns[0].ValueAt(0);
}

}  // namespace minispark::sql
