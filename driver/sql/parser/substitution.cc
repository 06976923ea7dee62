#include "driver/sql/parser/substitution.h"

#include <re2/re2.h>

#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/parser/spelling.h"

namespace minispark::sql {
namespace {

constexpr size_t kMostLevels = 100;
// Values that each name several others multiply.
constexpr int kMostInnerUses = 10'000;

class Substitution {
 public:
  explicit Substitution(const std::function<std::string(const std::string&)>& value_of)
      : value_of_(value_of) {}

  void Append(re2::StringPiece rest, std::string& out) {
    static const RE2& reference = *new RE2(R"((\$\{(?:(\w+?):)?(\S+?)\}))", RE2::Latin1);
    re2::StringPiece whole;
    std::string prefix;
    std::string key;
    for (const char* from = rest.data(); RE2::FindAndConsume(&rest, reference, &whole, &prefix, &key);
         from = rest.data()) {
      out.append(from, whole.data());
      if (prefix == "env" || prefix == "system") {
        ThrowUnsupported(std::string(whole) + " in SQL text. SET a key, and use that");
      }
      if (prefix.empty() || IsAmong(prefix, "spark sparkconf hivevar hiveconf")) {
        AppendValue(key, out);
      } else {
        out.append(whole.data(), whole.size());
      }
    }
    out.append(rest.data(), rest.size());
  }

 private:
  void AppendValue(const std::string& key, std::string& out) {
    if (std::ranges::count(open_, key) > 0)
      throw SqlError("INVALID_CONF_VALUE", "The value of ${" + key + "} refers to itself.");
    if (open_.size() == kMostLevels || (!open_.empty() && ++inner_uses_ > kMostInnerUses)) {
      throw SqlError("FAILED_TO_PARSE_TOO_COMPLEX",
                     "Values may refer to others 100 levels deep, and 10,000 times in all.");
    }
    open_.push_back(key);
    Append(value_of_(key), out);
    open_.pop_back();
  }

  const std::function<std::string(const std::string&)>& value_of_;
  std::vector<std::string> open_;
  int inner_uses_ = 0;
};

}  // namespace

std::string Substitute(const std::string& text,
                       const std::function<std::string(const std::string& key)>& value_of) {
  if (text.find("${") == std::string::npos) return text;
  std::string out;
  Substitution(value_of).Append(text, out);
  return out;
}

}  // namespace minispark::sql
