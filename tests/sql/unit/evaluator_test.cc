#include "executor/sql/evaluator.h"

#include <gmock/gmock.h>

#include <random>

#include "common/columnar/builder.h"
#include "common/config.h"
#include "executor/sql/display.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

ExprPtr Apply(const std::string& name, Exprs args) {
  return ResolveCall(name, std::move(args), Config());
}

Vector Texts(std::initializer_list<const char*> texts) {
  VectorBuilder builder(TypeId::kString);
  for (const char* text : texts) builder.AppendText(text);
  return builder.Finish();
}

Batch Encoded(const Vector& entries, const std::vector<uint32_t>& codes) {
  Vector column = Vector::Dictionary(entries, static_cast<int>(codes.size()));
  std::ranges::copy(codes, column.mutable_codes());
  return {column.size(), {column}};
}

std::vector<std::string> Shown(const Vector& vector) {
  std::vector<std::string> rows(vector.size());
  for (int row = 0; row < vector.size(); ++row)
    rows[row] = Display(vector.ValueAt(row), vector.type());
  return rows;
}

ExprPtr TextColumn() { return MakeColumn(0, "text", TypeId::kString); }

TEST(EvaluatorTest, EvaluatesADictionaryOnceWhileBatchesShareIt) {
  Evaluator evaluator({Apply("upper", {TextColumn()})});
  const Vector entries = Texts({"a", "b"});
  const Vector first = evaluator.Evaluate(Encoded(entries, {0, 1, 0})).columns[0];
  const Vector second = evaluator.Evaluate(Encoded(entries, {1})).columns[0];
  EXPECT_THAT(Shown(first), ElementsAre("A", "B", "A"));
  EXPECT_THAT(Shown(second), ElementsAre("B"));
  EXPECT_TRUE(second.SharesEntries(first));
  EXPECT_THAT(Shown(evaluator.Evaluate(Encoded(Texts({"c", "d"}), {1, 1})).columns[0]),
              ElementsAre("D", "D"));
}

TEST(EvaluatorTest, RaisesErrorsOnlyForEntriesThatRowsUse) {
  Evaluator evaluator({Apply("int", {TextColumn()})});
  const Vector entries = Texts({"7", "x"});
  EXPECT_THAT(Shown(evaluator.Evaluate(Encoded(entries, {0, 0})).columns[0]),
              ElementsAre("7", "7"));
  EXPECT_THROW(evaluator.Evaluate(Encoded(entries, {0, 1})), SqlError);
}

TEST(EvaluatorTest, IgnoresWhatLiesUnderANull) {
  Vector numbers = Vector::Flat(TypeId::kInt, 2);
  std::ranges::copy(std::array{INT32_MAX, 5}, numbers.mutable_data<int32_t>());
  numbers.mutable_nulls()[0] = 1;
  const ExprPtr number = MakeColumn(0, "number", TypeId::kInt);
  const Batch results = Evaluator({Apply("+", {number, number}), Apply("tinyint", {number})})
                            .Evaluate({2, {numbers}});
  EXPECT_THAT(Shown(results.columns[0]), ElementsAre("NULL", "10"));
  EXPECT_THAT(Shown(results.columns[1]), ElementsAre("NULL", "5"));
}

// Makes conditions over INT columns, and batches for them in every encoding.
class RandomConditions {
 public:
  static constexpr int kColumns = 3;

  ExprPtr Condition(int depth) {
    constexpr const char* kComparisons[] = {"=", "<", "<=", ">", ">=", "<=>"};
    switch (Below(depth == 0 ? 3 : 7)) {
      case 0:
        return Apply("in", {Number(depth), Literal(), Number(0)});
      case 1:
      case 2:
        return Apply(kComparisons[Below(6)], {Number(depth), Number(0)});
      case 3:
        return Apply("not", {Condition(depth - 1)});
      case 4:
        return Apply("or", {Condition(depth - 1), Condition(depth - 1), Condition(depth - 1)});
      default:
        return Apply("and", {Condition(depth - 1), Condition(depth - 1)});
    }
  }

  Batch NextBatch() {
    Batch batch{1 + Below(40)};
    for (int i = 0; i < kColumns; ++i) {
      std::vector<uint32_t> codes(batch.rows);
      for (uint32_t& code : codes) code = Below(entries_.size());
      const Vector column = Encoded(entries_, codes).columns[0];
      const int encoding = Below(5);
      batch.columns.push_back(encoding < 2   ? column
                              : encoding < 4 ? column.Flatten()
                                             : column.Repeat(0, batch.rows));
    }
    return batch;
  }

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  ExprPtr Literal() { return Below(8) == 0 ? NullLiteral(TypeId::kInt) : IntLiteral(Below(5) - 2); }

  ExprPtr Number(int depth) {
    switch (Below(depth == 0 ? 3 : 6)) {
      case 0:
        return Literal();
      case 1:
      case 2:
        return MakeColumn(Below(kColumns), "column", TypeId::kInt);
      case 3:
        return Apply("coalesce", {Number(depth - 1), Number(depth - 1), Number(0)});
      case 4:
        return Apply("case", {Condition(depth - 1), Number(depth - 1), Number(depth - 1)});
      default: {
        const ExprPtr divisor = Number(depth - 1);
        return Apply("case",
                     {Apply("!=", {divisor, IntLiteral(0)}), Apply("%", {IntLiteral(7), divisor})});
      }
    }
  }

  std::mt19937 random_{1};
  const Vector entries_ =
      Vector::Constant(Type::Array(TypeId::kInt),
                       Value::Items({Value::Integer(-2), Value::Integer(0), Value(),
                                     Value::Integer(1), Value::Integer(2)}),
                       1)
          .child(0);
};

TEST(EvaluatorTest, BatchesGiveWhatSingleRowsGive) {
  RandomConditions random;
  for (int round = 0; round < 500; ++round) {
    const ExprPtr condition = random.Condition(round % 4);
    Evaluator evaluator({condition});
    Predicate predicate(condition);
    for (int batches = 0; batches < 4; ++batches) {
      const Batch batch = random.NextBatch();
      const Vector results = evaluator.Evaluate(batch).columns[0];
      std::vector<uint32_t> passing;
      for (int row = 0; row < batch.rows; ++row) {
        const Value alone = EvaluateConstant(Rewrite(condition, [&](const ExprPtr& part) {
          return part->kind == Expr::Kind::kColumn
                     ? MakeLiteral(part->type, batch.columns[part->id].ValueAt(row))
                     : part;
        }));
        ASSERT_TRUE(results.ValueAt(row) == alone) << Display(*condition);
        if (alone.integer() != 0) passing.push_back(row);
      }
      const Indexes selected = predicate.Select(batch);
      ASSERT_THAT(passing, ElementsAreArray(selected.begin(), selected.end()))
          << Display(*condition);
    }
  }
}

}  // namespace
}  // namespace minispark::sql
