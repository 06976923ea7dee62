#include <gmock/gmock.h>

#include <random>

#include "common/columnar/builder.h"
#include "common/columnar/keys.h"
#include "common/serialization/codec.h"

namespace minispark::sql {
namespace {

using Values = std::vector<Value>;

Value RandomValue(const Type& type, std::mt19937_64& random) {
  if (random() % 5 == 0) return {};
  if (type.layout() == Layout::kText)
    return Value::Bytes(std::string(random() % 20, static_cast<char>(random() % 3)));
  if (type.is_floating()) return Value::Real(static_cast<float>(random() % 1000) / 8 - 50);
  if (!type.is_nested()) {
    const int bits = 1 + static_cast<int>(random() % (8 * WidthOf(type.layout())));
    return Value::Integer(static_cast<Int128>(__uint128_t{random()} << 64 | random()) >>
                          (128 - bits));
  }
  Values items;
  for (uint64_t left = type.is(TypeId::kStruct) ? 1 : random() % 3; left > 0; --left) {
    for (const Field& part : type.children()) items.push_back(RandomValue(part.type, random));
  }
  return Value::Items(items);
}

Vector VectorOf(const Type& type, const Values& values) {
  VectorBuilder builder(type);
  for (const Value& value : values) builder.Append(value);
  return builder.Finish();
}

Values ValuesOf(const Vector& vector) {
  Values values;
  values.reserve(vector.size());
  for (int row = 0; row < vector.size(); ++row) values.push_back(vector.ValueAt(row));
  return values;
}

TEST(VectorTest, EveryEncodingKeepsItsValuesAndHashes) {
  const Type record = Type::Struct({{"a", TypeId::kShort}, {"b", Type::Array(TypeId::kString)}});
  std::mt19937_64 random(1);
  for (const Type& type : std::vector<Type>{TypeId::kByte, TypeId::kInt, TypeId::kLong,
                                            Type::Decimal(38, 2), TypeId::kFloat, TypeId::kString,
                                            record, Type::Map(TypeId::kInt, record)}) {
    for (int round = 0; round < 50; ++round) {
      SCOPED_TRACE(type.ToString());
      Values entries(1 + random() % 5);
      for (Value& entry : entries) entry = RandomValue(type, random);
      std::vector<uint32_t> rows(random() % 40);
      Values expected;
      for (uint32_t& row : rows) expected.push_back(entries[row = random() % entries.size()]);
      const Vector source = VectorOf(type, entries);
      Vector dictionary = Vector::Dictionary(source, static_cast<int>(rows.size()));
      std::ranges::copy(rows, dictionary.mutable_codes());

      std::vector<uint64_t> expected_hashes(rows.size());
      HashRows(std::array{VectorOf(type, expected)}, expected_hashes);
      for (const Vector& vector : {dictionary, dictionary.Flatten(), source.Take(rows)}) {
        VectorBuilder copy(type);
        copy.Append(vector);
        EXPECT_TRUE(ValuesOf(vector) == expected);
        EXPECT_TRUE(ValuesOf(copy.Finish()) == expected);
        EXPECT_TRUE(ValuesOf(internal::Deserialize<Vector>(internal::Serialize(vector))) ==
                    expected);
        std::vector<uint64_t> hashes(rows.size());
        HashRows({&vector, 1}, hashes);
        EXPECT_EQ(hashes, expected_hashes);
      }
      const auto constant = internal::Deserialize<Vector>(internal::Serialize(source.Repeat(0, 3)));
      EXPECT_TRUE(ValuesOf(constant) == Values(3, entries[0]));
    }
  }
}

void ExpectAscending(const Type& type, const Values& values) {
  const Vector vector = VectorOf(type, values);
  for (const bool descending : {false, true}) {
    const SortOrder order{descending, /*nulls_first=*/!descending};
    const Vector keys = SortKeysOf({&vector, 1}, {&order, 1}, vector.size());
    for (int row = 1; row < keys.size(); ++row) {
      EXPECT_EQ(keys.At<Text>(row - 1) > keys.At<Text>(row), descending) << type.ToString() << row;
      EXPECT_NE(keys.At<Text>(row - 1), keys.At<Text>(row));
    }
  }
}

TEST(SortKeyTest, BytesCompareAsValuesDo) {
  const auto integer = Value::Integer;
  const auto real = Value::Real;
  const auto text = Value::Bytes;
  const auto list = Value::Items;
  ExpectAscending(TypeId::kInt, {{}, integer(INT32_MIN), integer(-1), integer(0), integer(256)});
  ExpectAscending(TypeId::kDouble,
                  {{}, real(-INFINITY), real(-2), real(-1), real(0), real(INFINITY), real(-NAN)});
  ExpectAscending(TypeId::kString,
                  {{}, text(""), text({'\0'}), text({'\0', 'a'}), text("a"), text("\xff")});
  ExpectAscending(Type::Array(TypeId::kInt), {{},
                                              list({}),
                                              list({Value()}),
                                              list({integer(1)}),
                                              list({integer(1), integer(0)}),
                                              list({integer(2)})});
}

}  // namespace
}  // namespace minispark::sql
