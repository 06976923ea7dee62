#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "executor/sql/functions/variant/variant.h"

namespace minispark::sql {

struct JsonNode;

// Makes variants, one after the other. Each result is an element of a vector of variants, and is
// valid until the next call. It is nullopt if an object would have a key twice.
class VariantBuilder {
 public:
  std::optional<std::string_view> FromJson(const JsonNode& node);
  // Maps, whose keys are strings, and structs become objects. There is no interval in the type.
  std::optional<std::string_view> FromValue(const Vector& vector, int row);
  // A value within another, with just the keys that it needs.
  std::optional<std::string_view> FromPart(const Variant& part);

  // After a result of nullopt.
  const std::string& repeated_key() const { return repeated_key_; }

 private:
  // Of an array or object that is being added.
  struct Item {
    std::string_view key;
    uint32_t key_id;
    uint32_t start;
  };
  struct KeyUse {
    // The number of the last variant that had the key, and the key's number there.
    uint64_t variant = 0;
    uint32_t id = 0;
  };

  void Start();
  std::optional<std::string_view> Finish();

  void Add(const JsonNode& node);
  void Add(const Vector& vector, int row);
  void Add(const Variant& variant);
  void AddNested(const Vector& vector, int row);
  void AddNumber(std::string_view text);
  void AddPrimitive(VariantPrimitive kind, const void* bytes = nullptr, size_t size = 0);
  void AddInteger(TypeId type, int64_t number);
  void AddReal(TypeId type, double number);
  void AddDecimal(Decimal number);
  void AddBytes(TypeId type, std::string_view bytes);

  // One of these two comes before each item. `first` is the size of `items_` before the first.
  void StartElement();
  void StartMember(std::string_view key);
  void EndContainer(bool is_object, size_t first);

  std::string value_;
  std::vector<Item> items_;
  std::string scratch_;
  // It is kept between variants, since most have the same keys.
  std::unordered_map<std::string, KeyUse> key_uses_;
  uint64_t variant_ = 0;
  std::vector<std::string_view> keys_;
  bool has_repeated_key_ = false;
  std::string repeated_key_;
};

}  // namespace minispark::sql
